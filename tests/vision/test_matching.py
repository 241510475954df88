import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from adsum.inference.packs import DEFAULT, load_pack
from adsum.vision.arrays import unit
from adsum.vision.assignment import probabilities
from adsum.vision.evidence import Gallery, varied
from adsum.vision.matching import Decision, match_faces

CALIBRATION = load_pack(DEFAULT).manifest.calibration
seeds = st.integers(0, 2**32 - 1)


def strangers(rng, count):
    return unit(rng.normal(size=(count, 128))) * CALIBRATION.portrait_length


def seen_again(rng, people, noise=0.6):
    return unit(people + noise * strangers(rng, len(people))) * CALIBRATION.portrait_length


def gallery_of(people):
    return Gallery(people, np.arange(len(people)) + 100)


@given(seeds, st.integers(0, 30), st.integers(0, 12), st.floats(0, 2))
def test_no_student_is_given_to_two_faces(seed, faces, students, noise):
    rng = np.random.default_rng(seed)
    people = strangers(rng, 12)
    photo = seen_again(rng, people[rng.integers(12, size=faces)], noise)
    matches = match_faces(photo, gallery_of(people[:students]), CALIBRATION)
    named = [match.student for match in matches if match.student]
    assert len(matches) == faces
    assert len(named) == len(set(named))
    assert all(0 <= match.score <= 1 for match in matches)


@given(seeds)
def test_the_order_of_faces_and_templates_changes_nothing(seed):
    rng = np.random.default_rng(seed)
    people = strangers(rng, 20)
    photo, gallery = seen_again(rng, people[5:], 1.2), gallery_of(people[:16])
    faces, templates = rng.permutation(15), rng.permutation(16)
    plain = match_faces(photo, gallery, CALIBRATION)
    shuffled = match_faces(photo[faces], Gallery(*(a[templates] for a in gallery)), CALIBRATION)
    assert [plain[face].student for face in faces] == [match.student for match in shuffled]


@pytest.mark.parametrize(
    ("roster", "present", "visitors"), [(3, 1, 1), (60, 48, 4), (500, 400, 25)]
)
def test_clear_faces_are_matched_and_visitors_are_not(roster, present, visitors):
    rng = np.random.default_rng(0)
    people = strangers(rng, roster)
    photo = np.concatenate([seen_again(rng, people[:present]), strangers(rng, visitors)])
    matches = match_faces(photo, gallery_of(people), CALIBRATION)
    marked = [match.decision == Decision.MATCHED for match in matches]
    assert [match.student for match in matches[:present]] == [*range(100, 100 + present)]
    # Among hundreds, chance gives someone an absent double, and that face is only suggested.
    assert sum(marked[:present]) > 0.99 * present
    assert not any(marked[present:])


def test_many_copies_of_one_look_do_not_crowd_out_the_others():
    looks = strangers(np.random.default_rng(0), 4)
    kept = varied([looks[0] * length for length in (0.9, 1, 0.8, 0.7)] + [*looks[1:] * 0.5], 4)
    assert sorted(map(tuple, kept)) == sorted(map(tuple, [looks[0], *looks[1:] * 0.5]))


def test_another_courses_photo_marks_nobody():
    rng = np.random.default_rng(0)
    matches = match_faces(strangers(rng, 200), gallery_of(strangers(rng, 500)), CALIBRATION)
    assert Decision.MATCHED not in {match.decision for match in matches}


def test_one_face_that_fits_twins_is_left_to_the_teacher():
    rng = np.random.default_rng(0)
    people = strangers(rng, 10)
    people[1] = seen_again(rng, people[:1], 0.3)[0]
    (match,) = match_faces(seen_again(rng, people[:1], 0.3), gallery_of(people), CALIBRATION)
    assert match.decision == Decision.SUGGESTED


def test_a_student_shown_twice_by_a_panorama_is_matched_once():
    rng = np.random.default_rng(0)
    people = strangers(rng, 10)
    photo = seen_again(rng, people[:6])
    matches = match_faces(np.concatenate([photo, photo[:1]]), gallery_of(people), CALIBRATION)
    assert sorted(m.student for m in matches if m.decision == Decision.MATCHED) == [
        *range(100, 106)
    ]


@given(seeds)
def test_the_likeliest_pairs_are_those_of_an_exact_count_of_assignments(seed):
    log_ratios = np.random.default_rng(seed).normal(2, 6, (3, 4))
    joint, odds = probabilities(log_ratios)
    exact, total = np.zeros((3, 4)), 0
    for choice in itertools.product([None, 0, 1, 2, 3], repeat=3):
        pairs = [(face, student) for face, student in enumerate(choice) if student is not None]
        if len({student for _, student in pairs}) == len(pairs):
            weight = np.prod([odds[pair] for pair in pairs])
            total += weight
            for pair in pairs:
                exact[pair] += weight
    assert (exact[joint >= CALIBRATION.matched] / total > 0.9).all()
    assert (joint.sum(axis=1) <= 1 + 1e-6).all()


@given(seeds, st.floats(1, 2.5))
def test_a_class_of_one_is_no_surer_of_a_look_alike_than_a_class_of_three(seed, noise):
    rng = np.random.default_rng(seed)
    people = strangers(rng, 3)
    face = seen_again(rng, people[:1], noise)
    alone, among = (match_faces(face, gallery_of(people[:n]), CALIBRATION)[0] for n in (1, 3))
    assert alone.score <= among.score
