from tests.access.rule import MANAGE, STUDENT, Rule
from tests.support.faces import portrait


def selfie(world):
    return world.student.call("PUT", "/me/selfies/front", file=portrait(0))["id"]


THINGS = {"pose": lambda world: "front", "selfie_id": selfie}

RULES = {
    "list_own_selfies": Rule(STUDENT),
    "take_selfie": Rule(STUDENT, file=lambda: portrait(0)),
    "delete_own_selfie": Rule(STUDENT),
    "get_own_selfie_image": Rule(STUDENT),
    "list_waiting_selfies": Rule(MANAGE),
    "get_waiting_selfie_image": Rule(MANAGE),
    "approve_selfies": Rule(MANAGE, {"ids": ["{selfie_id}"]}),
    "decline_selfies": Rule(MANAGE, {"ids": ["{selfie_id}"]}),
    "list_lookalikes": Rule(MANAGE),
}
