from tests.access.rule import ADMIN, DAYS, MANAGE, READ, Rule

IN_COURSE = DAYS | {"course_id": "{course_id}"}

THINGS = {
    "leave_id": lambda world: world.make(
        "/students/{student_id}/leave", IN_COURSE | {"reason": world.secret}
    ),
}

RULES = {
    "grant_leave": [Rule(MANAGE, IN_COURSE), Rule(ADMIN, DAYS)],
    "list_leave": Rule(READ),
    "update_leave": [Rule(MANAGE, IN_COURSE), Rule(ADMIN, DAYS)],
    "delete_leave": Rule(MANAGE),
}
