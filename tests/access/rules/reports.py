from tests.access.rule import MANAGE, READ, Rule

RULES = {
    "get_report": Rule(READ),
    "export_report": Rule(READ),
    "export_report_xlsx": Rule(READ, unsteady=True),
    "get_grid": Rule(READ),
    "export_attendance": Rule(READ),
    "export_attendance_xlsx": Rule(READ, unsteady=True),
    "export_roll_call": Rule(READ),
    "export_gradebook": Rule(READ, path={"lms": "canvas"}),
    "get_grading": Rule(READ),
    "set_grading": Rule(MANAGE, {"late": 0.5}),
}
