"""The rules of attendance, through the API and the real model."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import delete, update
from sqlalchemy.exc import DBAPIError

from adsum.gateway.attendance.tables import RecordChange
from adsum.gateway.photos import analysis
from tests.support.api import Course
from tests.support.faces import class_photo

P, L, E, A, U = "present", "late", "excused", "absent", "unconfirmed"


def test_a_photo_marks_those_in_it_and_leaves_a_stranger_unknown(course):
    session = course.session()
    faces = session.photograph(2, 10, 0)["faces"]
    assert [face["student_id"] for face in faces] == [course.ids[2], None, course.ids[0]]
    assert [face["decision"] for face in faces] == ["matched", "unknown", "matched"]
    assert session.statuses() == [P, U, P, U]


def test_a_student_shown_twice_has_one_face(course):
    faces = course.session().photograph(1, 1)["faces"]
    assert sorted(face["decision"] for face in faces) == ["matched", "unknown"]


def test_only_closing_makes_anyone_absent_and_a_later_match_replaces_it(course):
    session = course.session()
    session.photograph(0)
    session.do("close")
    assert session.statuses() == [P, A, A, A]
    session.photograph(1)
    assert session.statuses() == [P, P, A, A]
    session.do("reopen")
    assert session.statuses() == [P, P, U, U]


@pytest.mark.parametrize("status", [A, E, L, U])
def test_no_photo_undoes_a_mark_made_by_hand(course, status):
    session = course.session()
    session.mark(0, status)
    session.photograph(0, 1)
    assert session.statuses()[:2] == [status, P]
    course.api.call("DELETE", f"{session.path}/attendance/{course.ids[0]}")
    assert session.statuses()[0] == P


def test_a_cleared_match_is_only_suggested_by_later_photos(course):
    session = course.session()
    session.name(session.photograph(0)["faces"][0], None)
    assert session.photograph(0)["faces"][0]["decision"] == "unknown"
    assert session.photograph(0, 1)["faces"][0]["decision"] == "suggested"
    assert session.statuses()[:2] == [U, P]
    assert course.api.call("GET", f"{session.path}/attendance")["open_suggestions"] == 1


def test_a_retake_needs_more_to_mark_someone_new_than_another_part_of_the_room(course, monkeypatch):
    match = analysis.match_faces

    def barely(faces, gallery, calibration):
        matches = match(faces, gallery, calibration)
        return [each._replace(score=calibration.matched) for each in matches]

    monkeypatch.setattr(analysis, "match_faces", barely)
    session = course.session()
    session.photograph(0)
    session.photograph(1)
    retake = session.photograph(0, 1, 2)
    assert [face["decision"] for face in retake["faces"]] == ["matched", "matched", "suggested"]
    assert session.statuses() == [P, P, U, U]
    monkeypatch.undo()
    session.photograph(0, 1, 3)
    assert session.statuses() == [P, P, U, P]


def test_naming_a_face_takes_the_name_off_another_and_can_be_undone(course):
    session = course.session()
    photo = session.photograph(0, 1)
    first, second = photo["faces"]
    session.name(second, 0)
    faces = course.api.call("GET", f"/photos/{photo['id']}")["faces"]
    assert {f["id"]: f["student_id"] for f in faces} == {
        first["id"]: None,
        second["id"]: course.ids[0],
    }
    assert session.statuses()[:2] == [P, U]
    for face in (second, first):
        assert course.api.call("DELETE", f"/faces/{face['id']}/student") == face
    assert session.statuses()[:2] == [P, P]


def test_finding_a_students_face_outranks_an_earlier_absence(course):
    session = course.session()
    face = session.photograph(9)["faces"][0]
    session.mark(0, A)
    session.name(face, 0)
    assert session.statuses()[0] == P
    session.name(face, None)
    assert session.statuses()[0] == A


def test_the_same_photo_counts_once_even_when_sent_at_once(course, gateway):
    session, photo = course.session(), class_photo(0, 1)
    files_before = len(list(gateway.runtime.store.folder.iterdir()))
    with ThreadPoolExecutor(4) as pool:
        replies = list(pool.map(session.upload, [photo] * 4))
    assert all(reply == replies[0] for reply in replies)
    assert len(course.api.items(f"{session.path}/photos")) == 1
    assert len(course.api.items(f"{session.path}/changes")) == 2
    assert len(list(gateway.runtime.store.folder.iterdir())) == files_before + 1


def test_photos_sent_at_once_add_up(course):
    session = course.session()
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(session.photograph, [0, 1, 2, 3], [1, 2, 3, 0]))
    assert session.statuses() == [P] * 4
    assert len(course.api.items(f"{session.path}/changes")) == 4


def test_late_goes_by_the_earliest_capture_time(api):
    session = Course(api, timezone="Asia/Kolkata", grace_minutes=10).session("2027-01-11T09:00")
    session.photograph(0, 1, taken_at="2027-01-11 09:10:01")
    session.photograph(2, taken_at="2027-01-11 03:45:00", offset="+00:00")
    assert session.statuses() == [L, L, L, U]
    session.photograph(0, taken_at="2027-01-11 09:10:00")
    session.photograph(3)
    assert session.statuses() == [P, L, L, P]


def test_nobody_is_late_until_the_course_sets_a_grace_period(course):
    session = course.session("2027-01-11T09:00")
    session.photograph(0, taken_at="2027-01-11 09:40:00")
    assert session.statuses()[0] == P
    course.api.call("PATCH", course.path, {"grace_minutes": 5})
    assert session.statuses()[0] == L


def test_flags_change_no_decision(course):
    photo = class_photo(3, 2, 1, taken_at="2027-01-11 09:05:00", quality=93)
    course.session("2027-01-11T09:00").upload(photo)
    next_week = course.session("2027-01-18T09:00")
    assert next_week.upload(photo)["flags"] == ["seen_in_another_session", "taken_at_another_time"]
    assert next_week.statuses() == [U, P, P, P]


def test_only_this_courses_consenting_students_are_matched(api, course):
    other = Course(api, students=2, enrol=False)
    other.enrol(1)
    session = other.session()
    faces = session.photograph(0, 1, 2)["faces"]
    assert [face["student_id"] for face in faces] == [None, other.ids[1], None]
    assert "roster" in api.refusal(
        404, "PUT", f"/faces/{faces[0]['id']}/student", {"student_id": course.ids[0]}
    )
    session.name(faces[0], 0)
    assert session.statuses() == [P, P]
    assert api.items(f"/students/{other.ids[0]}/photos") == []


def test_a_named_face_is_a_template_until_the_name_is_taken_back(api):
    course = Course(api, enrol=False)
    api.call("PUT", f"/students/{course.ids[0]}/consent", {"granted": True})
    first = course.session()
    face = first.photograph(0)["faces"][0]
    first.name(face, 0)
    assert course.session().photograph(0, 5)["faces"][0]["student_id"] == course.ids[0]
    first.name(face, None)
    assert api.items(f"/students/{course.ids[0]}/photos") == []
    assert course.session().photograph(0, 5)["faces"][0]["student_id"] is None


def test_deleting_a_photo_takes_back_its_marks_and_its_file(course, gateway):
    session = course.session()
    session.photograph(0)
    wrong = session.photograph(0, 1)
    course.api.call("DELETE", f"/photos/{wrong['id']}")
    assert session.statuses()[:2] == [P, U]
    assert not list(gateway.runtime.store.folder.glob(wrong["id"].replace("-", "")))


def test_a_cancelled_session_takes_no_attendance(course):
    session = course.session()
    session.do("close")
    session.do("cancel")
    assert "cancelled" in course.api.refusal(
        409, "POST", f"{session.path}/photos", file=class_photo(0)
    )
    assert set(course.rates().values()) == {None}


def test_the_log_says_who_changed_what_from_which_photo_and_model(course):
    session = course.session()
    photo = session.photograph(0)
    session.mark(0, E)
    matched, marked = course.api.items(f"{session.path}/changes")
    assert (matched["previous"], matched["status"], matched["source"]) == (U, P, "photo")
    assert matched["photo_id"] == photo["id"]
    assert matched["model_id"] == course.api.call("GET", "/model")["id"]
    assert (marked["student_id"], marked["status"], marked["source"]) == (
        course.ids[0],
        E,
        "manual",
    )
    assert marked["changed_by"] == "admin key"


@pytest.mark.parametrize(
    "change", [update(RecordChange).values(changed_by=""), delete(RecordChange)]
)
def test_the_database_refuses_to_alter_the_log(api, gateway, change):
    Course(api, enrol=False).session().mark(0, P)
    with pytest.raises(DBAPIError, match="append-only"), gateway.runtime.work() as work:
        work.db.execute(change)
