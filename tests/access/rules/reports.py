from tests.access.rule import READ, Rule

RULES = {
    "get_report": Rule(READ),
    "export_attendance": Rule(READ),
}
