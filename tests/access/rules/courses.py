from tests.access.rule import MANAGE, OWN, READ, Rule

THINGS = {
    "section_id": lambda world: world.make("/courses/{course_id}/sections", {"name": world.secret}),
}

RULES = {
    "create_course": Rule(OWN, {"code": "C", "name": "N", "timezone": "UTC"}),
    "list_courses": Rule(OWN),
    "get_course": Rule(READ),
    "update_course": Rule(MANAGE, {"name": "N"}),
    "delete_course": Rule(MANAGE),
    "create_section": Rule(MANAGE, {"name": "N"}),
    "list_sections": Rule(READ),
    "rename_section": Rule(MANAGE, {"name": "N"}),
    "delete_section": Rule(MANAGE),
}
