"""What holds for the API as a whole."""

import uuid
from urllib.parse import quote

import httpx
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from openapi_spec_validator import validate

from adsum.gateway.kit.limits import Limits
from adsum.gateway.migrations.schema import metadata
from tests.support.api import Api, Course
from tests.support.faces import class_photo


@pytest.fixture
def document(gateway):
    return httpx.get(f"{gateway.url}/openapi.json", trust_env=False).json()


def test_the_migrations_build_the_declared_tables(gateway):
    def is_ours(name, kind, _):
        return kind != "table" or name in metadata().tables

    with gateway.runtime.engine.connect() as connection:
        context = MigrationContext.configure(connection, opts={"include_name": is_ours})
        assert compare_metadata(context, metadata()) == []


@pytest.mark.one_database
def test_the_openapi_document_is_valid_and_types_every_reply(document):
    validate(document)
    for operations in document["paths"].values():
        for operation in operations.values():
            for status, reply in operation["responses"].items():
                if status in ("200", "201"):
                    assert all(kind["schema"] for kind in reply["content"].values()), operation


@pytest.mark.parametrize("key", [None, "wrong"])
def test_a_caller_without_the_key_is_refused(gateway, key):
    with Api(gateway.url, key) as stranger:
        assert "key" in stranger.refusal(401, "GET", "/courses")


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"timezone": "Mars/Olympus"}, "IANA"), ({"name": " "}, "name"), ({"code": "a\0"}, "code"),
     ({"grace": 5}, "grace"), ({"grace_minutes": -1}, "grace_minutes")],
)  # fmt: skip
def test_a_bad_field_is_named(api, change, cause):
    body = {"code": "C", "name": "N", "timezone": "UTC"} | change
    assert cause in api.refusal(422, "POST", "/courses", body)


def test_a_missing_thing_and_a_bad_cursor_are_problems(api):
    assert "session" in api.refusal(404, "GET", f"/sessions/{uuid.uuid4()}")
    assert "cursor" in api.refusal(422, "GET", "/courses", cursor="nonsense")


def test_a_request_of_the_wrong_shape_is_told_the_right_one(api):
    assert "%2F" in api.refusal(404, "PUT", "/students/CS/014/consent", {"granted": True})
    assert "DELETE" in api.refusal(405, "DELETE", "/courses")
    assert "Content-Type" in api.post("/courses", content=b"{}").json()["detail"]
    assert "multipart" in api.refusal(422, "POST", f"/courses/{uuid.uuid4()}/roster", {})


def test_no_part_of_an_upload_is_dropped_in_silence(api):
    course, file = Course(api, students=0), ("file", ("roster.csv", b"id,name\n1,A"))
    two = api.post(f"{course.path}/roster", files=[file, file])
    assert "one in each request" in two.json()["detail"]
    misplaced = api.post(f"{course.path}/roster", files=[file], data={"dry_run": "true"})
    assert "dry_run" in misplaced.json()["detail"]
    assert api.items(f"{course.path}/students") == []


def test_pages_hold_a_hundred_and_skip_nobody(api):
    course = Course(api, students=205, enrol=False)
    assert len(api.call("GET", f"{course.path}/students")["items"]) == 100
    assert [each["student_id"] for each in api.items(f"{course.path}/students")] == course.ids


@pytest.mark.parametrize("ending", ["CS/2027/014", "50%2F", "a b#c?", "学号"])
def test_any_student_id_works_in_a_path(api, ending):
    student_id = f"00{uuid.uuid4().hex}{ending}"
    api.call("POST", "/students", {"student_id": student_id, "name": "A student"})
    reply = api.call("PUT", f"/students/{quote(student_id, safe='')}/consent", {"granted": True})
    assert reply["student_id"] == student_id


def test_deleting_a_course_erases_its_photos_and_keeps_its_students(api, course, gateway):
    section = api.call("POST", f"{course.path}/sections", {"name": "A"})["id"]
    days = {"first_day": "2027-01-04", "last_day": "2027-01-04", "section_id": section}
    api.call(
        "POST", f"{course.path}/timetables", days | {"weekdays": ["monday"], "start_time": "09:00"}
    )
    photo = course.session().photograph(0)
    api.call("DELETE", course.path)
    api.refusal(404, "GET", f"/photos/{photo['id']}")
    assert not (gateway.runtime.store.folder / uuid.UUID(photo["id"]).hex).exists()
    assert api.call("GET", f"/students/{course.ids[0]}")["consents"]


def test_deleting_a_student_takes_their_name_off_photos_and_the_log(api, course):
    session = course.session()
    photo = session.photograph(0)
    api.call("DELETE", f"/students/{course.ids[0]}")
    (face,) = api.call("GET", f"/photos/{photo['id']}")["faces"]
    assert (face["student_id"], face["decision"]) == (None, "unknown")
    changes = api.items(f"{session.path}/changes")
    assert [(c["student_id"], c["status"]) for c in changes] == [(None, "present"), (None, None)]


def test_an_oversized_body_is_refused_with_or_without_a_length(api):
    for content in (b" " * 2**21, iter([b" " * 2**20] * 2)):
        reply = api.post("/courses", content=content, headers={"content-type": "application/json"})
        assert (reply.status_code, "1 MB" in reply.text) == (413, True)


@pytest.mark.parametrize(
    ("setting", "status"),
    [({"requests_a_minute": 0}, 429), ({"photos_at_once": 0, "photos_waiting": 0}, 503)],
)
def test_past_a_limit_the_caller_is_told_when_to_retry(api, gateway, monkeypatch, setting, status):
    session = Course(api, students=0).session()
    monkeypatch.setitem(
        gateway.app.state._state,
        "limits",
        Limits(gateway.runtime.settings.model_copy(update=setting)),
    )
    reply = api.send_file("POST", f"{session.path}/photos", file=class_photo(0))
    assert reply.status_code == status
    assert 1 <= int(reply.headers["retry-after"]) <= 60


def test_an_id_that_no_url_can_hold_is_refused(api):
    assert "dots" in api.refusal(422, "POST", "/students", {"student_id": "..", "name": "Student"})
