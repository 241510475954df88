"""Decides what a roster changes about the students themselves, and then saves it."""

from dataclasses import dataclass, field

from sqlalchemy import select, update

from adsum.gateway.kit.access import Permission
from adsum.gateway.kit.bulk import among, insert_many
from adsum.gateway.kit.work import Work
from adsum.gateway.roster.directory import SOMEONE_ELSE, Directory, Known, is_provisional
from adsum.gateway.roster.rows import Roster, Row
from adsum.gateway.roster.schemas import Remark
from adsum.gateway.roster.tables import Alias
from adsum.gateway.students.guard import editable_students
from adsum.gateway.students.names import same_email, words
from adsum.gateway.students.tables import Student


@dataclass(slots=True)
class Person:
    """A student as the import will leave them. `pk` is 0 until a new one is saved."""

    pk: int
    student_id: str
    name: str
    email: str | None
    line: int
    edited: bool = False
    sections: frozenset[str] = frozenset()
    new_aliases: dict[str, str] = field(default_factory=dict)


class People:
    def __init__(self, work: Work, directory: Directory, roster: Roster) -> None:
        self._work, self._directory = work, directory
        self.skipped, self.notes = [*roster.skipped], [*roster.notes]
        found = [(row, directory.find(row)) for row in roster.rows]
        pks = {student.pk for _, student in found if student}
        self._is_admin = work.caller.may(Permission.ADMIN)
        self._editable = editable_students(work, pks)
        self._fixed_aliases = self._systems_of(pks - self._editable)
        people: dict[int | str, Person] = {}
        # A student's own id gives their details, before that of a record merged into theirs.
        found.sort(key=lambda pair: pair[1] is not None and pair[0].key != pair[1].student_id)
        for row, student in found:
            if student and not directory.admits(row, student):
                self.skipped.append(Remark(line=row.line, reason=SOMEONE_ELSE.format(row.key)))
                continue
            key = student.pk if student else row.key
            if key not in people:
                people[key] = self._updated(row, student) if student else _new(row)
            people[key].sections |= row.sections
            if row.aliases:
                self._take_aliases(row, people[key])
        self.all = sorted(people.values(), key=lambda person: person.line)

    def save(self) -> None:
        # In the order of their keys, so that two imports never deadlock.
        db, new = self._work.db, {person.student_id: person for person in self.all if not person.pk}
        edits = {person.pk: _details(person) for person in self.all if person.edited}
        if edits:
            db.execute(update(Student), [{"id": pk, **edits[pk]} for pk in sorted(edits)])
        insert_many(db, Student, [_details(new[key]) for key in sorted(new)])
        saved = select(Student.student_id, Student.id).where(among(db, Student.student_id, new))
        for student_id, pk in db.execute(saved):
            new[student_id].pk = pk
        aliases = sorted((*alias, p.pk) for p in self.all for alias in p.new_aliases.items())
        insert_many(
            db, Alias, [{"system": s, "value": v, "student_pk": pk} for s, v, pk in aliases]
        )

    def note(self, line: int, reason: str) -> None:
        self.notes.append(Remark(line=line, reason=reason))

    def _updated(self, row: Row, student: Known) -> Person:
        stored = student[1:]
        better_id = row.student_id not in (None, student.student_id) and (
            is_provisional(student, row) or row.key.lstrip("0") == student.student_id
        )
        wanted = (
            row.key if better_id else student.student_id,
            row.name or student.name,
            student.email if same_email(row.email, student.email) else row.email or student.email,
        )
        if wanted != stored and student.pk not in self._editable:
            differing = zip(("id", "name", "email"), wanted, stored, strict=True)
            kept = " and ".join(label for label, new, old in differing if new != old)
            reason = f"{student.student_id!r} keeps the stored {kept}, which differs from this."
            self.note(row.line, f"{reason} Only an administrator can change this student.")
            wanted = stored
        elif wanted[1] != student.name != student.student_id and not (
            words(wanted[1]) & words(student.name)
        ):
            reason = f"{student.student_id!r} was {student.name!r} and becomes {wanted[1]!r}."
            self.note(row.line, f"{reason} Check that this is the same person.")
        return Person(student.pk, *wanted, row.line, edited=wanted != stored)

    def _take_aliases(self, row: Row, person: Person) -> None:
        owners = self._directory.aliased(row)
        for system, value in row.aliases.items():
            if system not in owners:
                if (person.pk, system) not in self._fixed_aliases:
                    person.new_aliases[system] = value
            elif (owner := owners[system]).pk != person.pk:
                visible = self._is_admin or owner.pk in self._directory.members
                other = repr(owner.student_id) if visible else "another student"
                reason = f"The {system} id of {person.student_id!r} already belongs to {other}."
                self.note(row.line, f"{reason} If they are one person, an admin can merge them.")

    def _systems_of(self, pks: set[int]) -> set[tuple[int, str]]:
        held = select(Alias.student_pk, Alias.system)
        rows = self._work.db.execute(held.where(among(self._work.db, Alias.student_pk, pks)))
        return {(pk, system) for pk, system in rows}


def _new(row: Row) -> Person:
    return Person(0, row.key, row.name or row.key, row.email, row.line)


def _details(person: Person) -> dict[str, str | None]:
    return {"student_id": person.student_id, "name": person.name, "email": person.email}
