from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from adsum.errors import AdsumError
from adsum.training.papers.evaluation import Experiment, folds, thinned
from adsum.training.papers.faces import Face
from adsum.training.papers.fine_tuning import validation_split
from adsum.training.papers.method import Classifier, Guesses, Samples

sizes = st.lists(st.integers(1, 9), min_size=1, max_size=6)


def names_of(counts):
    return [f"s{person}" for person, count in enumerate(counts) for _ in range(count)]


@given(sizes, st.integers(2, 5), st.integers(0, 9))
def test_folds_are_stratified_and_test_each_picture_once(counts, count, seed):
    names = names_of([5, *counts])
    splits = folds(names, count, seed)
    tested = sorted(index for split in splits for index in split.test)
    assert tested == [index for index, name in enumerate(names) if names.count(name) > 1]
    for train, test in splits:
        assert sorted([*train, *test]) == list(range(len(names)))
        assert {names[index] for index in train} == set(names)
        for name, share in Counter(names[index] for index in test).items():
            assert abs(share - names.count(name) / count) < 1


def test_the_seed_alone_decides_the_folds():
    def tested(seed):
        return folds(names_of([10] * 4), 2, seed)[0].test.tolist()

    assert tested(1) == tested(1) != tested(2)


def test_strangers_are_tested_and_never_learnt():
    names = names_of([4] * 5)
    splits = folds(names, 2, 0, strangers=2)
    assert len({names[index] for split in splits for index in split.train}) == 3
    assert sorted(index for split in splits for index in split.test) == list(range(20))


def test_thinning_leaves_a_few_of_each_person():
    names = names_of([8, 8, 2])
    split = thinned(folds(names, 2, 0)[0], names, 2, 0)
    assert Counter(names[index] for index in split.train) == {"s0": 2, "s1": 2, "s2": 1}


@pytest.mark.parametrize(("counts", "cause"), [([9], "two people"), ([3, 3], "the most is 3")])
def test_too_small_a_set_is_refused(counts, cause):
    with pytest.raises(AdsumError, match=cause):
        folds(names_of(counts), 5, 0)


def test_no_copy_of_a_test_picture_is_learnt():
    class Spy:
        """A picture is one flat grey, which these augmentations leave as it is."""

        view = "head"

        def describe(self, pictures):
            return pictures[:, 0, 0, :1]

        def fit(self, samples, seed):
            def guess(features):
                seen.append((samples.features.ravel().tolist(), features.ravel().tolist()))
                return Guesses(np.zeros(len(features), int))

            return Classifier(guess, 0)

    names, seen = names_of([4, 4]), []
    faces = [Face(None, np.full((8, 8, 3), grey, np.uint8), 0) for grey in range(8)]
    score = Experiment(Spy(), faces, names).score(folds(names, 2, 0), {"zoom": 1, "mean": 2}, 0)
    assert (score.accuracy, score.wrong, len(seen)) == (50, 4, 2)
    for learnt, tested in seen:
        assert Counter(learnt) == dict.fromkeys(set(range(8)) - set(tested), 3)


@given(sizes)
def test_early_stopping_judges_by_pictures_whose_copies_are_not_learnt(counts):
    people = np.repeat(np.arange(len(counts) + 1), [2, *counts])
    zeros = np.zeros(len(people))
    samples = Samples(zeros, people, np.arange(len(people)), zeros).with_copies([zeros, zeros])
    learning, validating = validation_split(samples, np.random.default_rng(0))
    assert validating.any()
    assert samples.is_original[validating].all()
    assert not set(samples.sources[learning]) & set(samples.sources[validating])
    assert set(samples.people[learning]) == set(people)
