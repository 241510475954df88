from dataclasses import replace
from uuid import UUID

import numpy as np
import pytest
from sqlalchemy import select

from adsum.gateway.kit.problems import UnavailableError
from adsum.gateway.videos import job, parts, tasks
from adsum.gateway.videos.tables import VideoPart
from tests.support.api import Course
from tests.support.faces import people
from tests.support.processes import wait_until
from tests.support.videos import close_up, pan_across, row_of, video_of


def send(session, data):
    return session.api.call("POST", f"{session.path}/videos", file=data)


def finished(api, video):
    def ended():
        now = api.call("GET", f"/videos/{video['id']}")
        return now if now["state"] in ("done", "failed") else None

    return wait_until(ended)


def faces_of(api, video):
    photos = [api.call("GET", f"/photos/{each}") for each in video["photo_ids"]]
    return [face for photo in photos for face in photo["faces"]]


def part_ids(gateway, video):
    with gateway.runtime.work() as work:
        return work.db.scalars(select(VideoPart.id).filter_by(video_id=UUID(video["id"]))).all()


@pytest.fixture(scope="module")
def still():
    return video_of([row_of(0, 1)] * 6)


class TestPan:
    def test_marks_those_seen_and_shows_each_person_once(self, api, course):
        session, frames = course.session(), pan_across(0, 9, 1, 2, frames=16)
        video = finished(api, send(session, video_of(frames + frames[::-1], rotation=-90)))
        assert (video["state"], video["progress"]) == ("done", 1)
        assert session.statuses() == ["present"] * 3 + ["unconfirmed"]
        matched = [f["student_id"] for f in faces_of(api, video) if f["decision"] == "matched"]
        assert sorted(matched) == course.ids[:3]
        assert len(faces_of(api, video)) == 4
        assert 2 <= len(video["photo_ids"]) <= 4
        assert api.items(f"{session.path}/videos") == [video]

    def test_its_frames_are_reviewed_as_photos_are(self, api, course, still):
        session = course.session()
        video = finished(api, send(session, still))
        assert api.get(f"/photos/{video['photo_ids'][0]}/image").is_success
        session.name(min(faces_of(api, video), key=lambda face: face["box"][0]), 3)
        assert session.statuses() == ["unconfirmed", "present", "unconfirmed", "present"]

    def test_counts_once_and_can_be_taken_back(self, api, course, still):
        session = course.session()
        video = finished(api, send(session, still))
        again = api.send_file("POST", f"{session.path}/videos", file=still)
        assert (again.status_code, again.json()) == (200, video)
        api.call("DELETE", f"/videos/{video['id']}")
        assert session.statuses() == ["unconfirmed"] * 4
        assert api.items(f"{session.path}/photos") == []

    def test_late_goes_by_when_it_was_filmed(self, api):
        session = Course(api, 1, grace_minutes=10).session("2027-01-11T09:00")
        tags = {"com.apple.quicktime.creationdate": "2027-01-11T10:20:00+0100"}
        finished(api, send(session, video_of([row_of(0)] * 6, form="mov", tags=tags)))
        assert session.statuses() == ["late"]

    def test_the_file_is_kept_only_while_it_waits(self, api, gateway, course, still, monkeypatch):
        monkeypatch.setattr(parts, "PART_BYTES", 4096)
        session = course.session()
        with tasks._turn:
            video, dropped = send(session, still), send(course.session(), still)
            ids = [*part_ids(gateway, video), *part_ids(gateway, dropped)]
            assert (video["state"], len(ids) > 4) == ("queued", True)
            api.call("DELETE", f"/videos/{dropped['id']}")
            job.read(gateway.runtime, UUID(video["id"]))
        assert session.statuses()[:2] == ["present", "present"]
        assert not gateway.runtime.store.listing().keys() & set(ids)

    def test_waits_for_inference_and_gives_up_on_crashes(self, api, gateway, course, still):
        class Down:
            def __init__(self, error):
                self.error = error

            def model(self, **_):
                raise self.error

        def state_after(video, error):
            for _ in range(job.MAX_TRIES):
                with pytest.raises(type(error)):
                    job.read(replace(gateway.runtime, networks=Down(error)), UUID(video["id"]))
            job.read(gateway.runtime, UUID(video["id"]))
            return finished(api, video)["state"]

        with tasks._turn:
            assert state_after(send(course.session(), still), UnavailableError("down")) == "done"
            assert state_after(send(course.session(), still), MemoryError()) == "failed"

    def test_an_empty_room_fails_with_its_cause_and_may_be_sent_again(self, api, course):
        session, data = course.session(), video_of([np.full((64, 64, 3), 90, np.uint8)] * 4)
        video = finished(api, send(session, data))
        assert video["state"] == "failed"
        assert "No face" in video["problem"]
        assert finished(api, send(session, data))["id"] != video["id"]

    def test_what_cannot_be_used_is_refused_at_once(self, api, course, still):
        session = course.session()
        path, tiny = f"{session.path}/videos", np.zeros((16, 16, 3), np.uint8)
        assert "not an MP4" in api.refusal(422, "POST", path, file=still[: len(still) // 2])
        assert "120 seconds" in api.refusal(413, "POST", path, file=video_of([tiny] * 130, rate=1))
        session.do("cancel")
        assert "cancelled" in api.refusal(409, "POST", path, file=still)
        assert api.items(path) == []


class TestEnrolment:
    @pytest.fixture
    def student(self, api):
        course = Course(api, 1, enrol=False)
        api.call("PUT", f"/students/{course.ids[0]}/consent", {"granted": True})
        return course, f"/students/{course.ids[0]}"

    @pytest.mark.parametrize(("codec", "rotation"), [("libx264", -90), ("libx265", 90)])
    def test_keeps_a_few_faces_that_match_at_once(self, api, student, codec, rotation):
        (course, path), pictures = student, people()[0]
        frames = [close_up(picture, blur) for picture in pictures[:4] for blur in (0, 0, 4)]
        data = video_of(frames, codec, "mov", rotation=rotation)
        kept = api.call("POST", f"{path}/videos", file=data)["items"]
        assert 2 <= len(kept) <= 5
        assert api.call("POST", f"{path}/videos", file=data)["items"] == kept
        assert len(api.items(f"{path}/photos")) == len(kept)
        assert course.session().photograph(0)["faces"][0]["student_id"] == course.ids[0]

    def test_needs_consent(self, api):
        course = Course(api, 1, enrol=False)
        data = video_of([close_up(people()[0][0])] * 3)
        api.refusal(409, "POST", f"/students/{course.ids[0]}/videos", file=data)

    def test_needs_one_person(self, api, student):
        path = student[1]
        in_turn = video_of([close_up(people()[person][0]) for person in (0, 0, 0, 7, 7)])
        assert "two or more people" in api.refusal(422, "POST", f"{path}/videos", file=in_turn)
        together = video_of([np.hstack([close_up(people()[n][0]) for n in (0, 1)])] * 3)
        assert "two or more faces" in api.refusal(422, "POST", f"{path}/videos", file=together)
        assert api.items(f"{path}/photos") == []
