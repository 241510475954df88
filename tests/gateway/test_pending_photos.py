"""Photos and corrections while the inference service is down."""

from uuid import UUID

import pytest

from adsum.gateway.kit.problems import UnavailableError
from adsum.gateway.photos import analysis, pending
from adsum.gateway.photos.tables import Photo
from adsum.gateway.photos.tasks import catch_up_on_photos
from tests.support.faces import class_photo, class_pixels, encoded
from tests.support.processes import wait_until
from tests.support.review import age, inference_down, review_of
from tests.support.videos import video_of

P, L, A, U = "present", "late", "absent", "unconfirmed"


@pytest.fixture
def no_jobs(gateway, monkeypatch):
    monkeypatch.setattr(gateway.runtime.jobs, "enqueue", lambda *arguments, **options: None)


@pytest.fixture
def waiting(course, gateway, no_jobs):
    session = course.session()
    with inference_down(gateway):
        return session, UUID(session.photograph(0)["id"])


def test_a_photo_is_acknowledged_and_the_queue_finishes_it(course, gateway):
    session, photo = course.session(), class_photo(0, 1)
    with inference_down(gateway):
        first, again = (
            course.api.send_file("POST", f"{session.path}/photos", file=photo) for _ in "12"
        )
        assert (first.status_code, again.status_code) == (202, 202)
        assert (first.json()["state"], first.json()["faces"]) == ("pending", [])
        assert first.json() == again.json()
        assert course.api.get(f"/photos/{first.json()['id']}/image").is_success
        session.mark(1, L)
        session.do("close")
        assert (review_of(session)["pending_photos"], session.statuses()) == (1, [A, L, A, A])
    wait_until(lambda: review_of(session)["pending_photos"] == 0)
    assert session.statuses() == [P, L, A, A]
    assert course.api.send_file("POST", f"{session.path}/photos", file=photo).status_code == 200


def test_a_damaged_file_is_refused_at_once(course, gateway):
    photo = bytearray(encoded(class_pixels(0), "PNG"))
    photo[300:600] = bytes(300)
    session = course.session()
    with inference_down(gateway):
        assert "damaged" in course.api.refusal(
            422, "POST", f"{session.path}/photos", file=bytes(photo)
        )
    assert review_of(session)["photos"] == []


def test_a_file_that_is_damaged_in_the_store_fails_and_can_be_sent_again(gateway, waiting):
    session, photo_id = waiting
    store = gateway.runtime.store
    store.write(photo_id, store.read(photo_id)[:-100])
    pending.finish(gateway.runtime, photo_id)
    (photo,) = review_of(session)["photos"]
    assert (photo["state"], "damaged" in photo["problem"]) == ("failed", True)
    session.photograph(0)
    assert [photo["state"] for photo in review_of(session)["photos"]] == ["done"]
    assert session.statuses()[0] == P


@pytest.mark.parametrize(
    ("error", "state"), [(MemoryError(), "failed"), (UnavailableError(""), "pending")]
)
def test_only_an_outage_keeps_a_photo_pending(gateway, waiting, monkeypatch, error, state):
    def scan(*arguments):
        raise error

    session, photo_id = waiting
    monkeypatch.setattr(analysis, "scan_photo", scan)
    age(gateway, Photo.created_at, 1, Photo.id == photo_id)
    for _ in range(pending.MAX_ATTEMPTS + 1):
        catch_up_on_photos(gateway.runtime)
    assert review_of(session)["photos"][0]["state"] == state
    session.api.call("DELETE", f"/photos/{photo_id}")


def test_a_photo_whose_job_was_lost_is_still_finished(gateway, waiting):
    session, photo_id = waiting
    age(gateway, Photo.created_at, 1, Photo.id == photo_id)
    catch_up_on_photos(gateway.runtime)
    pending.finish(gateway.runtime, photo_id)
    assert (len(review_of(session)["faces"]), session.statuses()[0]) == (1, P)


def test_corrections_need_no_inference_and_are_learnt_later(course, gateway):
    session = course.session()
    kept, taken_back, withdrawn = session.photograph(7, 8, 9)["faces"]
    with inference_down(gateway):
        for person, face in enumerate((kept, taken_back, withdrawn)):
            session.name(face, person)
        session.name(taken_back, None)
        for granted in (False, True):
            course.api.call("PUT", f"/students/{course.ids[2]}/consent", {"granted": granted})
        assert session.statuses() == [P, U, P, U]
    catch_up_on_photos(gateway.runtime)
    learnt = [course.api.items(f"/students/{each}/photos") for each in course.ids[:3]]
    assert [[t["face_id"] for t in each] for each in learnt] == [[None, kept["id"]], [None], []]


def test_a_student_who_withdraws_during_a_scan_is_not_matched(course, monkeypatch):
    match = analysis.match_faces

    def withdraw_and_match(*arguments):
        course.api.call("PUT", f"/students/{course.ids[0]}/consent", {"granted": False})
        return match(*arguments)

    monkeypatch.setattr(analysis, "match_faces", withdraw_and_match)
    faces = course.session().photograph(0, 1)["faces"]
    assert [face["student_id"] for face in faces] == [None, course.ids[1]]


def test_a_video_that_is_not_yet_read_is_warned_of_too(course, no_jobs):
    session = course.session()
    video = course.api.call(
        "POST", f"{session.path}/videos", file=video_of([class_pixels(0)[:240, :320]] * 3)
    )
    assert review_of(session)["pending_photos"] == 1
    course.api.call("DELETE", f"/videos/{video['id']}")
    assert review_of(session)["pending_photos"] == 0
