from uuid import UUID

from adsum.gateway.courses.tables import Course
from adsum.gateway.kit.access import Permission
from adsum.gateway.kit.routing import WorkDep, api_router
from adsum.gateway.kit.spreadsheets import CsvResponse
from adsum.gateway.moodle import service
from adsum.gateway.moodle.register import import_rows
from adsum.gateway.moodle.schemas import Acronym, MoodleLinkBody, MoodleLinkReply, UserField
from adsum.gateway.moodle.tables import MoodleLink
from adsum.gateway.sessions.tables import ClassSession

router = api_router("Moodle")


@router.put("/courses/{course_id}/moodle")
def link_moodle(work: WorkDep, course_id: UUID, body: MoodleLinkBody) -> MoodleLinkReply:
    """Checks the token, then sends every closed session, now and whenever one changes."""
    course = work.reach(Course, course_id, Permission.MANAGE)
    return service.link_reply(work, service.set_link(work, course, body))


@router.get("/courses/{course_id}/moodle")
def get_moodle_link(work: WorkDep, course_id: UUID) -> MoodleLinkReply | None:
    """How each closed session stands in Moodle; null with no link. The token is never shown."""
    link = work.db.get(MoodleLink, work.reach(Course, course_id, Permission.MANAGE).id)
    return service.link_reply(work, link) if link else None


@router.delete("/courses/{course_id}/moodle", status_code=204)
def unlink_moodle(work: WorkDep, course_id: UUID) -> None:
    """Forgets the token. What was sent stays in Moodle."""
    work.db.delete(service.link_of(work, work.reach(Course, course_id, Permission.MANAGE)))


@router.post("/courses/{course_id}/moodle/push", status_code=202)
def push_to_moodle(work: WorkDep, course_id: UUID) -> MoodleLinkReply:
    """Sends every closed session again."""
    link = service.link_of(work, work.reach(Course, course_id, Permission.MANAGE))
    service.push_all(work, link)
    return service.link_reply(work, link)


@router.get("/sessions/{session_id}/moodle.csv", response_class=CsvResponse)
def export_moodle_session(
    work: WorkDep,
    session_id: UUID,
    by: UserField | None = None,
    present: Acronym | None = None,
    late: Acronym | None = None,
    excused: Acronym | None = None,
    absent: Acronym | None = None,
) -> CsvResponse:
    """The register as mod_attendance imports it. `by` defaults to what most students have."""
    session = work.reach(ClassSession, session_id, Permission.READ)
    spelt = {"present": present, "late": late, "excused": excused, "absent": absent}
    rows = import_rows(work, session, by, {status: a for status, a in spelt.items() if a})
    name = f"{session.course.code} {session.local_start:%Y-%m-%d %H%M} moodle.csv"
    return CsvResponse(rows, name)
