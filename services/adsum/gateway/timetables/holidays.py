from sqlalchemy import ColumnElement, select, true

from adsum.gateway.courses.scope import check_manages
from adsum.gateway.kit.work import Work
from adsum.gateway.timetables.schemas import HolidayBody
from adsum.gateway.timetables.service import schedule
from adsum.gateway.timetables.tables import Holiday, Timetable


def create_holiday(work: Work, body: HolidayBody) -> Holiday:
    check_manages(work, body.course_id)
    holiday = work.add(Holiday(**body.model_dump()))
    _reschedule(work, _touched_by(holiday))
    return holiday


def update_holiday(work: Work, holiday: Holiday, body: HolidayBody) -> None:
    check_manages(work, holiday.course_id)
    check_manages(work, body.course_id)
    before = _touched_by(holiday)
    body.apply_to(holiday)
    _reschedule(work, before | _touched_by(holiday))


def delete_holiday(work: Work, holiday: Holiday) -> None:
    check_manages(work, holiday.course_id)
    work.db.delete(holiday)
    _reschedule(work, _touched_by(holiday))


def _touched_by(holiday: Holiday) -> ColumnElement[bool]:
    return (
        (Timetable.course_id == holiday.course_id if holiday.course_id else true())
        & (Timetable.first_day <= holiday.last_day)
        & (Timetable.last_day >= holiday.first_day)
    )


def _reschedule(work: Work, which: ColumnElement[bool]) -> None:
    schedule(work, work.db.scalars(select(Timetable).where(which).order_by(Timetable.id)).all())
