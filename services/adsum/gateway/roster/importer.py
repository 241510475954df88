"""Applies a roster to a course. It adds and updates, and drops nobody."""

from collections import defaultdict
from uuid import UUID

from sqlalchemy import select

from adsum.gateway.courses.tables import Course, Section
from adsum.gateway.kit.database import in_batches, insert_new, now
from adsum.gateway.kit.work import Work
from adsum.gateway.leave.service import apply_leave
from adsum.gateway.roster.reader import Roster, Row
from adsum.gateway.roster.schemas import ImportReply
from adsum.gateway.roster.tables import Membership
from adsum.gateway.sessions.tables import ClassSession
from adsum.gateway.students.tables import Student


def import_roster(work: Work, course: Course, roster: Roster) -> ImportReply:
    work.lock(course)
    students = _students(work, roster)
    sections = _sections(work, course, roster)
    standing = defaultdict(list)
    for held in work.db.scalars(select(Membership).filter_by(course_id=course.id, removed_at=None)):
        standing[held.student_pk].append(held)

    added, changed = [], []
    for student_id, row in roster.rows.items():
        student = students[student_id]
        wanted: set[UUID | None] = {sections[name] for name in row.sections}
        renamed = _update_details(student, row)
        moved = _place(work, course, student, standing[student.id], wanted)
        if not standing[student.id]:
            added.append(student_id)
        elif renamed or moved:
            changed.append(student_id)
    apply_leave(work, ClassSession.course_id == course.id)
    unchanged = len(roster.rows) - len(added) - len(changed)
    return ImportReply(added=added, changed=changed, unchanged=unchanged, skipped=roster.skipped)


def _students(work: Work, roster: Roster) -> dict[str, Student]:
    rows = [roster.rows[student_id].student.model_dump() for student_id in sorted(roster.rows)]
    insert_new(work.db, Student, rows)
    return {
        student.student_id: student
        for ids in in_batches(roster.rows)
        for student in work.db.scalars(select(Student).where(Student.student_id.in_(ids)))
    }


def _sections(work: Work, course: Course, roster: Roster) -> dict[str, UUID]:
    names = {name for row in roster.rows.values() for name in row.sections}
    insert_new(work.db, Section, [{"course_id": course.id, "name": name} for name in names])
    sections = work.db.scalars(select(Section).filter_by(course_id=course.id))
    return {section.name: section.id for section in sections}


def _update_details(student: Student, row: Row) -> bool:
    details = row.student.name, row.student.email or student.email
    if details == (student.name, student.email):
        return False
    student.name, student.email = details
    return True


def _place(
    work: Work, course: Course, student: Student, held: list[Membership], wanted: set[UUID | None]
) -> bool:
    """Move a student into the wanted sections; with none named, leave them where they are."""
    current = {membership.section_id for membership in held}
    wanted = wanted or current or {None}
    for membership in held:
        if membership.section_id not in wanted:
            membership.removed_at = now()
    work.db.add_all(
        Membership(course_id=course.id, student_pk=student.id, section_id=section_id)
        for section_id in wanted - current
    )
    return wanted != current
