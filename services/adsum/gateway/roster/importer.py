"""Applies a roster to a course. Everything is decided before anything is written."""

from collections import defaultdict
from datetime import date
from typing import Any, NamedTuple
from uuid import UUID, uuid4

from sqlalchemy import select, update

from adsum.gateway.courses.tables import Course, Section
from adsum.gateway.kit.bulk import insert_many
from adsum.gateway.kit.database import in_batches, insert_new, now
from adsum.gateway.kit.problems import InvalidError
from adsum.gateway.kit.work import Work
from adsum.gateway.leave.service import apply_leave
from adsum.gateway.roster.directory import Directory
from adsum.gateway.roster.expected import await_first_roster
from adsum.gateway.roster.people import People, Person
from adsum.gateway.roster.rows import Roster
from adsum.gateway.roster.schemas import ImportReply
from adsum.gateway.roster.tables import Membership
from adsum.gateway.sessions.tables import ClassSession


class Held(NamedTuple):
    id: UUID
    section: str | None
    added_on: date | None
    dropped_on: date | None


class Place(NamedTuple):
    person: Person
    section: str | None
    added_on: date | None
    dropped_on: date | None


def import_roster(
    work: Work, course: Course, roster: Roster, *, replace: bool = False, dry_run: bool = False
) -> ImportReply:
    """Adds and updates. Only with `replace` do those who are not listed leave the course."""
    if replace and roster.partial:
        raise InvalidError("This file lists only changes, so it cannot replace the roster.")
    if not dry_run:
        work.lock(course)
    directory = Directory(work, course, roster)
    people = People(work, directory, roster)
    plan = _Plan(work, course)
    for person in people.all:
        if not plan.place(person):
            people.note(person.line, f"{person.student_id!r} has a drop date, and stays dropped.")
    if replace:
        for student in directory.members.values():
            if student.student_id not in roster.unread:
                plan.remove_if_unlisted(student.pk, student.student_id)
    if not dry_run:
        people.save()
        await_first_roster(work, course)
        plan.save()
        apply_leave(work, ClassSession.course_id == course.id)
    return ImportReply(
        dry_run=dry_run,
        added=plan.added,
        changed=plan.changed,
        removed=sorted(plan.removed),
        unchanged=len(people.all) - len(plan.added) - len(plan.changed),
        skipped=sorted(people.skipped, key=lambda remark: remark.line),
        notes=sorted(people.notes, key=lambda remark: remark.line),
        format=roster.format,
        headers=roster.headers,
        columns=roster.columns,
    )


class _Plan:
    """The memberships to begin and to end."""

    def __init__(self, work: Work, course: Course) -> None:
        self._db, self._course, self._today = work.db, course, course.day_of(now())
        self.added: list[str] = []
        self.changed: list[str] = []
        self.removed: list[str] = []
        self._begun: list[Place] = []
        self._ended: list[UUID] = []
        self._standing: dict[int, list[Held]] = defaultdict(list)
        self._dropped: set[int] = set()
        held = (Membership.id, Section.name, Membership.added_on, Membership.dropped_on)
        for student_pk, *fields in self._db.execute(
            select(Membership.student_pk, *held)
            .outerjoin_from(Membership, Section)
            .where(Membership.course_id == course.id, Membership.removed_at.is_(None))
        ):
            membership = Held._make(fields)
            if membership.dropped_on and membership.dropped_on <= self._today:
                self._dropped.add(student_pk)
            else:
                self._standing[student_pk].append(membership)

    def place(self, person: Person) -> bool:
        """False for one whom a teacher has dropped: an LMS goes on listing such students."""
        held = self._standing.pop(person.pk, [])
        stays_dropped = not held and person.pk in self._dropped
        moved = not stays_dropped and self._move(person, held)
        if moved and not held:
            self.added.append(person.student_id)
        elif moved or person.edited:
            self.changed.append(person.student_id)
        return not stays_dropped

    def remove_if_unlisted(self, student_pk: int, student_id: str) -> None:
        if held := self._standing.pop(student_pk, []):
            self._ended += [membership.id for membership in held]
            self.removed.append(student_id)

    def save(self) -> None:
        for ids in in_batches(self._ended):
            self._db.execute(
                update(Membership).where(Membership.id.in_(ids)).values(removed_at=now())
            )
        sections = self._sections({place.section for place in self._begun if place.section})
        rows: list[dict[str, Any]] = [
            {
                "id": uuid4(),
                "course_id": self._course.id,
                "student_pk": place.person.pk,
                "section_id": sections.get(place.section),
                "added_on": place.added_on,
                "dropped_on": place.dropped_on,
            }
            for place in self._begun
        ]
        insert_many(self._db, Membership, rows)

    def _move(self, person: Person, held: list[Held]) -> bool:
        """Into the sections named; with none named, they stay where they are."""
        current = {membership.section for membership in held}
        wanted: set[str | None] = set(person.sections) or current or {None}
        self._ended += [membership.id for membership in held if membership.section not in wanted]
        # Dates that are still to come go with them to the new section.
        added_on, dropped_on = held[0][2:] if held else (None, None)
        added_on = added_on if added_on and added_on > self._today else None
        self._begun += [Place(person, name, added_on, dropped_on) for name in wanted - current]
        return wanted != current

    def _sections(self, names: set[str]) -> dict[str | None, UUID]:
        course_id = self._course.id
        insert_new(self._db, Section, [{"course_id": course_id, "name": name} for name in names])
        sections = self._db.scalars(select(Section).filter_by(course_id=course_id))
        return {section.name: section.id for section in sections}
