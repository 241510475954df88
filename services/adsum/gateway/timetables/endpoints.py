from uuid import UUID

from sqlalchemy import select

from adsum.gateway.courses.tables import Course
from adsum.gateway.kit.access import Permission
from adsum.gateway.kit.paging import Page, PagingDep
from adsum.gateway.kit.routing import WorkDep, api_router
from adsum.gateway.timetables import holidays, service
from adsum.gateway.timetables.schemas import (
    HolidayBody,
    HolidayReply,
    TimetableBody,
    TimetableReply,
)
from adsum.gateway.timetables.tables import Holiday, Timetable

router = api_router("Timetables")


@router.post("/courses/{course_id}/timetables", status_code=201)
def create_timetable(work: WorkDep, course_id: UUID, body: TimetableBody) -> TimetableReply:
    """Creates a session for each of its days that is not a holiday."""
    work.reach(Course, course_id, Permission.MANAGE)
    timetable = service.set_timetable(work, Timetable(course_id=course_id), body)
    return TimetableReply.model_validate(timetable)


@router.get("/courses/{course_id}/timetables")
def list_timetables(work: WorkDep, course_id: UUID, paging: PagingDep) -> Page[TimetableReply]:
    work.reach(Course, course_id, Permission.READ)
    rows = select(Timetable).filter_by(course_id=course_id)
    keys = [Timetable.first_day, Timetable.id]
    return paging.page(work.db, rows, keys, TimetableReply.model_validate)


@router.put("/timetables/{timetable_id}")
def update_timetable(work: WorkDep, timetable_id: UUID, body: TimetableBody) -> TimetableReply:
    """Sessions that have been used, edited or cancelled stay as they are."""
    timetable = work.reach(Timetable, timetable_id, Permission.MANAGE)
    return TimetableReply.model_validate(service.set_timetable(work, timetable, body))


@router.delete("/timetables/{timetable_id}", status_code=204)
def delete_timetable(work: WorkDep, timetable_id: UUID) -> None:
    """Deletes its sessions too, except those that have been used, edited or cancelled."""
    service.delete_timetable(work, work.reach(Timetable, timetable_id, Permission.MANAGE))


@router.post("/holidays", status_code=201)
def create_holiday(work: WorkDep, body: HolidayBody) -> HolidayReply:
    """Removes the unused timetabled sessions on its days."""
    return HolidayReply.model_validate(holidays.create_holiday(work, body))


@router.get("/holidays")
def list_holidays(
    work: WorkDep, paging: PagingDep, course_id: UUID | None = None
) -> Page[HolidayReply]:
    """The institution's holidays, with those of one course or of all the caller's."""
    in_scope = work.caller.reaches(Holiday.course_id, Permission.READ)
    if course_id:
        in_scope &= Holiday.course_id == course_id
    rows = select(Holiday).where(Holiday.course_id.is_(None) | in_scope)
    return paging.page(work.db, rows, [Holiday.first_day, Holiday.id], HolidayReply.model_validate)


@router.put("/holidays/{holiday_id}")
def update_holiday(work: WorkDep, holiday_id: UUID, body: HolidayBody) -> HolidayReply:
    holiday = work.reach(Holiday, holiday_id, Permission.MANAGE)
    holidays.update_holiday(work, holiday, body)
    return HolidayReply.model_validate(holiday)


@router.delete("/holidays/{holiday_id}", status_code=204)
def delete_holiday(work: WorkDep, holiday_id: UUID) -> None:
    """Brings back the timetabled sessions on its days."""
    holidays.delete_holiday(work, work.reach(Holiday, holiday_id, Permission.MANAGE))
