"""What a student does, and how their teacher answers."""

import io
import re
import zipfile
from datetime import UTC, datetime

import pytest
from playwright.sync_api import expect

from tests.support.accounts import student, teacher
from tests.support.api import Course
from tests.support.faces import portrait
from tests.support.review import selfie

pytestmark = pytest.mark.one_database


def test_a_student_consents_enrols_exports_and_withdraws(api, new_phone):
    course = Course(api, students=2, enrol=False)
    phone = new_phone(permissions=["camera"]).sign_in(api, student(course))
    phone.tap("Read the notice")
    phone.sees(api.call("GET", "/notice")["text"].split("\n")[0])
    phone.check("student-notice")
    phone.tap("I agree", "Take three selfies")

    expect(phone.page.locator("video")).to_be_visible()
    phone.tap("Take selfie")
    phone.sees("Step 2 of 3")
    phone.tap("Take selfie")
    phone.sees("Turn your head a little further to your left.")
    phone.was_refused("422")
    phone.check("student-selfie")
    phone.give_file("Choose a file", selfie("left"))
    phone.sees("Step 3 of 3")
    phone.give_file("Choose a file", selfie("right"))
    phone.sees("Waiting for a teacher")
    phone.check("student-face")

    staff = new_phone().sign_in(api, teacher(course), "/requests")
    staff.sees("Selfies to approve (1)")
    staff.check("requests-selfies")
    student(course).call("PUT", "/me/selfies/front", file=selfie("front"))
    staff.tap(f"Approve Student {course.ids[0]}")
    staff.sees("Approved 2 of")
    # A second tap so soon, in the same place, would be ignored as half of a double tap.
    staff.control(f"Approve Student {course.ids[0]}").press("Enter")
    staff.sees("Nothing is waiting")
    assert len(api.items(f"/students/{course.ids[0]}/photos")) == 3

    _, archive = phone.download(re.compile("^Download my data"))
    assert any(name.endswith(".jpg") for name in zipfile.ZipFile(io.BytesIO(archive)).namelist())
    phone.tap("Withdraw consent", "Withdraw and erase")
    phone.sees("no face data of yours is kept")
    assert api.items(f"/students/{course.ids[0]}/photos") == []


def test_an_absence_is_disputed_from_the_email(api, gateway, new_phone, monkeypatch):
    monkeypatch.setattr(gateway.runtime.settings, "absence_mail_minutes", 0)
    course = Course(api, enrol=False)
    course.enrol(1)
    session = course.session(datetime.now(UTC).isoformat())
    session.photograph(0, 1)
    session.do("close")

    phone = new_phone()
    phone.follow_mail(gateway, f"{course.ids[0]}@example.edu", "BIO101")
    phone.tap("Sign in")
    phone.sees("Were you there?")
    phone.check("student-dispute")
    assert course.ids[1] not in phone.page.content()
    faces = phone.control(re.compile(r"^Face \d")).all()
    min(faces, key=lambda face: face.bounding_box()["x"]).tap()
    phone.check("student-is-this-you")
    phone.tap("Yes, send to my teacher")
    phone.sees("Your teacher will accept or decline it.")

    away = new_phone().sign_in(api, student(course, 2))
    away.sees("For you to answer")
    away.check("student-home")
    away.tap_row("Marked absent")
    away.tap("Give a reason instead")
    away.fill({"What should your teacher know?": "<b>Ill</b>"})
    away.tap("Send to my teacher")
    away.sees("Your teacher will accept or decline it.")

    student(course, 3).call("PUT", f"/me{session.path}/claim", {"reason": "I came in late."})
    session.mark(3, "late")
    staff = new_phone().sign_in(api, teacher(course), "/requests")
    staff.tap_row("BIO101")
    staff.sees("<b>Ill</b>")
    staff.check("review-disputes")
    staff.tap(f"Accept Student {course.ids[3]}", "Accept")
    staff.sees("From students (2)")
    staff.tap(f"Accept Student {course.ids[0]}", f"Decline Student {course.ids[2]}")
    staff.fill({"Note to the student": "Bring a note."})
    staff.tap("Decline")
    staff.sees_no("From students")
    assert session.statuses() == ["present", "present", "absent", "late"]

    away.page.reload()
    away.sees("Bring a note.")
    phone.open(f"/me/courses/{course.id}")
    phone.sees("100%")
    phone.check("student-record")
    phone.tap_row("Request accepted")
    phone.sees("Your teacher accepted your request.")
    expect(phone.page.get_by_role("img", name="The class")).to_have_count(0)


def test_a_class_names_itself_in_a_claiming_round(api, new_phone):
    course = Course(api, students=3, enrol=False)
    session = course.session()
    photo = session.photograph(0, 1)
    staff = new_phone().sign_in(api, teacher(course), session.path)
    staff.tap("Let students find themselves", "Open the round")
    staff.sees("Students can pick their faces until")

    for person, face in enumerate(photo["faces"]):
        student(course, person).call("PUT", f"/me{session.path}/claim", {"face_id": face["id"]})
    missed = new_phone().sign_in(api, student(course, 2))
    missed.tap_row("Find yourself in the photo")
    missed.sees("only if you agree to the notice")
    missed.sees_no("Give a reason")
    missed.tap("Draw a box round your face")
    missed.page.get_by_role("group", name="Photo.").tap(position={"x": 300, "y": 40})
    missed.tap("Use this box", "Yes, send to my teacher")
    missed.sees("Your teacher will accept or decline it.")

    staff.page.reload()
    staff.tap(re.compile(r"^Accept \d faces"))
    staff.sees(re.compile(r"Accepted \d faces"))
    assert session.statuses()[:2] == ["present", "present"]
    staff.tap("End the round")
    staff.sees("The round has ended.")


def test_one_face_under_two_ids_is_shown_to_the_teacher(api, course, phone):
    for template in api.items(path := f"/students/{course.ids[3]}/photos"):
        api.call("DELETE", f"{path}/{template['id']}")
    api.call("POST", path, file=portrait(0))
    phone.sign_in(api, teacher(course), f"{course.path}/students")
    phone.sees("One face, two ids? (1)")
    phone.check("lookalikes")
    phone.tap(f"Open {course.ids[3]}", "Delete portrait 1", "Delete")
    phone.sees("None yet.")
