"""What a teacher sees of a session, corrects in it and undoes."""

from datetime import datetime
from uuid import UUID
from zoneinfo import ZoneInfo

import numpy as np
import pytest
from sqlalchemy import event

from adsum.gateway.photos.tables import Face
from adsum.vision.decode import PhotoFile
from tests.support import accounts
from tests.support.api import Course
from tests.support.faces import class_photo, class_pixels, encoded
from tests.support.review import picture, review_of

P, L, A, U = "present", "late", "absent", "unconfirmed"


def undo(session, api=None):
    return (api or session.api).call("POST", f"{session.path}/undo")


def templates(course, person):
    return course.api.items(f"/students/{course.ids[person]}/photos")


def test_today_goes_by_each_courses_own_calendar(api):
    zones = ["Pacific/Kiritimati", "Pacific/Pago_Pago"]
    courses = [Course(api, students=0, timezone=zone) for zone in zones]
    days = [datetime.now(ZoneInfo(zone)).date() for zone in zones]
    sessions = [[course.session(f"{day}T12:00").id for day in days] for course in courses]
    with accounts.key(api, ["read"], courses) as reader:
        today = reader.call("GET", "/today")["items"]
        assert {each["id"] for each in today} == {sessions[0][0], sessions[1][1]}
        chosen = reader.call("GET", "/today", day=str(days[0]))["items"]
        assert [each["id"] for each in chosen] == [sessions[0][0], sessions[1][0]]


def test_the_doubtful_come_first_and_those_without_a_portrait_are_told(api):
    course = Course(api, enrol=False)
    course.enrol(0)
    course.enrol(1)
    session = course.session()
    session.name(session.photograph(0)["faces"][0], None)
    session.photograph(1, 9, 0)
    review = review_of(session)
    assert [(face["decision"], face["doubtful"]) for face in review["faces"]] == [
        ("suggested", True),
        ("unknown", True),
        ("matched", False),
        ("unknown", False),
    ]
    assert (review["open_suggestions"], review["undo"]) == (1, "Clear a face")
    assert [student["enrolled"] for student in review["students"]] == [True, True, False, False]
    assert picture(api, review["students"][0]["portrait_url"]).size == (112, 112)


def test_a_large_class_takes_no_more_queries_than_a_small_one(api, gateway):
    def queries(session):
        statements = []

        def count(connection, cursor, statement, *_):
            statements.append(statement)

        event.listen(gateway.runtime.engine, "before_cursor_execute", count)
        review_of(session)
        event.remove(gateway.runtime.engine, "before_cursor_execute", count)
        return len([each for each in statements if "faces" in each or "students" in each])

    small, large = (Course(api, students=size).session() for size in (1, 8))
    small.photograph(0)
    large.photograph(*range(14))
    large.photograph(*range(5))
    # The least of three, as a background job shares the engine.
    assert min(queries(large) for _ in range(3)) == min(queries(small) for _ in range(3))


def test_the_sheet_holds_each_face_at_its_tile_from_one_decode(api, monkeypatch):
    photo = Course(api, students=0).session().photograph(*range(18))
    decodes, decode = [], PhotoFile.pixels
    monkeypatch.setattr(
        PhotoFile, "pixels", lambda file, *how: decodes.append(1) or decode(file, *how)
    )
    sheet = picture(api, photo["sheet_url"]).convert("L")
    assert (sheet.size, len(decodes)) == ((16 * 96, 2 * 96), 1)
    whole = picture(api, photo["preview_url"]).convert("L")
    for face in photo["faces"]:
        (x, y, width, height), (row, column) = face["box"], divmod(face["tile"], 16)
        half, x, y = 1.35 * max(width, height) / 2, x + width / 2, y + height / 2
        wanted = whole.crop((x - half, y - half, x + half, y + half)).resize((96, 96))
        tile = sheet.crop((column * 96, row * 96, column * 96 + 96, row * 96 + 96))
        assert np.corrcoef(np.ravel(wanted), np.ravel(tile))[0, 1] > 0.9
    small = picture(api, f"/photos/{photo['id']}/image?max_side=300")
    assert small.size == (300, round(300 * photo["height"] / photo["width"]))


