from tests.access.rule import ADMIN, MANAGE, OWN, READ, Rule

NEWCOMER = {"student_id": "a newcomer", "name": "N"}

THINGS = {
    "duplicate_id": lambda world: world.course.ids[1],
    "membership_id": lambda world: world.first("/courses/{course_id}/memberships"),
}

RULES = {
    "import_roster": Rule(MANAGE, file=lambda: b"student_id,name\na newcomer,N"),
    "list_members": Rule(READ),
    "add_member": Rule(MANAGE, NEWCOMER),
    "remove_member": Rule(MANAGE),
    "list_memberships": Rule(READ),
    "set_membership": Rule(MANAGE, {"dropped_on": "2027-01-01"}),
    "delete_membership": Rule(MANAGE),
    "create_student": Rule(ADMIN, NEWCOMER),
    "list_students": Rule(OWN),
    "get_student": Rule(READ),
    "update_student": Rule(ADMIN, {"email": "thief@example.edu"}),
    "delete_student": Rule(ADMIN),
    "merge_student": Rule(ADMIN, {"duplicate_id": "{duplicate_id}"}),
    "list_aliases": Rule(ADMIN),
    "delete_aliases": Rule(ADMIN, query={"system": "canvas"}),
    "set_consent": Rule(MANAGE, {"granted": False}),
}
