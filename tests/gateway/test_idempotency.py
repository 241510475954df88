import threading
import uuid
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from sqlalchemy import select

from adsum.gateway.idempotency import replay
from adsum.gateway.idempotency.tables import StoredReply
from adsum.gateway.idempotency.tasks import forget_stored_replies
from tests.support import accounts
from tests.support.api import Course
from tests.support.faces import class_photo

START = {"starts_at": "2027-01-11T09:00"}


@pytest.fixture
def key():
    return {"Idempotency-Key": str(uuid.uuid4())}


@pytest.fixture
def sessions(api):
    return f"{Course(api, students=0).path}/sessions"


def test_a_retry_gets_the_first_reply_and_makes_nothing(api, sessions, key):
    first = api.post(sessions, json=START, headers=key)
    quoted = {name: f'"{value}"' for name, value in key.items()}
    second = api.post(sessions, json=START, headers=quoted)
    assert (second.status_code, second.json()) == (201, first.json())
    assert second.headers["content-type"] == first.headers["content-type"]
    assert [each.headers.get("idempotent-replayed") for each in (first, second)] == [None, "true"]
    assert len(api.items(sessions)) == 1


def test_a_key_is_for_one_request_of_one_caller(api, key):
    course = Course(api, students=0)
    path = f"{course.path}/sessions"
    api.post(path, json=START, headers=key)
    for other in [(path, START | {"minutes": 5}), (f"{course.path}/sections", START)]:
        reply = api.post(other[0], json=other[1], headers=key)
        assert (reply.status_code, "another request" in reply.text) == (422, True)
    assert accounts.teacher(course).post(path, json=START, headers=key).status_code == 201
    assert len(api.items(path)) == 2


def test_an_upload_is_known_again_under_a_new_boundary(api, key):
    path = f"{Course(api, students=0).session().path}/photos"
    first, second, other = (
        api.post(path, files={"file": ("class.jpg", data)}, headers=key)
        for data in [class_photo(0)] * 2 + [class_photo(1)]
    )
    assert first.request.headers["content-type"] != second.request.headers["content-type"]
    assert (first.status_code, second.status_code, other.status_code) == (201, 201, 422)
    assert second.json() == first.json()


def test_of_requests_that_race_one_is_carried_out(api, sessions, key, monkeypatch):
    look_up, together = replay._replay, threading.Barrier(4, timeout=60)
    with monkeypatch.context() as patch, ThreadPoolExecutor(4) as pool:
        patch.setattr(replay, "_replay", lambda *given: [look_up(*given), together.wait()][0])
        replies = list(pool.map(lambda _: api.post(sessions, json=START, headers=key), range(4)))
    assert sorted(each.status_code for each in replies) == [201, 409, 409, 409]
    assert api.items(sessions) == [api.post(sessions, json=START, headers=key).json()]


def test_a_refusal_does_not_use_the_key_up(api, sessions, key):
    assert api.post(sessions, json={}, headers=key).status_code == 422
    assert api.post(sessions, json=START, headers=key).status_code == 201


def test_a_stored_reply_is_encrypted_and_expires(api, gateway, sessions, key, monkeypatch):
    def stored():
        with gateway.runtime.work() as work:
            return work.db.scalars(select(StoredReply.sealed_body)).all()

    monkeypatch.setattr(replay, "KEPT", timedelta(0))
    before = set(stored())
    for _ in range(2):
        api.post(sessions, json=START | {"title": "Plain text"}, headers=key)
    assert len(api.items(sessions)) == 2
    (sealed,) = set(stored()) - before
    assert b"Plain text" not in sealed
    forget_stored_replies(gateway.runtime)
    assert sealed not in stored()


@pytest.mark.one_database
def test_limits_hold_with_a_key(api, sessions, key):
    for bad in ["", "k" * 256]:
        assert "1 to 255" in api.post(sessions, json=START, headers={"Idempotency-Key": bad}).text
    assert api.post(sessions, content=iter([b" " * 2**20] * 2), headers=key).status_code == 413
    broken = key | {"Content-Type": "multipart/form-data; boundary=x"}
    assert api.post(sessions, content=b"nonsense", headers=broken).status_code == 400