def roomy(box):
    x, y, width, height = box
    return [x - width / 3, y - height / 4, width * 5 / 3, height * 1.5]


def test_a_loose_box_round_a_known_face_names_that_face(course):
    session = course.session()
    photo = session.photograph(0, 1)
    body = {"box": roomy(photo["faces"][1]["box"]), "student_id": course.ids[3]}
    face = course.api.call("POST", f"/photos/{photo['id']}/faces", body)
    assert (face["id"], session.statuses()) == (photo["faces"][1]["id"], [P, U, U, P])


def test_a_drawn_box_marks_its_student_and_teaches_only_a_real_face(course, gateway):
    session, pixels = course.session(), class_pixels(0, 1)
    photo = session.upload(encoded(pixels))
    draw = f"/photos/{photo['id']}/faces"
    body = {"box": [-10.4, 5, 70, 60.2], "student_id": course.ids[2]}
    wall = course.api.call("POST", draw, body)
    assert (wall["box"], wall["drawn"], session.statuses()[2]) == ([0, 5, 60, 60], True, P)
    assert len(templates(course, 2)) == 1
    assert course.api.call("POST", draw, body)["id"] == wall["id"]

    missed = photo["faces"][1]
    with gateway.runtime.work() as work:
        work.db.delete(work.db.get(Face, UUID(missed["id"])))
    head = course.api.call("POST", draw, {"box": roomy(missed["box"]), "student_id": course.ids[3]})
    assert [each["face_id"] for each in templates(course, 3)] == [None, head["id"]]
    course.api.call("DELETE", f"/faces/{head['id']}")
    assert (session.statuses()[3], len(templates(course, 3))) == (U, 1)
    undo(session)
    assert (session.statuses()[3], len(templates(course, 3))) == (P, 2)
    assert "drawn" in course.api.refusal(409, "DELETE", f"/faces/{photo['faces'][0]['id']}")


@pytest.mark.parametrize("box", [[0, 0, 0, 0], [9000, 0, 50, 50], [50, 50, -20, -20], [1, 2, 3]])
def test_a_box_that_is_not_on_the_photo_is_refused(api, box):
    photo = Course(api, students=0).session().photograph(0)
    assert "box" in api.refusal(422, "POST", f"/photos/{photo['id']}/faces", {"box": box})


def test_every_step_is_undone_in_turn(course):
    session = course.session()
    photo = session.photograph(0, 1, 9)
    first, second, stranger = photo["faces"]
    swapped = [
        {"id": first["id"], "student_id": course.ids[1]},
        {"id": second["id"], "student_id": course.ids[0]},
    ]
    drawn = {"box": [0, 0, 40, 40], "student_id": course.ids[3]}
    steps = [
        lambda: session.name(stranger, 2),
        lambda: session.name(stranger, 3),
        lambda: course.api.call("PUT", f"{session.path}/faces", {"faces": swapped}),
        lambda: session.mark(2, L),
        lambda: session.mark(2, A),
        lambda: course.api.call("POST", f"/photos/{photo['id']}/faces", drawn),
        lambda: course.api.call("DELETE", f"/faces/{first['id']}/student"),
    ]

    def seen():
        review = review_of(session)
        learnt = [[each["face_id"] for each in templates(course, n)] for n in range(4)]
        return review, learnt

    history = []
    for step in steps:
        history.append(seen())
        step()
    for before in reversed(history):
        assert undo(session)["complete"]
        assert seen() == before
    assert "nothing to undo" in course.api.refusal(409, "POST", f"{session.path}/undo")


