from tests.access.rule import ADMIN, MANAGE, OWN, STUDENT, Rule

RULES = {
    "get_notice": Rule(OWN),
    "list_notices": Rule(ADMIN),
    "publish_notice": Rule(ADMIN, {"text": "A new notice.", "needs_new_consent": False}),
    "get_consent": Rule(MANAGE),
    "get_own_consent": Rule(STUDENT),
    "set_own_consent": Rule(STUDENT, {"granted": False}),
    "export_own_data": Rule(STUDENT),
    "export_student_data": Rule(ADMIN),
}
