from uuid import UUID

import pytest

from adsum.gateway.accounts.tables import ApiKey
from adsum.gateway.kit.database import now
from tests.support import accounts
from tests.support.api import Course


def test_a_key_is_shown_once_stored_hashed_and_revoked_at_once(course, gateway):
    teacher = accounts.teacher(course)
    key = accounts.key(teacher, ["read"])
    key.call("GET", course.path)
    (listed,) = teacher.items("/keys")
    assert listed["used_at"]
    with gateway.runtime.work() as work:
        stored = vars(work.db.get(ApiKey, UUID(listed["id"])))
    assert key.key["key"][:-6] not in repr([listed, stored])
    teacher.call("DELETE", f"/keys/{listed['id']}")
    key.refusal(401, "GET", course.path)


def test_a_key_does_no_more_than_its_owner_can_now(api, course):
    teacher = accounts.teacher(course)
    key = accounts.key(teacher, ["read", "manage"], [course])
    key.call("PATCH", course.path, {"name": "N"})
    place = f"{course.path}/staff/{teacher.me['id']}"
    api.call("PUT", place, {"role": "assistant"})
    key.refusal(403, "PATCH", course.path, {"name": "N"})
    api.call("DELETE", place)
    key.refusal(404, "GET", course.path)


def test_a_key_cannot_widen_itself(api, course):
    key = accounts.key(accounts.teacher(course), ["manage"], [course])
    key.refusal(403, "POST", "/keys", {"name": "K", "permissions": ["manage"]})
    key.refusal(403, "POST", f"{course.path}/staff", {"email": "a@example.edu", "role": "teacher"})
    key.refusal(403, "POST", "/courses", {"code": "C", "name": "N", "timezone": "UTC"})
    key.refusal(403, "PUT", "/me/password", {"password": "a long new password"})


def test_nobody_makes_a_key_beyond_their_rights(course):
    for owner, permission in ((accounts.assistant, "manage"), (accounts.student, "read")):
        owner(course).refusal(403, "POST", "/keys", {"name": "K", "permissions": [permission]})


def test_a_teachers_unlimited_key_runs_a_course_of_its_own(api):
    teacher = accounts.person(api, "teacher")
    course = Course(accounts.key(teacher, ["read", "attend", "manage"]), students=1, enrol=False)
    assert course.session().mark(0, "present")["status"] == "present"
    assert [each["id"] for each in teacher.items("/courses")] == [course.id]


def test_a_key_expires(api, gateway):
    key = accounts.key(api, ["admin"])
    key.call("GET", "/accounts")
    accounts.change_rows(gateway, ApiKey, ApiKey.id == UUID(key.key["id"]), expires_at=now())
    key.refusal(401, "GET", "/accounts")


@pytest.mark.one_database
@pytest.mark.parametrize(
    ("change", "cause"),
    [({"course_ids": []}, "course_ids"), ({"expires_at": "2020-01-01T00:00Z"}, "past"),
     ({"permissions": ["admin"], "course_ids": [str(UUID(int=1))]}, "limited")],
)  # fmt: skip
def test_a_key_that_makes_no_sense_is_refused(api, change, cause):
    assert cause in api.refusal(
        422, "POST", "/keys", {"name": "K", "permissions": ["read"]} | change
    )
