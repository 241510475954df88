from uuid import UUID

from sqlalchemy import exists, select

from adsum.gateway.courses.tables import Section
from adsum.gateway.kit.problems import ConflictError, InvalidError
from adsum.gateway.kit.work import Work
from adsum.gateway.sessions.tables import ClassSession
from adsum.gateway.timetables.tables import Timetable


def check_section(work: Work, course_id: UUID, section_id: UUID | None) -> None:
    if section_id is None:
        return
    section = work.db.get(Section, section_id)
    if section is None or section.course_id != course_id:
        raise InvalidError("section_id: this course has no such section")


def name_section(work: Work, section: Section, name: str) -> Section:
    taken = exists().where(Section.course_id == section.course_id, Section.name == name)
    if name != section.name and work.db.scalar(select(taken)):
        raise ConflictError(f"This course already has a section named {name!r}.")
    section.name = name
    return work.add(section)


def delete_section(work: Work, section: Section) -> None:
    """Its students stay on the course."""
    for table in (ClassSession, Timetable):
        if work.db.scalar(select(exists().where(table.section_id == section.id))):
            raise ConflictError(
                "The section has sessions or a timetable. Move or delete those first."
            )
    work.db.delete(section)
