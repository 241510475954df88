"""A student's own record, disputes and claiming rounds."""

from datetime import UTC, datetime
from uuid import UUID

import pytest

from adsum.gateway.attendance.tables import Record
from adsum.gateway.claims.tasks import catch_up_on_absentees, tell_absentees
from adsum.gateway.privacy.retention import purge_photo
from adsum.gateway.sessions.tables import ClassSession
from tests.support import accounts
from tests.support.api import Course
from tests.support.review import age, inference_down, picture, review_of

P, L, E, A, U = "present", "late", "excused", "absent", "unconfirmed"


@pytest.fixture
def missed(course):
    """A closed session whose photo holds student 1, and a face that the model does not know."""
    session = course.session()
    session.photo = session.photograph(1, 10)
    session.do("close")
    return session


def own(student, session):
    return student.call("GET", f"/me{session.path}")


def claim(student, session, **body):
    return student.call("PUT", f"/me{session.path}/claim", body)


def sees_photo(student, session):
    status = student.get(f"/me{session.path}/photos/{session.photo['id']}/image").status_code
    assert bool(own(student, session)["photos"]) == (status == 200)
    return status == 200


def test_an_absent_student_follows_an_email_picks_their_face_and_is_accepted(
    course, gateway, monkeypatch
):
    monkeypatch.setattr(gateway.runtime.settings, "absence_mail_minutes", 0)
    session, address = course.session("2099-01-05T09:00"), f"{course.ids[0]}@example.edu"
    session.photo = session.photograph(1, 10)
    session.do("close")
    text = accounts.mails_to(gateway, address, about="absent")[0].get_content()
    assert "Biology on Monday 5 January 2099 at 09:00" in text
    assert f"next=/me{session.path}" in text
    student = accounts.follow(gateway.url, text)

    page = own(student, session)
    assert (page["status"], page["open_to"]) == (A, "dispute")
    assert course.ids[1] not in str(page)
    (photo,) = page["photos"]
    assert [set(face) for face in photo["faces"]] == [{"id", "box"}] * 2
    assert picture(student, photo["image_url"]).size == (photo["width"], photo["height"])
    made = claim(student, session, face_id=photo["faces"][1]["id"])
    assert (session.statuses()[0], review_of(session)["open_claims"]) == (A, 1)
    assert len(course.api.items(f"/students/{course.ids[0]}/photos")) == 1

    (listed,) = course.api.items("/claims", state="open", course_id=course.id)
    assert (listed["id"], listed["student_id"], listed["conflict"]) == (
        made["id"],
        course.ids[0],
        None,
    )
    course.api.call("POST", f"/claims/{made['id']}/accept")
    assert session.statuses()[0] == P
    assert len(course.api.items(f"/students/{course.ids[0]}/photos")) == 2
    assert not sees_photo(student, session)
    assert accounts.mails_to(gateway, address, about="accepted")
    assert "already" in course.api.refusal(409, "POST", f"/claims/{made['id']}/decline")

    course.api.call("POST", f"{session.path}/undo")
    assert (session.statuses()[0], own(student, session)["claim"]["state"]) == (A, "open")


def test_an_email_waits_for_second_thoughts_and_pending_photos_and_goes_once(
    course, gateway, monkeypatch
):
    def told(days=1):
        age(gateway, Record.absent_since, days, Record.session_id == UUID(session.id))
        catch_up_on_absentees(gateway.runtime)
        return [sent.count(f"{each}@example.edu") for each in course.ids]

    session, sent = course.session(datetime.now(UTC).isoformat()), []
    monkeypatch.setattr(
        "adsum.gateway.claims.letters.send_mail", lambda work, to, *_: sent.append(to)
    )
    monkeypatch.setattr(gateway.runtime.jobs, "enqueue", lambda *arguments, **options: None)
    session.do("close")
    assert told(days=0) == [0] * 4
    session.mark(0, P)
    with inference_down(gateway):
        photo = session.photograph(1)
    assert told() == [0] * 4
    course.api.call("DELETE", f"/photos/{photo['id']}")
    (mistake,) = course.api.items(f"{course.path}/memberships", student_id=course.ids[3])
    course.api.call("DELETE", f"/memberships/{mistake['id']}")
    assert told() == [0, 1, 1, 0]
    session.do("reopen")
    session.do("close")
    assert told() == [0, 1, 1, 0]
    session = course.session("2020-01-06T09:00")
    session.do("close")
    assert told() == [0, 1, 1, 0]


