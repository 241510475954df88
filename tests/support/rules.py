"""The rules of attendance that any moment of any session must obey, checked through the API."""

from collections import Counter
from datetime import datetime, timedelta

from tests.support.review import review_of


def check_rules(session, grace_minutes=None):
    """Gives the review and the log that were checked. Nobody may be changing the session."""
    review, log = review_of(session), session.api.items(f"{session.path}/changes", limit=1000)
    names = Counter((f["photo_id"], f["student_id"]) for f in review["faces"] if f["student_id"])
    assert set(names.values()) <= {1}, "in one photo a student is one face"
    for student in review["students"]:
        _check_status(review, student, grace_minutes)
        status = "unconfirmed"
        for change in (each for each in log if each["student_id"] == student["student_id"]):
            assert change["previous"] == status, "the log has no gap"
            assert change["source"] != "photo" or (change["photo_id"] and change["model_id"])
            status = change["status"]
        assert status == student["status"], "the log ends at the register"
    return review, log


def _check_status(review, student, grace_minutes):
    if student["source"] == "manual":
        return
    taken = {photo["id"]: photo["taken_at"] for photo in review["photos"]}
    times = [
        taken[face["photo_id"]]
        for face in review["faces"]
        if (face["student_id"], face["decision"]) == (student["student_id"], "matched")
    ]
    closed = review["session"]["state"] == "closed"
    if not times:
        assert student["status"] == ("absent" if closed else "unconfirmed")
        return
    start = datetime.fromisoformat(review["session"]["starts_at"])
    late = grace_minutes is not None and all(
        time and datetime.fromisoformat(time) > start + timedelta(minutes=grace_minutes)
        for time in times
    )
    assert student["status"] == ("late" if late else "present")
