from hypothesis import given
from hypothesis import strategies as st

from adsum.vision.matching import NOBODY, Decision, Match
from adsum.vision.retakes import Earlier, given_earlier
from tests.vision.test_matching import CALIBRATION


def photo(scores):
    return [
        Match(
            student, Decision.MATCHED if score >= CALIBRATION.matched else Decision.SUGGESTED, score
        )
        for student, score in scores.items()
    ] + [NOBODY]


photos = st.dictionaries(st.integers(1, 8), st.floats(0.9, 1)).map(photo)


@given(st.lists(photos, max_size=6), photos)
def test_earlier_photos_only_ever_turn_a_new_mark_into_a_suggestion(before, matches):
    earlier = Earlier(match[:2] for each in before for match in each)
    for alone, after in zip(matches, given_earlier(matches, earlier, CALIBRATION), strict=True):
        if after != alone:
            assert after == alone._replace(decision=Decision.SUGGESTED)
            assert not earlier[alone.student, Decision.MATCHED]
            assert alone.score < 1


def test_the_third_photo_of_the_same_people_needs_nine_times_the_odds():
    doubt = 1 - CALIBRATION.matched
    earlier = Earlier(
        {(1, Decision.MATCHED): 2, (2, Decision.SUGGESTED): 2, (3, Decision.SUGGESTED): 2}
    )
    third = photo({1: 1 - doubt / 2, 2: 1 - doubt / 10, 3: 1 - doubt / 8})
    decisions = [match.decision for match in given_earlier(third, earlier, CALIBRATION)]
    assert decisions == ["matched", "matched", "suggested", "unknown"]