def test_a_student_sees_a_photo_only_while_a_dispute_is_open_to_them(course, gateway, missed):
    absent, present, declined = (accounts.student(course, number) for number in range(3))
    assert [sees_photo(each, missed) for each in (absent, present, declined)] == [True, False, True]
    assert "not open" in present.refusal(409, "PUT", f"/me{missed.path}/claim", {"reason": "x"})
    stranger = accounts.student(Course(course.api, students=1, enrol=False))
    stranger.refusal(404, "GET", f"/me{missed.path}")

    elsewhere = course.session().photograph(0)
    absent.refusal(404, "GET", f"/me{missed.path}/photos/{elsewhere['id']}/image")
    absent.refusal(404, "PUT", f"/me{missed.path}/claim", {"face_id": elsewhere["faces"][0]["id"]})

    made = claim(declined, missed, reason="The bus was late.")
    course.api.call("POST", f"/claims/{made['id']}/decline", {"answer": "Not this time."})
    assert own(declined, missed)["claim"]["answer"] == "Not this time."
    assert not sees_photo(declined, missed)

    age(gateway, Record.absent_since, 6, Record.session_id == UUID(missed.id))
    assert sees_photo(absent, missed)
    age(gateway, Record.absent_since, 1, Record.session_id == UUID(missed.id))
    assert not sees_photo(absent, missed)


@pytest.mark.parametrize(
    ("meanwhile", "given", "status"), [(A, {}, E), (A, {"status": L}, L), (P, {}, P)]
)
def test_an_accepted_reason_excuses_unless_the_teacher_says_otherwise(
    course, missed, meanwhile, given, status
):
    student = accounts.student(course)
    first, second = (claim(student, missed, reason=reason) for reason in ("Ill.", "In hospital."))
    course.api.refusal(404, "POST", f"/claims/{first['id']}/accept", given)
    student.refusal(422, "PUT", f"/me{missed.path}/claim", {"reason": " "})
    missed.mark(0, meanwhile)
    course.api.call("POST", f"/claims/{second['id']}/accept", given)
    assert missed.statuses()[0] == status


def test_a_drawn_box_is_accepted_with_or_without_its_photo(course, missed):
    boxes = {0: [0, 0, 50, 50], 2: [60, 0, 50, 50]}
    made = [
        claim(accounts.student(course, number), missed, photo_id=missed.photo["id"], box=box)
        for number, box in boxes.items()
    ]
    assert len(review_of(missed)["faces"]) == 2
    course.api.call("POST", f"/claims/{made[0]['id']}/accept")
    assert [face["box"] for face in review_of(missed)["faces"] if face["drawn"]] == [boxes[0]]
    assert missed.statuses() == [P, P, A, A]
    course.api.call("DELETE", f"/photos/{missed.photo['id']}")
    course.api.call("POST", f"/claims/{made[1]['id']}/accept")
    assert missed.statuses()[2] == P


def test_a_course_starts_with_no_portraits_by_a_claiming_round(api, gateway):
    course = Course(api, students=5, enrol=False)
    students = [accounts.student(course, number) for number in range(5)]
    api.call("PUT", f"/students/{course.ids[0]}/consent", {"granted": True})
    session = course.session()
    session.photo = session.photograph(0, 1, 2, 3)
    faces = session.photo["faces"]
    assert not sees_photo(students[0], session)
    api.call("PUT", f"{session.path}/claiming")
    assert "face" in students[0].refusal(422, "PUT", f"/me{session.path}/claim", {"reason": "Hi"})

    made = [claim(students[n], session, face_id=faces[n]["id"])["id"] for n in range(3)]
    made.append(
        claim(students[3], session, photo_id=session.photo["id"], box=faces[2]["box"])["id"]
    )
    made.append(claim(students[4], session, face_id=faces[3]["id"])["id"])
    session.name(faces[3], 3)
    outcome = api.call("POST", f"{session.path}/claims/accept", {"ids": made})
    assert set(outcome["accepted"]) == set(made[:2])
    assert [skipped["problem"] for skipped in outcome["skipped"]] == [
        f"Student {course.ids[3]} claims this face too.",
        f"Student {course.ids[2]} claims this face too.",
        f"This face is marked as Student {course.ids[3]}.",
    ]
    assert session.statuses() == [P, P, U, P, U]
    next_time = course.session().photograph(0, 1)["faces"]
    assert [face["student_id"] for face in next_time] == [course.ids[0], None]

    assert sees_photo(students[2], session)
    age(gateway, ClassSession.claims_until, 2, ClassSession.id == UUID(session.id))
    assert not sees_photo(students[2], session)


