from tests.access.rule import ATTEND, OWN, Rule
from tests.support.faces import class_photo

BOX = {"box": [0, 0, 60, 60]}

THINGS = {"drawn_face_id": lambda world: world.make("/photos/{photo_id}/faces", BOX)}

RULES = {
    "add_photo": Rule(ATTEND, file=lambda: class_photo(0, 1, 2)),
    "list_photos": Rule(ATTEND),
    "get_photo": Rule(ATTEND),
    "get_photo_image": Rule(ATTEND),
    "get_face_sheet": Rule(ATTEND),
    "delete_photo": Rule(ATTEND),
    "list_todays_sessions": Rule(OWN, query={"day": "2027-01-11"}),
    "get_review": Rule(ATTEND),
    "undo_step": Rule(ATTEND),
    "name_face": Rule(ATTEND, {"student_id": None}),
    "name_faces": Rule(ATTEND, {"faces": [{"id": "{face_id}", "student_id": None}]}),
    "undo_face_decision": Rule(ATTEND),
    "draw_face": Rule(ATTEND, BOX),
    "delete_face": Rule(ATTEND, path={"face_id": "{drawn_face_id}"}),
}
