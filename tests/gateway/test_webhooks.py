import json
from datetime import timedelta
from uuid import UUID

import pytest
from standardwebhooks import Webhook as Verifier
from standardwebhooks import WebhookVerificationError

from adsum.gateway.kit.database import now
from adsum.gateway.webhooks import dispatch
from adsum.gateway.webhooks.tables import Webhook
from adsum.gateway.webhooks.tasks import tend_webhooks
from tests.support.api import Course
from tests.support.processes import wait_until
from tests.support.receiver import Receiver, allow_loopback


class Hook:
    def __init__(self, api, receiver):
        self.api, self.receiver, self.course = api, receiver, Course(api, students=2, enrol=False)
        made = api.call("POST", "/webhooks", {"url": receiver.url, "course_id": self.course.id})
        self.id, self.path, self.secret = made["id"], f"/webhooks/{made['id']}", made["secret"]
        self.session = self.course.session()

    def received(self, count):
        """Each one verified by the reference library."""
        requests = self.receiver.requests
        wait_until(lambda: len(requests) >= count)
        return [Verifier(self.secret).verify(each.body, each.headers) for each in requests]

    def log(self, state, count=1):
        def found():
            items = self.api.items(f"{self.path}/deliveries", state=state)
            return len(items) >= count and any(each["attempts"] for each in items) and items

        return wait_until(found)


@pytest.fixture
def hook(api, gateway, monkeypatch):
    allow_loopback(gateway, monkeypatch)
    monkeypatch.setattr(dispatch, "WAITS", (0.01,) * 1000)
    monkeypatch.setattr(dispatch, "_LONGEST_PAUSE", 0.01)
    with Receiver() as receiver:
        made = Hook(api, receiver)
        yield made
        api.call("DELETE", made.path)


def test_events_arrive_signed_in_order_and_as_the_feed_has_them(api, hook):
    Course(api, students=1, enrol=False).session().do("close")
    hook.session.mark(0, "late")
    hook.session.do("close")
    events = hook.received(3)
    assert [each["type"] for each in events] == ["record.changed"] * 2 + ["session.closed"]
    assert events == api.call("GET", "/events", course_id=hook.course.id)["items"]
    assert [each["event"] for each in hook.log("delivered", 3)] == events[::-1]
    assert len(api.items(f"{hook.path}/deliveries", limit=2)) == 3
    request = hook.receiver.requests[0]
    with pytest.raises(WebhookVerificationError):
        Verifier(hook.secret).verify(request.body.replace(b"late", b"here"), request.headers)
    assert "secret" not in api.call("GET", hook.path)


def test_events_arrive_after_the_receiver_has_been_down(hook):
    hook.receiver.stop()
    hook.session.do("close")
    hook.log("pending", 3)
    hook.receiver.start()
    assert len({each["id"] for each in hook.received(3)}) == 3
    attempts = hook.log("delivered", 3)[-1]["attempts"]
    assert "could not be reached" in attempts[0]["problem"]
    assert (attempts[-1]["status"], attempts[-1]["problem"]) == (204, None)


@pytest.mark.one_database
def test_a_refused_message_blocks_no_other_is_given_up_and_can_be_replayed(api, hook, monkeypatch):
    monkeypatch.setattr(dispatch, "WAITS", (0.01,))
    hook.receiver.answer = lambda request: (500 if b'"late"' in request.body else 200, {}, b"")
    hook.session.mark(0, "late")
    hook.session.mark(1, "present")
    (failed,), (delivered,) = hook.log("failed"), hook.log("delivered")
    assert [each["status"] for each in failed["attempts"]] == [500, 500]
    hook.receiver.answer = lambda request: (200, {}, b"")
    assert api.call("POST", f"{hook.path}/replay", {}) == {"queued": 1}
    hook.log("delivered", 2)
    api.call("POST", f"{hook.path}/deliveries/{delivered['id']}/replay")
    hook.received(5)
    ids = [each.headers["webhook-id"] for each in hook.receiver.requests]
    assert (ids.count(failed["event"]["id"]), ids.count(delivered["event"]["id"])) == (3, 2)


def test_gone_disables_it_and_a_replay_makes_up_what_it_missed(api, hook):
    start = now().isoformat()
    hook.receiver.answer = lambda request: (410, {}, b"")
    hook.session.mark(0, "late")
    wait_until(lambda: not api.call("GET", hook.path)["enabled"])
    hook.session.mark(1, "excused")
    api.call("GET", "/events")
    assert "disabled" in api.refusal(409, "POST", f"{hook.path}/replay", {"since": start})
    hook.receiver.answer = lambda request: (200, {}, b"")
    api.call("PATCH", hook.path, {"enabled": True})
    assert api.call("POST", f"{hook.path}/replay", {"since": start}) == {"queued": 2}
    delivered = hook.log("delivered", 2)
    assert [each["event"]["data"]["status"] for each in delivered] == ["excused", "late"]


@pytest.mark.one_database
def test_only_the_chosen_types_are_sent_even_if_a_job_is_lost(api, hook, gateway):
    api.call("PATCH", hook.path, {"types": ["session.closed"]})
    with gateway.runtime.work() as work:
        webhook = work.db.get(Webhook, UUID(hook.id))
        webhook.wake_at, webhook.turn = now() - timedelta(hours=1), 100
    hook.session.do("close")
    api.call("GET", "/events")
    tend_webhooks(gateway.runtime)
    assert [each["event"]["type"] for each in hook.log("delivered")] == ["session.closed"]


def test_both_secrets_sign_for_a_day_after_a_rotation(api, hook, gateway):
    fresh = api.call("POST", f"{hook.path}/secret")["secret"]
    assert api.call("POST", f"{hook.path}/ping") == {"status": 204, "problem": None}
    assert hook.received(1)[0]["type"] == "ping"
    with gateway.runtime.work() as work:
        work.db.get(Webhook, UUID(hook.id)).old_secret_until = now()
    api.call("POST", f"{hook.path}/ping")
    with pytest.raises(WebhookVerificationError):
        hook.received(2)
    hook.secret = fresh
    assert hook.received(2) == [json.loads(each.body) for each in hook.receiver.requests]


@pytest.mark.one_database
def test_by_default_nothing_is_sent_to_loopback(api, hook, gateway, monkeypatch):
    monkeypatch.setattr(gateway.runtime.settings, "outbound_networks", ())
    hook.session.mark(0, "late")
    assert "ADSUM_OUTBOUND_NETWORKS" in hook.log("pending")[0]["attempts"][0]["problem"]
    assert "loopback" in api.call("POST", f"{hook.path}/ping")["problem"]
    assert hook.receiver.connections == 0


@pytest.mark.parametrize("url", ["example.edu", "ftp://example.edu", "https://a:b@example.edu"])
def test_a_bad_address_is_named(api, url):
    assert "url" in api.refusal(422, "POST", "/webhooks", {"url": url, "enabled": False})
