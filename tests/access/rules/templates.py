from tests.access.rule import ATTEND, MANAGE, Rule
from tests.support.faces import portrait

THINGS = {"template_id": lambda world: world.first("/students/{student_id}/photos")}

RULES = {
    "add_portrait": Rule(MANAGE, file=lambda: portrait(0)),
    "add_portraits": Rule(MANAGE, file=lambda: portrait(0)),
    "list_templates": Rule(ATTEND),
    "get_template_image": Rule(ATTEND),
    "delete_template": Rule(MANAGE),
}
