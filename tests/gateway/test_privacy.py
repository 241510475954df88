"""The notice, consent, a student's export, and the purges."""

import io
import json
import os
import subprocess
import zipfile
from uuid import UUID

import pytest
from sqlalchemy import delete, select, update

from adsum.gateway.kit.problems import NotFoundError
from adsum.gateway.photos.tables import Face, Photo
from adsum.gateway.photos.tasks import catch_up_on_photos
from adsum.gateway.privacy.tables import Notice
from adsum.gateway.privacy.tasks import purge_expired
from adsum.gateway.selfies.tables import Selfie
from adsum.gateway.students.tables import Student
from adsum.gateway.templates.tables import Template
from tests.support import accounts
from tests.support.api import Course
from tests.support.faces import portrait
from tests.support.review import age, inference_down, review_of

P, A, U = "present", "absent", "unconfirmed"


def consent(student, granted):
    version = student.call("GET", "/notice")["version"]
    return student.call("PUT", "/me/consent", {"granted": granted, "notice_version": version})


def template_counts(course):
    return [len(course.api.items(f"/students/{each}/photos")) for each in course.ids]


def of(course, table):
    return table.student_pk.in_(select(Student.id).where(Student.student_id.in_(course.ids)))


@pytest.fixture
def publish(course, gateway):
    """Publishes a notice, and spares other tests' students."""

    def run(text, needs_new_consent, **more):
        with gateway.runtime.work() as work:
            others = Student.consents & Student.student_id.not_in(course.ids)
            spared = [
                {"id": pk, "consents": True}
                for pk in work.db.scalars(select(Student.id).where(others))
            ]
        body = {"text": text, "needs_new_consent": needs_new_consent} | more
        notice = course.api.call("POST", "/notices", body)
        with gateway.runtime.work() as work:
            work.db.execute(update(Student), spared)
        return notice["version"]

    yield run
    with gateway.runtime.work() as work:
        work.db.execute(delete(Notice).where(Notice.version > 1))


def test_withdrawal_erases_at_once_and_leaves_attendance(course, gateway):
    student, session = accounts.student(course), course.session()
    face = session.photograph(0)["faces"][0]
    session.name(face, 0)
    student.call("PUT", "/me/selfies/front", file=portrait(0))
    with gateway.runtime.work() as work:
        crop = work.db.scalar(select(Selfie.crop).where(of(course, Selfie)))
    assert consent(student, False)["state"] == "withdrawn"
    # Closing the file in this process would drop the gateway's locks on it.
    files = list(gateway.runtime.settings.data_dir.glob("adsum.sqlite3*"))
    assert crop[40:80] not in subprocess.check_output(["cat", os.devnull, *files])
    assert student.call("GET", "/me/selfies") == {"enrolled": False, "items": []}
    course.api.call("POST", f"{session.path}/undo")
    assert (template_counts(course)[0], session.statuses()[0]) == (0, P)
    assert course.session().photograph(0)["faces"][0]["student_id"] is None


def test_a_face_named_before_consent_is_learnt_after_it_and_stays_erased(api, gateway):
    course = Course(api, students=1, enrol=False)
    student, session = accounts.student(course), course.session()
    session.name(session.photograph(0)["faces"][0], 0)
    for granted, templates in ((True, 1), (False, 0), (True, 0)):
        consent(student, granted)
        catch_up_on_photos(gateway.runtime)
        assert template_counts(course) == [templates]


def test_only_the_student_can_reverse_their_own_refusal(api):
    course = Course(api, students=1, enrol=False)
    student, teacher = accounts.student(course), accounts.teacher(course)
    path = f"/students/{course.ids[0]}/consent"
    assert teacher.call("GET", path)["state"] == "none"
    for granted in (True, True, False, True, False):
        teacher.call("PUT", path, {"granted": granted})
    consent(student, False)
    for staff in (teacher, api):
        staff.call("PUT", path, {"granted": False})
        assert "only they" in staff.refusal(409, "PUT", path, {"granted": True})
    assert "notice_version" in student.refusal(422, "PUT", "/me/consent", {"granted": True})
    history = consent(student, True)["history"]
    assert [entry["granted"] for entry in history] == [True, False, True, False, False, True]
    assert [entry["by_student"] for entry in history] == [False] * 4 + [True] * 2


def test_a_new_notice_pauses_matching_until_it_is_agreed_to(course, gateway, publish):
    student = accounts.student(course)
    assert publish("Better words.", False) == publish("Better words.", False) == 2
    assert student.call("GET", "/me/consent")["state"] == "granted"
    publish("Another purpose.", True)
    assert student.call("GET", "/me/consent")["state"] == "outdated"
    stale = {"granted": True, "notice_version": 2}
    assert "has changed" in student.refusal(409, "PUT", "/me/consent", stale)
    assert [entry["notice_version"] for entry in consent(student, True)["history"]] == [1, 3]
    faces = course.session().photograph(0, 1)["faces"]
    assert [face["student_id"] for face in faces] == [course.ids[0], None]

    for days, left in ((29, [1, 1, 1, 1]), (1, [1, 0, 0, 0])):
        age(gateway, Notice.published_at, days, Notice.version == 3)
        purge_expired(gateway.runtime)
        assert template_counts(course) == left


