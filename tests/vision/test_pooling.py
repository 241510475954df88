import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from adsum.vision import pooling
from adsum.vision.arrays import unit
from adsum.vision.calibration import Calibration
from adsum.vision.matching import NOBODY, Decision, Match
from adsum.vision.pooling import Seen, pool, vote
from adsum.vision.takes import choose_takes
from adsum.vision.tracking import Look, Tracker, key_frames
from tests.support.faces import people

CALIBRATION = Calibration(portrait_length=1, weights={}, matched=0.99)
FACES = np.eye(8, dtype=np.float32)


def said(student, score):
    return Match(student, Decision.MATCHED if score >= 0.99 else Decision.SUGGESTED, score)


def voted(*matches):
    """The clearest look comes first."""
    own = {Look(frame, 0, 1 - frame / 100): match for frame, match in enumerate(matches)}
    return vote(list(own), own, CALIBRATION)


def boxes(*lefts):
    return np.float32([[left, 0, 50, 50] for left in lefts])


class TestVote:
    def test_most_of_the_clearest_looks_decide(self):
        assert voted(said(1, 1), NOBODY, said(1, 0.995), said(1, 1), NOBODY) == said(1, 0.995)

    def test_many_doubtful_looks_make_no_certainty(self):
        assert voted(*[said(1, 0.98)] * 100) == said(1, 0.98)

    @pytest.mark.parametrize("others", [[], [NOBODY] * 30])
    def test_one_lucky_frame_is_only_a_suggestion(self, others):
        assert voted(said(1, 1), *others).decision == Decision.SUGGESTED

    def test_a_track_that_two_students_share_marks_neither(self):
        assert voted(*[said(1, 1)] * 9, said(2, 1)).decision == Decision.SUGGESTED

    @given(st.lists(st.just(NOBODY) | st.builds(said, st.integers(1, 2), st.sampled_from(
        [0.4, 0.9, 0.99, 1])), min_size=1, max_size=12))  # fmt: skip
    def test_is_never_surer_than_the_frames(self, matches):
        verdict = voted(*matches)
        theirs = [match for match in matches if match.student == verdict.student]
        assert verdict == NOBODY or verdict.score <= max(match.score for match in theirs)
        if verdict.decision == Decision.MATCHED:
            assert sum(match.decision == Decision.MATCHED for match in theirs) >= 2


class TestTracker:
    def test_follows_a_pan_that_moves_each_face_into_its_neighbours_place(self):
        tracker = Tracker(2)
        assert tracker.follow(0, boxes(0, 200, 400), FACES[:3]) == [0, 1, 2]
        assert tracker.follow(0.3, boxes(0, 200, 400), FACES[1:4]) == [1, 2, 3]

    def test_a_lookalike_elsewhere_is_someone_else(self):
        tracker = Tracker(2)
        tracker.follow(0, boxes(0, 200, 400, 600), FACES[:4])
        assert tracker.follow(0.3, boxes(0, 200, 400, 1500), FACES[:4]) == [0, 1, 2, 4]

    def test_waits_for_a_hidden_face_but_not_for_ever(self):
        tracker = Tracker(2)
        tracker.follow(0, boxes(0), FACES[:1])
        assert tracker.follow(1, boxes(), np.empty((0, 0))) == []
        assert [tracker.follow(at, boxes(0), FACES[:1]) for at in (2, 5)] == [[0], [1]]


@given(st.lists(st.sets(st.integers(0, 6), min_size=1), max_size=8))
def test_key_frames_show_every_track_in_a_frame_of_its_own(seen_in):
    choices = {n: [Look(frame, n, 1) for frame in frames] for n, frames in enumerate(seen_in)}
    chosen = key_frames(choices, 7)
    assert all(chosen[track] in looks for track, looks in choices.items())
    if seen_in and set.intersection(*seen_in):
        assert len({look.frame for look in chosen.values()}) == 1


def test_two_people_who_both_pass_for_a_student_mark_nobody(monkeypatch):
    def match_faces(faces, *_):
        return [said(1, 1)] if len(faces) == 1 else [NOBODY] * len(faces)

    monkeypatch.setattr(pooling, "match_faces", match_faces)
    shown = [[0]] * 5 + [[0, 1]] + [[1]] * 5
    frames = [Seen(at / 4, boxes(0, 200)[who], FACES[who]) for at, who in enumerate(shown)]
    decisions = sorted(match.decision for match in pool(frames, None, CALIBRATION).values())
    assert decisions == [Decision.SUGGESTED, Decision.UNKNOWN]


def test_a_video_without_faces_has_no_matches():
    assert pool([], None, CALIBRATION) == {}


def test_takes_are_sharp_differ_in_pose_and_leave_out_a_passer_by():
    sharp = people()[0][0]
    crops = [sharp] * 4 + [cv2.GaussianBlur(sharp, (0, 0), 3), sharp]
    poses = np.float32([[0.2, 0], [0, 0], [0.01, 0], [-0.25, 0], [0, 0.3], [0, -0.3]])
    embeddings = unit(FACES[[0, 0, 0, 0, 0, 1]])
    assert choose_takes(crops, embeddings, poses) == [1, 3, 0]
