"""The rules of attendance: from what is known of one student in one session, to their status."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple
from uuid import UUID


class Status(StrEnum):
    PRESENT = "present"
    LATE = "late"
    EXCUSED = "excused"
    ABSENT = "absent"
    UNCONFIRMED = "unconfirmed"


ATTENDED = (Status.PRESENT, Status.LATE)


class Source(StrEnum):
    """`manual`: marked by hand. `confirmed`: a person named their face. `photo`: the model matched
    it. `leave`: granted in advance. `closing`: unseen when the session closed. `none`: unseen."""

    MANUAL = "manual"
    CONFIRMED = "confirmed"
    PHOTO = "photo"
    LEAVE = "leave"
    CLOSING = "closing"
    NONE = "none"


# Neither a person nor a photo has said anything of this student.
BY_DEFAULT = (Source.LEAVE, Source.CLOSING, Source.NONE)


class Sighting(NamedTuple):
    """A face that is matched to the student."""

    photo_id: UUID
    model_id: str | None
    taken_at: datetime | None
    # When a person named it, if one did.
    confirmed_at: datetime | None


class Mark(NamedTuple):
    status: Status
    at: datetime


class Verdict(NamedTuple):
    status: Status
    source: Source
    sighting: Sighting | None = None


UNSEEN = Verdict(Status.UNCONFIRMED, Source.NONE)


@dataclass(frozen=True)
class Evidence:
    mark: Mark | None
    sightings: Sequence[Sighting]
    on_leave: bool
    # The session is closed, and the student was expected at it.
    closed: bool
    late_after: datetime | None


def verdict(evidence: Evidence) -> Verdict:
    mark = _standing_mark(evidence)
    if mark and mark.status != Status.UNCONFIRMED:
        return Verdict(mark.status, Source.MANUAL)
    if evidence.sightings and not mark:
        return _seen(evidence.sightings, evidence.late_after)
    if evidence.on_leave:
        return Verdict(Status.EXCUSED, Source.LEAVE)
    if evidence.closed:
        return Verdict(Status.ABSENT, Source.CLOSING)
    return Verdict(Status.UNCONFIRMED, Source.MANUAL) if mark else UNSEEN


def _standing_mark(evidence: Evidence) -> Mark | None:
    """A mark outranks the model. It yields only to a person who later finds the student's face."""
    mark = evidence.mark
    if mark is None or mark.status in ATTENDED:
        return mark
    found_since = any(
        seen.confirmed_at and seen.confirmed_at > mark.at for seen in evidence.sightings
    )
    return None if found_since else mark


def _seen(sightings: Sequence[Sighting], late_after: datetime | None) -> Verdict:
    def is_late(seen: Sighting) -> bool:
        return bool(late_after and seen.taken_at and seen.taken_at > late_after)

    best = min(sightings, key=lambda seen: (is_late(seen), not seen.confirmed_at))
    confirmed = any(seen.confirmed_at for seen in sightings)
    return Verdict(
        Status.LATE if is_late(best) else Status.PRESENT,
        Source.CONFIRMED if confirmed else Source.PHOTO,
        best,
    )
