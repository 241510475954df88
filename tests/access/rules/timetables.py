from tests.access.rule import ADMIN, DAYS, MANAGE, OWN, READ, Rule

TIMETABLE = DAYS | {"weekdays": ["monday"], "start_time": "09:00"}
EVERYONES = {"first_day": "2098-04-01", "last_day": "2098-04-01", "name": "N"}
HOLIDAY = EVERYONES | {"course_id": "{course_id}"}

THINGS = {
    "timetable_id": lambda world: world.make("/courses/{course_id}/timetables", TIMETABLE),
    "holiday_id": lambda world: world.make("/holidays", HOLIDAY | {"name": world.secret}),
}

RULES = {
    "create_timetable": Rule(MANAGE, TIMETABLE),
    "list_timetables": Rule(READ),
    "update_timetable": Rule(MANAGE, TIMETABLE),
    "delete_timetable": Rule(MANAGE),
    "create_holiday": [Rule(MANAGE, HOLIDAY), Rule(ADMIN, EVERYONES)],
    "list_holidays": [Rule(OWN), Rule(OWN, query={"course_id": "{course_id}"})],
    "update_holiday": [Rule(MANAGE, HOLIDAY), Rule(ADMIN, EVERYONES)],
    "delete_holiday": Rule(MANAGE),
}
