"""What a gateway counts for Prometheus. No label names a person or a course."""

from collections import Counter as Tally
from collections.abc import Iterable

from prometheus_client import Counter, Histogram
from prometheus_client.context_managers import Timer

from adsum.vision.matching import Decision

_SECONDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60)

REQUEST_SECONDS = Histogram(
    "adsum_request_seconds", "Time to answer.", ["method", "route", "status"], buckets=_SECONDS
)
JOB_ATTEMPTS = Counter("adsum_job_attempts", "Attempts at a job.", ["task", "outcome"])
STORE_FAILURES = Counter("adsum_store_failures", "Calls that the photo store failed.")
_STAGE_SECONDS = Histogram(
    "adsum_stage_seconds", "Time in one stage of a photo's path.", ["stage"], buckets=_SECONDS
)
_FACES = Counter("adsum_faces", "Faces in class photos, by the model's decision.", ["decision"])


def stage(name: str) -> Timer:
    """Times a `with` block, or a function that it decorates."""
    return _STAGE_SECONDS.labels(name).time()


def count_faces(decisions: Iterable[Decision]) -> None:
    """Those that are not `matched` are the share that needs a teacher's review."""
    tally = Tally(decisions)
    for decision in Decision:
        _FACES.labels(decision.value).inc(tally[decision])
