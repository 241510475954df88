"""Finds the session that is being held in front of the camera."""

import logging
import time
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any
from uuid import UUID

from adsum.cli.camera.client import Client, OutageError
from adsum.errors import AdsumError

REFRESH_SECONDS = 30

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Room:
    """Which sessions meet here. An empty list allows any."""

    # Codes or ids.
    courses: Sequence[str] = ()
    # Names or ids. A session of the whole course belongs to every section.
    sections: Sequence[str] = ()
    titles: Sequence[str] = ()
    # This one, whatever its time.
    session: UUID | None = None
    early: timedelta = timedelta()


class Timetable:
    def __init__(self, client: Client, room: Room) -> None:
        self._client, self._room = client, room
        courses = list(client.items("/courses")) if room.courses else []
        self._courses = {_one("course", "code", courses, given) for given in room.courses}
        sections = [s for id_ in self._courses for s in client.items(f"/courses/{id_}/sections")]
        self._sections = {_one("section", "name", sections, given) for given in room.sections}
        self._sessions, self._read_at, self._clashing = self._read(), time.monotonic(), False

    def current(self) -> str | None:
        """Through an outage, it goes by the sessions as they last were."""
        if time.monotonic() - self._read_at > REFRESH_SECONDS:
            try:
                self._sessions = self._read()
            except OutageError as error:
                log.warning("%s", error)
            self._read_at = time.monotonic()
        now, early = datetime.now(UTC), self._room.early
        # A class that is under way keeps the room until its end.
        held = self._held(now, timedelta()) or self._held(now, early)
        if len(held) > 1 and not self._clashing:
            log.warning(
                "%d sessions are on at once, and none is fed. Say which meets in this room with "
                "--section, --title or --session.",
                len(held),
            )
        self._clashing = len(held) > 1
        return held[0] if len(held) == 1 else None

    def _held(self, now: datetime, early: timedelta) -> list[str]:
        return [
            session["id"]
            for session in self._sessions
            if session["state"] == "open" and (self._room.session or _is_on(session, now, early))
        ]

    def _read(self) -> list[Any]:
        if self._room.session:
            return [self._client.call("GET", f"/sessions/{self._room.session}")]
        # Two days either way cover every time zone.
        today, reach = datetime.now(UTC).date(), timedelta(2)
        days = {"first_day": str(today - reach), "last_day": str(today + reach)}
        return [
            session
            for course in self._courses
            for session in self._client.items(f"/courses/{course}/sessions", **days)
            if not self._sections or session["section_id"] in (None, *self._sections)
            if not self._room.titles or session["title"] in self._room.titles
        ]


def _is_on(session: Any, now: datetime, early: timedelta) -> bool:
    start = datetime.fromisoformat(session["starts_at"])
    return start - early <= now < start + timedelta(minutes=session["minutes"])


def _one(kind: str, label: str, rows: Sequence[Any], given: str) -> str:
    ids = [row["id"] for row in rows if given.casefold() in (row["id"], row[label].casefold())]
    if not ids:
        raise AdsumError(f"This key can see no {kind} with the {label} or id {given!r}.")
    if len(ids) > 1:
        raise AdsumError(f"{given!r} is the {label} of several: give one of {', '.join(ids)}.")
    return str(ids[0])
