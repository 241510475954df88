import pytest

from tests.support.api import Course

MONDAYS = {
    "weekdays": ["monday"],
    "start_time": "09:00",
    "first_day": "2027-03-15",
    "last_day": "2027-04-05",
}


@pytest.fixture
def course(api):
    return Course(api, students=1, enrol=False)


def starts(course):
    return [
        session["starts_at"] for session in course.api.items(f"{course.path}/sessions", limit=3)
    ]


def days(course):
    return [start[5:10] for start in starts(course)]


def timetable(course, **changes):
    made = course.api.call("POST", f"{course.path}/timetables", MONDAYS | changes)
    return f"/timetables/{made['id']}"


def test_nine_stays_nine_across_a_clock_change(course):
    timetable(course)
    assert starts(course) == [
        "2027-03-15T09:00:00Z",
        "2027-03-22T09:00:00Z",
        "2027-03-29T09:00:00+01:00",
        "2027-04-05T09:00:00+01:00",
    ]


def test_a_start_without_an_offset_is_the_courses_local_time(api):
    course = Course(api, students=0, timezone="America/New_York")
    course.session("2027-03-15T09:00")
    course.session("2027-03-12T14:00:00Z")
    assert starts(course) == ["2027-03-12T09:00:00-05:00", "2027-03-15T09:00:00-04:00"]


@pytest.mark.parametrize(
    ("start", "cause"),
    [("2027-03-28T01:30", "clocks change"), ("2027-10-31T01:30", "clocks change"),
     ("2027-01-04", "date and a time"), ("0001-01-01T00:00Z", "year")],
)  # fmt: skip
def test_an_unclear_start_is_refused(course, start, cause):
    assert cause in course.api.refusal(422, "POST", f"{course.path}/sessions", {"starts_at": start})


def test_a_fortnightly_timetable_counts_from_the_first_days_week(course):
    timetable(course, first_day="2027-03-17", weekdays=["monday", "friday"], every_weeks=2)
    assert days(course) == ["03-19", "03-29", "04-02"]


@pytest.mark.parametrize("whole_institution", [False, True])
def test_a_holiday_removes_its_sessions_until_it_is_deleted(course, whole_institution):
    timetable(course)
    easter = {"name": "Easter", "first_day": "2027-03-26", "last_day": "2027-03-29"}
    scope = {"course_id": None if whole_institution else course.id}
    holiday = course.api.call("POST", "/holidays", easter | scope)
    assert days(course) == ["03-15", "03-22", "04-05"]
    assert holiday in course.api.items("/holidays", course_id=course.id)
    course.api.call(
        "PUT", f"/holidays/{holiday['id']}", easter | scope | {"first_day": "2027-03-22"}
    )
    assert days(course) == ["03-15", "04-05"]
    course.api.call("DELETE", f"/holidays/{holiday['id']}")
    assert len(days(course)) == 4


def test_an_edit_spares_sessions_that_were_used_cancelled_or_deleted(course):
    api, path = course.api, timetable(course)
    used, cancelled, deleted, _ = (
        f"/sessions/{s['id']}" for s in api.items(f"{course.path}/sessions")
    )
    api.call("PUT", f"{used}/attendance/{course.ids[0]}", {"status": "present"})
    api.call("POST", f"{cancelled}/cancel")
    api.call("DELETE", deleted)
    api.call("PUT", path, MONDAYS | {"start_time": "11:00"})
    assert [start[5:16] for start in starts(course)] == [
        "03-15T09:00",
        "03-22T09:00",
        "04-05T11:00",
    ]
    api.call("DELETE", path)
    assert days(course) == ["03-15", "03-22"]


def test_a_new_time_zone_keeps_the_timetables_local_time(course):
    timetable(course)
    course.api.call("PATCH", course.path, {"timezone": "Asia/Tokyo"})
    assert {start[10:] for start in starts(course)} == {"T09:00:00+09:00"}
