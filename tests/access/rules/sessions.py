from tests.access.rule import ATTEND, MANAGE, READ, Rule

RULES = {
    "create_session": Rule(ATTEND, {"starts_at": "2027-02-01T09:00"}),
    "list_sessions": Rule(READ),
    "get_session": Rule(READ),
    "update_session": Rule(MANAGE, {"title": "T"}),
    "delete_session": Rule(MANAGE),
    "close_session": Rule(ATTEND),
    "reopen_session": Rule(ATTEND),
    "cancel_session": Rule(MANAGE),
    "get_register": Rule(READ),
    "mark_student": Rule(ATTEND, {"status": "excused"}),
    "unmark_student": Rule(ATTEND),
    "list_session_changes": Rule(READ),
}
