from uuid import UUID

from adsum.gateway.kit.access import Permission
from adsum.gateway.kit.routing import WorkDep, api_router
from adsum.gateway.lti import links
from adsum.gateway.lti.schemas import LinkReply, LinkUpdate
from adsum.gateway.roster.schemas import ImportReply

router = api_router("LTI")


@router.get("/courses/{course_id}/lti")
def get_lti_link(work: WorkDep, course_id: UUID) -> LinkReply | None:
    """Null unless a launch has linked the course to an LMS."""
    link = links.find_link(work, course_id, Permission.READ)
    return LinkReply.model_validate(link) if link else None


@router.patch("/courses/{course_id}/lti")
def update_lti_link(work: WorkDep, course_id: UUID, body: LinkUpdate) -> LinkReply:
    """`course_id` moves the link, so that launches open a course that was here before."""
    link = links.managed_link(work, course_id)
    links.update_link(work, link, body)
    return LinkReply.model_validate(link)


@router.delete("/courses/{course_id}/lti", status_code=204)
def delete_lti_link(work: WorkDep, course_id: UUID) -> None:
    """The course stays. A teacher's next launch makes a new one."""
    work.db.delete(links.managed_link(work, course_id))


@router.post("/courses/{course_id}/lti/roster")
def sync_lti_roster(work: WorkDep, course_id: UUID) -> ImportReply:
    """Fetches the roster now. Students who came from the LMS and have left it are dropped."""
    return links.sync_roster(work, links.managed_link(work, course_id))


@router.post("/courses/{course_id}/lti/grades", status_code=202)
def resend_lti_grades(work: WorkDep, course_id: UUID) -> LinkReply:
    """Sends every grade again, changed or not. `grades_sent_at` moves when that is done."""
    link = links.managed_link(work, course_id)
    links.resend_grades(work, link)
    return LinkReply.model_validate(link)
