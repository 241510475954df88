from tests.access.rule import ATTEND, OWN, STUDENT, Rule
from tests.support.faces import class_photo


def disputed_session(world):
    """Student 0 is absent from it, and so may see its photo."""
    session = world.course.session(title=world.secret)
    world.things["disputed_photo_id"] = session.upload(class_photo(1, 2))["id"]
    session.mark(0, "absent")
    return session.id


def claim(world):
    path = world.fill("/me/sessions/{disputed_session_id}/claim")
    return world.student.call("PUT", path, {"reason": world.secret})["id"]


THINGS = {"disputed_session_id": disputed_session, "claim_id": claim}
DISPUTED = {"session_id": "{disputed_session_id}", "photo_id": "{disputed_photo_id}"}

RULES = {
    "open_claiming_round": Rule(ATTEND, {}),
    "end_claiming_round": Rule(ATTEND),
    "list_claims": Rule(OWN),
    "list_session_claims": Rule(ATTEND, path=DISPUTED),
    "accept_claims": Rule(ATTEND, {"ids": ["{claim_id}"]}, path=DISPUTED),
    "accept_claim": Rule(ATTEND, {}),
    "decline_claim": Rule(ATTEND, {}),
    "get_own_attendance": Rule(STUDENT),
    "get_own_session": Rule(STUDENT),
    "get_own_session_image": Rule(STUDENT, path=DISPUTED),
    "make_claim": Rule(STUDENT, {"reason": "I was ill."}),
    "withdraw_claim": Rule(STUDENT),
}
