from typing import Annotated
from uuid import UUID

from fastapi import Query

from adsum.gateway.courses.tables import Course
from adsum.gateway.kit.access import Permission
from adsum.gateway.kit.fields import Name
from adsum.gateway.kit.paging import PagingDep
from adsum.gateway.kit.routing import WorkDep, api_router
from adsum.gateway.kit.spreadsheets import CsvResponse, XlsxResponse
from adsum.gateway.lti.syncing import grades_changed
from adsum.gateway.reports import grades
from adsum.gateway.reports.gradebooks import Lms, gradebook
from adsum.gateway.reports.grid import grid_page, grid_rows
from adsum.gateway.reports.roll_call import roll_call_rows
from adsum.gateway.reports.schemas import CourseReport, Grid, Weights
from adsum.gateway.reports.service import course_report, report_rows

router = api_router("Reports")

Below = Annotated[
    float | None,
    Query(ge=0, le=100, description="Only those on the roster with a lower rate, lowest first."),
]


@router.get("/courses/{course_id}/report")
def get_report(work: WorkDep, course_id: UUID, below: Below = None) -> CourseReport:
    """Counts and rates for each student and each closed session."""
    return course_report(work, work.reach(Course, course_id, Permission.READ), below)


@router.get("/courses/{course_id}/report.csv", response_class=CsvResponse)
def export_report(work: WorkDep, course_id: UUID, below: Below = None) -> CsvResponse:
    """Each student's counts, rate and grade."""
    course = work.reach(Course, course_id, Permission.READ)
    return CsvResponse(report_rows(work, course, below), f"{course.code} report.csv")


@router.get("/courses/{course_id}/report.xlsx", response_class=XlsxResponse)
def export_report_xlsx(work: WorkDep, course_id: UUID, below: Below = None) -> XlsxResponse:
    course = work.reach(Course, course_id, Permission.READ)
    return XlsxResponse(report_rows(work, course, below), f"{course.code} report.xlsx")


@router.get("/courses/{course_id}/report/grid")
def get_grid(work: WorkDep, course_id: UUID, paging: PagingDep) -> Grid:
    """Students by sessions, a page of students at a time."""
    return grid_page(work, work.reach(Course, course_id, Permission.READ), paging)


@router.get("/courses/{course_id}/attendance.csv", response_class=CsvResponse)
def export_attendance(work: WorkDep, course_id: UUID) -> CsvResponse:
    """Students by sessions, with each student's counts and rate."""
    course = work.reach(Course, course_id, Permission.READ)
    return CsvResponse(grid_rows(work.runtime, course.id), f"{course.code} attendance.csv")


@router.get("/courses/{course_id}/attendance.xlsx", response_class=XlsxResponse)
def export_attendance_xlsx(work: WorkDep, course_id: UUID) -> XlsxResponse:
    course = work.reach(Course, course_id, Permission.READ)
    return XlsxResponse(grid_rows(work.runtime, course.id), f"{course.code} attendance.xlsx")


@router.get("/courses/{course_id}/roll-call.csv", response_class=CsvResponse)
def export_roll_call(work: WorkDep, course_id: UUID) -> CsvResponse:
    """The closed sessions, in the columns of Canvas Roll Call's course report."""
    course = work.reach(Course, course_id, Permission.READ)
    return CsvResponse(roll_call_rows(work.runtime, course.id), f"{course.code} roll call.csv")


@router.get("/courses/{course_id}/gradebook/{lms}", response_class=CsvResponse)
def export_gradebook(
    work: WorkDep,
    course_id: UUID,
    lms: Lms,
    item: Annotated[Name, Query(description="The grade's name in the LMS.")] = "Attendance",
    skip_unknown: Annotated[bool, Query(description="Leave out whom it could not find.")] = False,
) -> CsvResponse:
    """The attendance grade out of 100, in the file that this LMS imports."""
    course = work.reach(Course, course_id, Permission.READ)
    rows = gradebook(work, course, lms, item, skip_unknown=skip_unknown)
    return CsvResponse(rows, f"{course.code} {lms} grades.csv", quote_all=lms == Lms.BLACKBOARD)


@router.get("/courses/{course_id}/grading")
def get_grading(work: WorkDep, course_id: UUID) -> Weights:
    return grades.weights_of(work, work.reach(Course, course_id, Permission.READ))


@router.put("/courses/{course_id}/grading")
def set_grading(work: WorkDep, course_id: UUID, body: Weights) -> Weights:
    """What a late or an excused session is worth in the grade."""
    grades.set_weights(work, work.reach(Course, course_id, Permission.MANAGE), body)
    grades_changed(work, course_id)
    return body
