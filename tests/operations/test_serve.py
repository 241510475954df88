"""`adsum serve` as a process."""

import json
import re
import socket

import psutil

from tests.support.api import Api, Course
from tests.support.faces import class_photo
from tests.support.installations import Installation
from tests.support.processes import wait_until
from tests.support.uploads import HalfUpload

# London's clocks go forward between the two.
MORNINGS = ["2027-03-22T09:00:00+00:00", "2027-03-29T09:00:00+01:00"]


def is_closed(url):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", int(url.rpartition(":")[2]))) != 0


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def times(course):
    sessions = course.api.items(f"{course.path}/sessions")
    return [each["starts_at"].replace("Z", "+00:00") for each in sessions]


def test_first_start_drain_and_restart_in_another_time_zone(tmp_path):
    own = Installation(tmp_path / "data", admin_key=None, log_format="json", device="cpu")
    with own.process("serve", TZ="Asia/Tokyo") as first:
        key = re.search(r"only this once: (\S+)", first.log.read_text())[1]
        assert f"{first.url}/#/sign-in" in first.log.read_text()
        Api(first.url).refusal(401, "GET", "/courses")
        api = Api(first.url, key)
        course = Course(api, 2)
        session = course.session("2027-03-22T09:00")
        course.session("2027-03-29T09:00")
        assert times(course) == MORNINGS
        refused = api.get(f"/students/{course.ids[0]}/photos/{course.ids[1]}?q=example.edu")

        (child,) = psutil.Process(first.pid).children()
        upload = HalfUpload(api, f"{session.path}/photos", class_photo(0))
        api.call("GET", session.path)
        first.terminate()
        wait_until(lambda: is_closed(first.url))
        assert upload.finish().status_code == 201
        assert first.wait(60) == 0
        assert has_ended(child)

    log = first.log.read_text()
    events = [json.loads(line) for line in log.splitlines() if line.startswith("{")]
    (event,) = [
        each for each in events if each.get("request_id") == refused.headers["x-request-id"]
    ]
    assert event["status"] == refused.status_code
    assert event["route"].startswith("/v1/students/{student_id}/photos/")
    assert not [each for each in events if each["level"] != "INFO"]
    assert not any(text in log for text in (*course.ids, "example.edu"))

    with own.process("serve", TZ="America/Los_Angeles") as second:
        course.api = session.api = Api(second.url, key)
        assert key not in second.log.read_text()
        assert "Admin key" not in second.log.read_text()
        assert times(course) == MORNINGS
        assert session.statuses() == ["present", "unconfirmed"]
        (child,) = psutil.Process(second.pid).children()
        second.kill()
        wait_until(lambda: has_ended(child))