def test_an_undo_leaves_what_a_colleague_has_done_since(course):
    session, colleague = course.session(), accounts.teacher(course)
    face = session.photograph(9)["faces"][0]
    session.mark(0, L)
    session.name(face, 1)
    colleague.call("PUT", f"/faces/{face['id']}/student", {"student_id": course.ids[2]})
    assert undo(session) == {"action": "Name a face", "complete": False}
    assert undo(session) == {"action": "Mark as late", "complete": True}
    assert session.statuses() == [U, U, P, U]


def test_naming_many_faces_is_all_or_nothing(course):
    session = course.session()
    faces = [
        {"id": face["id"], "student_id": course.ids[0]}
        for face in session.photograph(8, 9)["faces"]
    ]
    assert "twice" in course.api.refusal(422, "PUT", f"{session.path}/faces", {"faces": faces})
    other = course.session()
    assert "no face" in course.api.refusal(404, "PUT", f"{other.path}/faces", {"faces": faces[:1]})
    assert session.statuses() == [U] * 4


def test_a_face_from_one_course_is_not_shown_to_anothers_teacher(api):
    course, other = Course(api, students=1, enrol=False), Course(api, students=0)
    student = api.call("GET", f"/students/{course.ids[0]}")
    api.call(
        "POST", f"{other.path}/students", {"student_id": course.ids[0], "name": student["name"]}
    )
    api.call("PUT", f"/students/{course.ids[0]}/consent", {"granted": True})
    session = course.session()
    session.name(session.photograph(0)["faces"][0], 0)
    teacher, path = accounts.teacher(other), f"/students/{course.ids[0]}/photos"
    assert teacher.items(path) == []
    teacher.refusal(404, "GET", f"{path}/{templates(course, 0)[0]['id']}/image")
    (listed,) = review_of(other.session(), teacher)["students"]
    assert (listed["enrolled"], listed["portrait_url"]) == (True, None)


def test_an_upload_may_say_when_it_was_taken_and_counts_once(api):
    session = Course(api, grace_minutes=10, timezone="Asia/Kolkata").session("2027-01-11T09:00")

    def send(photo, taken_at):
        return api.post(
            f"{session.path}/photos", files={"file": photo}, data={"taken_at": taken_at}
        )

    assert send(class_photo(0), "2027-01-11T03:50:00.000Z").status_code == 201
    assert send(class_photo(0), "2027-01-11T09:00").status_code == 200
    assert send(class_photo(1, taken_at="2027-01-11 09:05:00"), "2027-01-11T09:30").is_success
    assert "taken_at" in send(class_photo(2), "yesterday").json()["detail"]
    assert session.statuses() == [L, P, U, U]


@pytest.mark.parametrize("needed", [1, 2])
def test_no_match_counts_until_enough_people_confirm_it(course, gateway, monkeypatch, needed):
    monkeypatch.setattr(gateway.runtime.settings, "confirmations_needed", needed)
    session, first, second = course.session(), accounts.teacher(course), accounts.assistant(course)
    face = session.photograph(0)["faces"][0]
    assert (face["decision"], session.statuses()[0]) == ("suggested", U)
    confirm = "PUT", f"/faces/{face['id']}/student", {"student_id": course.ids[0]}
    for same_person in (first, first, accounts.key(first, ["attend"])):
        assert same_person.call(*confirm)["confirmations"] == 1
    assert (session.statuses()[0], len(templates(course, 0))) == ((P, 2) if needed == 1 else (U, 1))
    assert second.call(*confirm)["decision"] == "matched"
    assert (session.statuses()[0], len(templates(course, 0))) == (P, 2)
    renamed = session.name(face, 1)
    assert (renamed["confirmations"], session.statuses()[1]) == (1, P if needed == 1 else U)

    lab = course.api.call("POST", f"{course.path}/sections", {"name": "Lab"})["id"]
    visited = course.session(section_id=lab)
    visited.name(visited.photograph(0)["faces"][0], 0)
    waiting = course.api.call("GET", f"{visited.path}/attendance")["open_suggestions"]
    assert (visited.statuses()[0], waiting) == ((P, 0) if needed == 1 else (U, 1))
