from uuid import UUID

from adsum.gateway.courses.tables import Course
from adsum.gateway.kit.access import Permission
from adsum.gateway.kit.routing import WorkDep, api_router
from adsum.gateway.kit.spreadsheets import CsvResponse
from adsum.gateway.reports.grid import grid_rows
from adsum.gateway.reports.schemas import CourseReport
from adsum.gateway.reports.service import course_report

router = api_router("Reports")


@router.get("/courses/{course_id}/report")
def get_report(work: WorkDep, course_id: UUID) -> CourseReport:
    """Counts and rates for each student and each closed session."""
    return course_report(work, work.reach(Course, course_id, Permission.READ))


@router.get("/courses/{course_id}/attendance.csv", response_class=CsvResponse)
def export_attendance(work: WorkDep, course_id: UUID) -> CsvResponse:
    """Students by sessions, with each student's counts and rate."""
    course = work.reach(Course, course_id, Permission.READ)
    return CsvResponse(grid_rows(work.runtime, course.id), f"{course.code} attendance.csv")