@pytest.fixture
def claiming(api):
    """An open round on a photo of two faces, in a course of three with no portraits."""
    session = Course(api, students=3, enrol=False).session(datetime.now(UTC).isoformat())
    session.photo = session.photograph(0, 1)
    session.students = [accounts.student(session.course, number) for number in range(3)]
    api.call("PUT", f"{session.path}/claiming")
    return session


@pytest.mark.one_database
def test_a_loose_box_round_a_claimed_face_is_not_accepted_in_bulk(api, claiming):
    face = claiming.photo["faces"][0]
    x, y, width, height = face["box"]
    loose = [x - width / 4, y - height / 4, 1.5 * width, 1.5 * height]
    lopsided = [x, y, width, 2.4 * height]
    made = [claim(claiming.students[0], claiming, face_id=face["id"])] + [
        claim(student, claiming, photo_id=claiming.photo["id"], box=box)
        for student, box in zip(claiming.students[1:], (loose, lopsided), strict=True)
    ]
    assert made[1]["face_id"] == face["id"]
    api.call("POST", f"{claiming.path}/claims/accept", {"ids": [each["id"] for each in made]})
    assert claiming.statuses() == [U, U, U]


@pytest.mark.one_database
@pytest.mark.parametrize("purged", [False, True])
def test_claims_whose_photo_has_gone_are_decided_one_by_one(api, claiming, gateway, purged):
    face = claiming.photo["faces"][0]
    ids = [claim(each, claiming, face_id=face["id"])["id"] for each in claiming.students[:2]]
    if purged:
        with gateway.runtime.work() as work:
            purge_photo(work, UUID(claiming.photo["id"]), datetime.now(UTC))
    else:
        api.call("DELETE", f"/photos/{claiming.photo['id']}")
    assert not api.call("POST", f"{claiming.path}/claims/accept", {"ids": ids})["accepted"]
    for listed in api.items(f"{claiming.path}/claims"):
        assert listed["was_there"]
        assert "photo has gone" in listed["conflict"]


@pytest.mark.one_database
def test_no_absence_is_mailed_while_a_students_claim_waits(api, claiming, gateway, monkeypatch):
    def told():
        age(gateway, Record.absent_since, 1, Record.session_id == UUID(claiming.id))
        tell_absentees(gateway.runtime, claiming.id)
        return [student.me["email"] in sent for student in claiming.students]

    sent = []
    monkeypatch.setattr(
        "adsum.gateway.claims.letters.send_mail", lambda work, to, *_: sent.append(to)
    )
    claim(claiming.students[0], claiming, face_id=claiming.photo["faces"][0]["id"])
    claiming.do("close")
    assert told() == [False, True, True]
    claiming.students[0].call("DELETE", f"/me{claiming.path}/claim")
    assert told() == [True, True, True]


def test_an_assistant_cannot_decide_their_own_dispute(course, missed):
    student = accounts.student(course)
    course.api.call(
        "POST", f"{course.path}/staff", {"email": student.me["email"], "role": "assistant"}
    )
    made = claim(student, missed, reason="I was there.")
    assert "your own" in student.refusal(409, "POST", f"/claims/{made['id']}/accept")


def test_a_students_own_record_agrees_with_the_report(course, missed):
    attended = course.session("2020-01-06T09:00")
    attended.mark(0, P)
    attended.do("close")
    course.session("2020-01-07T09:00")
    course.session("2020-01-08T09:00").do("cancel")
    course.session("2099-01-05T09:00")
    (listed,) = accounts.student(course).call("GET", "/me/attendance")["courses"]
    assert [session["status"] for session in listed["sessions"]] == [P, U, A]
    assert listed["rate"] == course.rates()[course.ids[0]]
