from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from adsum.errors import AdsumError
from adsum.training.papers.orthogonal import L9, best_levels, range_analysis, runs
from adsum.training.papers.policy import (
    AUGMENTATIONS,
    FILTERS,
    GEOMETRY,
    PAPERS_BEST,
    augmented,
    load_policy,
    write_levels,
)
from adsum.training.papers.search import search
from tests.support.faces import people

# The paper's nine accuracies, and then for each factor its K1 to K3, k1 to k3 and R.
TABLE_2 = (
    [83.3, 79.6, 81.5, 83.3, 83.3, 83.3, 83.3, 85.2, 81.5],
    {
        "zoom": ([244.4, 249.9, 250], [81.47, 83.30, 83.33], 1.86),
        "translation": ([249.9, 248.1, 246.3], [83.30, 82.70, 82.10], 1.20),
        "rotation": ([251.8, 244.4, 248.1], [83.93, 81.47, 82.70], 2.46),
        "brightness": ([248.1, 246.2, 250.0], [82.70, 82.07, 83.33], 1.26),
    },
)
TABLE_3 = (
    [81.5, 77.8, 79.6, 79.6, 85.2, 77.8, 79.6, 81.5, 79.6],
    {
        "mean": ([238.9, 242.6, 240.7], [79.63, 80.87, 80.23], 1.24),
        "median": ([240.7, 244.5, 237], [80.23, 81.50, 79.00], 2.50),
        "gaussian": ([240.8, 237, 244.4], [80.27, 79.00, 81.47], 2.47),
        "bilateral": ([246.3, 235.2, 240.7], [82.10, 78.40, 80.23], 3.70),
    },
)


@pytest.mark.parametrize(
    ("factors", "table", "best", "order"),
    [
        (GEOMETRY, TABLE_2, [3, 1, 1, 3], "rotation zoom brightness translation"),
        (FILTERS, TABLE_3, [2, 2, 3, 1], "bilateral median gaussian mean"),
    ],
)
def test_range_analysis_reproduces_the_papers_tables(factors, table, best, order):
    effects = range_analysis(factors, table[0])
    for effect in effects:
        sums, means, spread = table[1][effect.factor]
        assert (effect.sums, effect.means) == (sums, means)
        # The paper subtracts means that it has already rounded.
        assert effect.range == pytest.approx(spread, abs=0.011)
    assert list(best_levels(effects).values()) == best
    assert [e.factor for e in sorted(effects, key=lambda e: -e.range)] == order.split()


def test_any_two_factors_meet_at_every_pair_of_levels():
    for first, second in combinations(L9.T.tolist(), 2):
        assert len(set(zip(first, second, strict=True))) == 9


@given(st.lists(st.permutations([0.0, 1.0, 3.0]), min_size=8, max_size=8))
def test_nine_runs_find_the_best_of_81_when_effects_add_up(gains):
    gain = dict(zip(AUGMENTATIONS, gains, strict=True))
    result = search(lambda levels: 50 + sum(gain[name][at - 1] for name, at in levels.items()))
    assert [group.best.accuracy for group in result.groups] == [62, 62]
    assert result.unaugmented == 50


def test_the_search_on_the_papers_figures_picks_the_papers_policy():
    known = [*zip(runs(GEOMETRY), TABLE_2[0], strict=True), (PAPERS_BEST, 86.3)]
    result = search(lambda levels: next((a for run, a in known if run == levels), 79.6))
    assert result.winner.levels == PAPERS_BEST


@pytest.mark.parametrize("name", AUGMENTATIONS)
def test_each_level_changes_a_picture_more_than_the_last(name):
    picture = people()[0][0]
    changes = [abs(augmented(picture, name, at) - picture.astype(int)).mean() for at in (1, 2, 3)]
    assert 0 < changes[0] < changes[1] < changes[2]


def test_a_policy_draws_the_picture_or_one_of_its_copies(tmp_path):
    write_levels(tmp_path / "policy.json", PAPERS_BEST)
    policy, picture = load_policy(tmp_path / "policy.json"), people()[0][0]
    rng = np.random.default_rng(0)
    copies = [picture, *(augmented(picture, *choice) for choice in PAPERS_BEST.items())]
    assert {policy(picture, rng).tobytes() for _ in range(60)} == {c.tobytes() for c in copies}


@pytest.mark.parametrize("text", ["", "[]", '{"levels": {"zoom": 4}}', '{"levels": {"fog": 1}}'])
def test_another_file_is_not_taken_for_a_policy(tmp_path, text):
    (tmp_path / "policy.json").write_text(text)
    with pytest.raises(AdsumError, match="is not a policy"):
        load_policy(tmp_path / "policy.json")
