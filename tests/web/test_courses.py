"""Setting a course up, and reading its reports."""

import io
import uuid

import openpyxl
import pytest
from playwright.sync_api import expect

from tests.support.accounts import address, assistant, person, teacher
from tests.support.browser import file_of
from tests.support.faces import portrait
from tests.support.moodle import TOKEN, MockMoodle
from tests.support.processes import wait_until
from tests.support.receiver import allow_loopback

pytestmark = pytest.mark.one_database

MARKUP = "<img src=x onerror=alert(1)>"


def test_a_course_is_set_up_from_nothing(api, phone):
    # An id with a slash in it has to survive both the page's address and the API's.
    ids = [f"CS/{uuid.uuid4().hex[:6]}/{number}" for number in (1, 2)]
    owner = person(api, "teacher")
    phone.sign_in(api, owner).sees("Welcome to Adsum")
    phone.tap("Set up a course", "New course")
    phone.fill({"Code": "CS1", "Name": "Computing"})
    phone.check("course-new")
    phone.tap("Create course", "Import a roster")

    roster = f"Alpha;Beta;Email\n{ids[0]};Student 1\n{ids[1]};{MARKUP}\n"
    phone.field("Roster file").set_input_files(file_of(roster.encode(), "roster.csv"))
    phone.tap("Preview")
    phone.fill({"Student id": "Alpha", "Full name": "Beta"})
    phone.was_refused("422")
    phone.check("roster-columns")
    phone.tap("Preview")
    phone.sees("Nothing has changed yet.")
    phone.sees("Email from “Email”")
    phone.check("roster-preview")
    (course,) = owner.items("/courses")
    path = f"/courses/{course['id']}"
    assert api.items(f"{path}/students") == []
    phone.tap("Import")
    phone.sees(MARKUP)
    phone.check("course-students")

    phone.tap_row("Student 1")
    phone.tap("Record consent", "Record consent", "Add portrait")
    phone.give_file("From a photo", portrait(0))
    phone.sees("Enrolled.")
    phone.tap("Grant leave")
    phone.fill({"First day": "2027-03-02", "Last day": "2027-03-01", "Reason": "Match"})
    phone.tap("Save")
    phone.sees("Last day is before First day")
    phone.was_refused("422")
    phone.fill({"Last day": "2027-03-03"})
    phone.tap("Save")
    phone.sees("Match")
    phone.check("course-student")

    phone.tap("Back", "Add", "Upload portraits")
    phone.field("Portraits").set_input_files(file_of(portrait(1), "nobody.jpg"))
    phone.tap("Upload")
    phone.sees("0 portraits enrolled, 1 refused.")
    phone.tap("Close", "Set-up", "Add weekly class")
    phone.fill({"Mon": True, "Thu": True, "First day": "2037-03-02", "Last day": "2037-03-15"})
    phone.check("timetable")
    phone.tap("Save", "Add holiday")
    phone.fill({"Name": "Field day", "First day": "2037-03-05", "Last day": "2037-03-05"})
    phone.tap("Save", "Add colleague")
    phone.fill({"Email": address(), "Name": "Assistant 1"})
    phone.tap("Save")
    phone.sees("Assistant 1")
    phone.check("course-set-up")

    phone.tap("Sessions")
    phone.sees("Coming up")
    phone.check("course-sessions")
    days = [session["starts_at"][:10] for session in api.items(f"{path}/sessions")]
    assert days == ["2037-03-02", "2037-03-09", "2037-03-12"]


def test_the_report_shows_the_trend_and_who_is_under_a_threshold(api, course, new_phone):
    weeks = [["present"] * 4, ["present", "late", "excused"], ["present", "present"]]
    for week, statuses in enumerate(weeks):
        session = course.session(f"2027-01-{11 + 7 * week}T09:00")
        for number, status in enumerate(statuses):
            session.mark(number, status)
        session.do("close")

    phone = new_phone(color_scheme="dark").sign_in(api, assistant(course), f"{course.path}/report")
    chart = phone.page.get_by_role("img", name="Attendance over 3 sessions")
    expect(chart).to_have_accessible_name(
        "Attendance over 3 sessions: first 100% on 11 Jan, last 50% on 25 Jan, "
        "lowest 50% on 25 Jan."
    )
    cells = phone.page.get_by_role("row", name=course.ids[2]).get_by_role("cell")
    expect(cells).to_have_text(["50%", "Present", "Excused", "Absent"])
    expect(phone.page.get_by_text("absent from")).to_have_count(2)
    expect(phone.control("Set-up")).to_have_count(0)
    phone.check("report")

    phone.tap("Change threshold")
    phone.fill({"Rate, in percent": "40"})
    phone.tap("Show")
    expect(phone.page.get_by_text("absent from")).to_have_count(1)

    phone.tap("Export")
    name, text = phone.download("Students by sessions, CSV")
    assert name == "BIO101 attendance.csv"
    assert text == api.get(f"{course.path}/attendance.csv").content
    phone.tap("Export")
    _, workbook = phone.download("Students under 40%, XLSX")
    rows = list(openpyxl.load_workbook(io.BytesIO(workbook)).active.values)
    assert [row[0] for row in rows[1:]] == [course.ids[3]]


def test_a_course_is_connected_to_moodle(api, course, gateway, phone, monkeypatch):
    allow_loopback(gateway, monkeypatch)
    course.session().do("close")
    with MockMoodle([{"id": 70, "idnumber": course.ids[0]}]) as moodle:
        phone.sign_in(api, teacher(course), f"{course.path}/set-up")
        phone.tap("Connect")
        phone.fill({"The activity's address": moodle.activity_url, "Web service token": TOKEN})
        phone.tap("Save")
        phone.sees(moodle.activity_url)
        wait_until(lambda: api.call("GET", f"{course.path}/moodle")["sessions"][0]["sent_at"])
        phone.page.reload()
        phone.sees(f"Not found in Moodle: {course.ids[1]}")
        phone.tap("Options for Moodle attendance", "Disconnect", "Disconnect")
        expect(phone.control("Connect")).to_be_visible()
        assert moodle.registers() == [{70: "A"}]
