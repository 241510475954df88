import logging
from contextlib import closing
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest

from adsum.cli.camera import chooser
from adsum.cli.camera.chooser import Choice, Chooser, Faces
from adsum.cli.camera.client import Client, OutageError, RefusedError
from adsum.cli.camera.sender import Sender
from adsum.cli.camera.sources import Live, Shot, live_source
from adsum.cli.camera.timetable import Room, Timetable
from adsum.cli.camera.watch import run_camera
from adsum.errors import AdsumError
from tests.support import accounts
from tests.support.api import ADMIN_KEY, Course
from tests.support.processes import free_port, started, wait_until
from tests.support.rtsp import network_camera
from tests.support.videos import row_of, video_of

pytestmark = pytest.mark.one_database


def minutes_ago(minutes):
    return (datetime.now(UTC) - timedelta(minutes=minutes)).isoformat()


def test_feeds_the_session_from_a_stream_and_reconnects(api, gateway, course, tmp_path):
    earlier, session = course.session(minutes_ago(90)), course.session(minutes_ago(1))
    key = accounts.key(api, ["read", "attend"], [course]).headers["Authorization"].split()[1]
    with network_camera() as camera, (tmp_path / "log").open("w") as log:
        camera.show(row_of(0, 1))
        settings = {"ADSUM_API_KEY": key, "ADSUM_URL": gateway.url, "ADSUM_CAMERA": camera.url}
        with started("camera", "--course", "bio101", output=log, **settings) as process:
            wait_until(lambda: session.statuses()[:2] == ["present", "present"])
            camera.show(row_of(0, 1, 2))
            camera.hang_up()
            wait_until(lambda: session.statuses()[2] == "present")
    photos = api.items(f"{session.path}/photos")
    assert (process.returncode, camera.viewers, len(photos)) == (0, 2, 2)
    assert all(photo["taken_at"] for photo in photos)
    assert earlier.statuses() == ["unconfirmed"] * 4
    assert "a-secret" not in (tmp_path / "log").read_text()


def test_feeds_a_named_session_from_a_file(api, gateway, course, tmp_path):
    session, path = course.session(), tmp_path / "room.mp4"
    path.write_bytes(video_of([row_of(1, 3)] * 12, rate=2))
    run_camera(str(path), gateway.url, ADMIN_KEY, Room(session=session.id))
    assert session.statuses() == ["unconfirmed", "present"] * 2
    assert len(api.items(f"{session.path}/photos")) == 1
    with pytest.raises(AdsumError, match="Name one with --session"):
        run_camera(str(path), gateway.url, ADMIN_KEY, Room([course.id]))
    with pytest.raises(RefusedError):
        run_camera(str(path), gateway.url, "another-key", Room([course.id]))


def test_a_camera_that_is_off_is_tried_again_and_its_password_kept_quiet(caplog):
    connect = live_source(f"rtsp://user:a-secret@127.0.0.1:{free_port()}/room")
    with closing(Live(connect)), caplog.at_level(logging.WARNING):
        wait_until(lambda: caplog.text.count("Connection refused") >= 2)
    assert "a-secret" not in caplog.text


def test_the_timetable_never_guesses_between_sessions(api, gateway):
    course = Course(api, 0)
    first, second = (api.call("POST", f"{course.path}/sections", {"name": n}) for n in "AB")
    ours = course.session(minutes_ago(5), section_id=first["id"])
    course.session(minutes_ago(5), section_id=second["id"], title="Lab")
    soon = course.session(minutes_ago(-5))

    def current(**room):
        with closing(Client(gateway.url, ADMIN_KEY)) as client:
            return Timetable(client, Room([course.id], **room)).current()

    assert current() is None
    assert current(titles=["Lab"]) not in (None, ours.id)
    assert current(sections=["a"]) == current(sections=["A"], early=timedelta(minutes=9)) == ours.id
    ours.do("close")
    assert current(sections=["A"]) is None
    assert current(sections=["A"], early=timedelta(minutes=9)) == soon.id
    with pytest.raises(AdsumError, match="no section"):
        current(sections=["C"])


def test_a_photo_is_held_through_an_outage():
    class Unsteady:
        calls = 0

        def send_photo(self, *_):
            self.calls += 1
            if self.calls == 1:
                raise OutageError("down")
            return np.empty((0, 4))

    shot = Shot(0, np.zeros((8, 8, 3), np.uint8), None)
    with closing(Sender(Unsteady())) as sender:
        sender.send("session", Choice(shot, Faces(np.empty((0, 4)), [])))
        wait_until(lambda: sender.sent)
    assert (sender.sent, sender.lost) == (1, 0)


def sent_in_an_hour(present, is_student):
    """The time of each photo, and who can be seen in it. Person n sits 30 n pixels along."""
    faces, watcher, sent = np.eye(400, dtype=np.float32), Chooser(), []
    for second in range(0, 3600, 2):
        here = present(second)
        boxes = np.float32([[30 * person, 0, 24, 24] for person in here]).reshape(-1, 4)
        shot = Shot(second, np.zeros((1, 12000, 3), np.uint8), None)
        for choice in watcher.see(shot, boxes, faces[here]):
            lefts = choice.faces.boxes[:, 0].astype(int)
            shown = choice.shot.pixels[0, lefts, 0] == 0
            sent.append((second, (lefts[shown] // 30).tolist()))
            choice.faces.note_matches(choice.faces.boxes[shown & is_student(lefts // 30)])
    return sent


def test_a_seated_class_costs_few_photos_and_a_stranger_gets_three_tries():
    sent = sent_in_an_hour(lambda at: [0, 1, 2] + [3] * (at >= 1200), lambda who: who != 2)
    assert [shown for _, shown in sent] == [[0, 1, 2]] * 3 + [[0, 1, 3]]
    assert sent[-1][0] - 1200 <= 2 * chooser.WINDOW_SECONDS


def test_a_busy_corridor_cannot_flood_the_session():
    sent = sent_in_an_hour(lambda at: [at // 10], lambda who: who < 0)
    assert chooser.FIRST_PHOTOS < len(sent) <= chooser.FIRST_PHOTOS + 30