def test_a_late_retry_of_a_notice_cancels_no_consent(course, publish):
    student = accounts.student(course)
    for version, more in ((2, {}), (3, {"replaces": 2})):
        assert publish("Another purpose.", True, **more) == version
        assert student.call("GET", "/me/consent")["state"] == "outdated"
        consent(student, True)
        assert publish("Another purpose.", True, **more) == version
        assert student.call("GET", "/me/consent")["state"] == "granted"
    unaware = {"text": "Other words.", "needs_new_consent": True, "replaces": 2}
    assert "Version 3" in course.api.refusal(409, "POST", "/notices", unaware)


def test_purging_a_photo_changes_no_record_and_leaves_nothing_of_a_stranger(course, gateway):
    session, runtime = course.session(), gateway.runtime
    photo = session.photograph(0, 1, 7, 13, 10)
    _, mistaken, named, cleared, _ = photo["faces"]
    session.name(mistaken, None)
    session.name(named, 2)
    session.name(cleared, None)
    session.do("close")
    claim = {"face_id": cleared["id"]}
    claim = accounts.student(course, 3).call("PUT", f"/me{session.path}/claim", claim)
    before = session.records(), course.api.items(f"{session.path}/changes"), template_counts(course)

    key, image = UUID(photo["id"]), f"/photos/{photo['id']}/image"
    for days, status in ((13, 200), (1, 404)):
        age(gateway, Photo.created_at, days, Photo.id == key)
        purge_expired(runtime)
        assert course.api.get(image).status_code == status
    with pytest.raises(NotFoundError):
        runtime.store.get(key)
    with runtime.work() as work:
        left = work.db.execute(select(Face.box, Face.landmarks).filter_by(photo_id=key)).all()
    assert left == [([], [])] * 3
    review = review_of(session)
    assert (review["photos"][0]["purged"], review["photos"][0]["advice"], review["faces"]) == (
        True,
        [],
        [],
    )
    assert not course.api.call("POST", f"{session.path}/undo")["complete"]

    session.do("close")
    assert before == (
        session.records(),
        course.api.items(f"{session.path}/changes"),
        template_counts(course),
    )
    assert session.photograph(0, 1, 7, 13, 10)["id"] == photo["id"]
    assert session.photograph(1)["faces"][0]["decision"] == "suggested"
    assert course.api.call("POST", f"/claims/{claim['id']}/accept")["box"] is None
    assert session.statuses() == [P, A, P, P]


def test_a_photo_that_is_still_pending_is_purged_on_time(course, gateway):
    session = course.session()
    with inference_down(gateway):
        age(gateway, Photo.created_at, 14, Photo.id == UUID(session.photograph(0)["id"]))
        purge_expired(gateway.runtime)
    (photo,) = review_of(session)["photos"]
    assert (photo["state"], photo["purged"]) == ("failed", True)


def test_templates_go_a_year_after_the_last_class_and_selfies_unless_approved(api, gateway):
    over, going_on, fresh = (Course(api, students=1) for _ in range(3))
    session = over.session("2020-01-06T09:00")
    session.name(session.photograph(0)["faces"][0], 0)
    going_on.session("2099-01-05T09:00")
    students = [accounts.student(course) for course in (going_on, fresh)]
    for student in students:
        student.call("PUT", "/me/selfies/front", file=portrait(0))
    age(gateway, Template.created_at, 365, of(over, Template) | of(going_on, Template))
    age(gateway, Selfie.created_at, 30, of(going_on, Selfie))
    purge_expired(gateway.runtime)
    assert [template_counts(course) for course in (over, going_on, fresh)] == [[0], [1], [1]]
    assert [len(student.call("GET", "/me/selfies")["items"]) for student in students] == [0, 1]
    assert session.statuses() == [P]


def test_an_export_holds_all_of_a_student_and_nothing_of_a_classmate(course):
    student, session = accounts.student(course), course.session()
    face = session.photograph(1, 2)["faces"][0]
    session.name(face, 0)
    student.call("PUT", "/me/selfies/front", file=portrait(0))
    student.call("PUT", "/me/password", {"password": "a long enough password"})
    leave = {"first_day": "2027-02-01", "last_day": "2027-02-02", "reason": "Wedding"}
    course.api.call("POST", f"/students/{course.ids[0]}/leave", leave)

    files = zipfile.ZipFile(io.BytesIO(student.get("/me/export").content))
    names = files.namelist()
    tables = "students consents memberships records record_changes faces templates accounts leave"
    assert {f"stored/{table}.json" for table in [*tables.split(), "sign_ins"]} <= set(names)
    pictures = sorted(name.split("/")[0] for name in names if name.endswith(".jpg"))
    assert pictures == ["class-photos", "selfies", "templates", "templates"]
    assert json.loads(files.read("attendance.json"))["courses"][0]["sessions"][0]["status"] == P
    text = b"".join(files.read(name) for name in names if name.endswith(".json")).decode()
    assert "Wedding" in text
    assert not any(word in text for word in (*course.ids[1:], "proposed", "password_hash"))
    by_admin = course.api.get(f"/students/{course.ids[0]}/export").content
    assert set(zipfile.ZipFile(io.BytesIO(by_admin)).namelist()) >= set(names)
