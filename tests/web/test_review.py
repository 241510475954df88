"""A teacher takes a register, and corrects it."""

import re
from datetime import UTC, datetime

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.support.accounts import teacher
from tests.support.api import Course
from tests.support.faces import class_photo, encoded
from tests.support.processes import wait_until
from tests.support.review import inference_down
from tests.support.videos import pan_across, video_of

pytestmark = pytest.mark.one_database


def name_of(course, person):
    return f"Student {course.ids[person]}"


def test_three_taps_go_from_today_to_a_closed_register(api, course, phone):
    session = course.session(datetime.now(UTC).isoformat())
    phone.sign_in(api, teacher(course))
    phone.sees("BIO101 · Biology")
    phone.check("today")

    phone.give_file(re.compile("^Take photo of BIO101"), class_photo(0, 1, 2))
    phone.sees("3 of 4 here")
    phone.sees("1 will be absent")
    phone.check("review")
    phone.tap("Close register")

    phone.sees("Register closed")
    assert session.statuses() == ["present", "present", "present", "absent"]
    phone.tap("Reopen")
    phone.sees("1 will be absent")


def test_a_suggestion_is_confirmed_renamed_and_undone(api, course, gateway, phone, monkeypatch):
    # Under this setting every match is a suggestion, whatever the model's skill.
    monkeypatch.setattr(gateway.runtime.settings, "confirmations_needed", 1)
    session = course.session()
    session.photograph(0, 1, 2)
    phone.sign_in(api, teacher(course), session.path)
    phone.sees("To check (3)")
    phone.check("review-suggestions")

    phone.tap(f"Confirm {name_of(course, 0)}")
    phone.sees("To check (2)")
    # The second half of a double tap lands on the card that has moved up.
    phone.control(f"Confirm {name_of(course, 2)}").dispatch_event("click", {"detail": 2})
    phone.tap(f"Someone else, not {name_of(course, 1)}")
    phone.field("Search the class").fill(course.ids[3])
    phone.check("review-picker")
    phone.tap_row(name_of(course, 3))
    phone.sees("2 of 4 here")
    assert session.statuses() == ["present", "unconfirmed", "unconfirmed", "present"]

    phone.tap("Close register")
    phone.sees("1 suggested face not checked yet.")
    phone.check("review-warning")
    phone.tap("Cancel")
    for left in (2, 3):
        phone.tap(re.compile("^Undo"))
        phone.sees(f"To check ({left})")
    assert set(session.statuses()) == {"unconfirmed"}
    expect(phone.control("Undo")).to_be_disabled()

    phone.tap("Confirm these 3", "Confirm all")
    phone.sees("3 of 4 here")


def test_a_course_with_no_portraits_is_named_drawn_and_marked_by_hand(api, phone):
    course = Course(api, enrol=False)
    session = course.session()
    photo = session.photograph(0, 1)
    phone.sign_in(api, teacher(course), session.path)
    phone.sees("4 students have no portrait yet.")
    phone.check("review-no-portraits")

    phone.tap("Name face 1")
    phone.tap_row(name_of(course, 0))
    phone.sees("1 of 4 here")

    phone.tap("Draw a box round a missed face")
    stage = phone.page.get_by_role("img", name="The class").bounding_box()
    phone.page.mouse.move(stage["x"] + 0.7 * stage["width"], stage["y"] + 0.2 * stage["height"])
    phone.page.mouse.down()
    phone.page.mouse.move(stage["x"] + 0.8 * stage["width"], stage["y"] + 0.7 * stage["height"])
    phone.page.mouse.up()
    phone.check("review-drawing")
    phone.tap("Use this box")
    phone.tap_row(name_of(course, 1))
    phone.sees("2 of 4 here")
    (drawn,) = [f for f in api.call("GET", f"/photos/{photo['id']}")["faces"] if f["drawn"]]
    wanted = [0.7 * photo["width"], 0.2 * photo["height"]]
    assert drawn["box"][:2] == pytest.approx(wanted, abs=8)

    phone.tap(f"Mark {name_of(course, 2)} present")
    phone.tap(f"{name_of(course, 3)}: Not seen. Change", "Excused")
    phone.sees("Everyone is marked")
    assert session.statuses() == ["present", "present", "present", "excused"]
    phone.tap("Session options", "History of changes")
    phone.sees("By hand")
    phone.check("review-history")


def test_visitors_from_another_section_are_found_and_named_or_marked(api, phone):
    course = Course(api, students=3, enrol=False)
    lab = api.call("POST", f"{course.path}/sections", {"name": "Lab"})["id"]
    own = {"student_id": course.ids[0], "name": name_of(course, 0), "section_id": lab}
    api.call("POST", f"{course.path}/students", own)
    session = course.session(section_id=lab)
    session.photograph(1)
    phone.sign_in(api, teacher(course), session.path)
    phone.tap("Name face 1")
    phone.field("Search the class").fill(course.ids[1])
    phone.tap_row(name_of(course, 1))
    phone.sees(f"Confirmed {name_of(course, 1)}.")
    phone.field("Find a student").fill("student")
    phone.sees("Others on the course")
    phone.check("review-visitors")
    phone.tap(f"Mark {name_of(course, 2)} present")
    phone.sees("2 of 3 here")
    assert session.statuses() == ["unconfirmed", "present", "present"]


def test_photos_add_up_and_carry_their_flags_and_advice(api, course, phone):
    session, reused = course.session(), class_photo(0, 1, taken_at="2027-01-04 09:00:00")
    course.session("2027-01-04T09:00").upload(reused)
    phone.sign_in(api, teacher(course), session.path)
    phone.check("review-empty")
    phone.give_file("Take photo", reused)
    phone.sees("This photo was also used for another session.")
    phone.sees("This photo was not taken during this session.")

    phone.tap("Add a photo or video")
    phone.give_file("Choose photos", encoded(np.full((300, 400, 3), 128, np.uint8)))
    phone.sees("No faces were found.")
    phone.give_file("Add a photo", class_photo(2))
    phone.sees("3 of 4 here")
    phone.tap("Photo 1")
    expect(phone.control(f"{name_of(course, 0)}, matched")).to_be_visible()
    phone.check("review-photos")

    phone.tap("Session options", "Delete this photo", "Delete")
    phone.sees("1 of 4 here")


def test_a_pending_photo_is_shown_and_then_replaced(api, course, gateway, phone):
    session = course.session()
    phone.sign_in(api, teacher(course), session.path)
    with inference_down(gateway):
        phone.give_file("Take photo", class_photo(0, 1))
        phone.sees("1 photo saved, and waiting for faces to be found.")
        phone.tap("Close register")
        phone.sees("1 upload still being processed.")
        phone.tap("Close anyway")
        phone.sees("Register closed")
    phone.sees("2 of 4 here")


def test_a_pan_of_the_room_becomes_photos_to_review(api, course, phone):
    session = course.session()
    phone.sign_in(api, teacher(course), session.path)
    phone.tap("Upload")
    phone.give_file(
        "Add a video that pans the room", video_of(pan_across(0, 1, 2, frames=8)), "pan.mp4"
    )
    expect(phone.page.get_by_role("progressbar").first).to_be_visible()
    expect(phone.page.get_by_role("img", name="The class")).to_be_visible()
    expect(phone.page.get_by_role("progressbar")).to_have_count(0)
    assert api.items(f"{session.path}/videos")[0]["state"] == "done"


def test_two_fingers_zoom_the_photo_round_the_face_between_them(api, course, phone):
    session = course.session()
    session.photograph(0, 1, 2)
    phone.sign_in(api, teacher(course), session.path)
    face = phone.control(f"{name_of(course, 2)}, matched")
    before = face.bounding_box()
    x, y = before["x"] + before["width"] / 2, before["y"] + before["height"] / 2

    screen = phone.context.new_cdp_session(phone.page)
    for kind, spread in [("touchStart", 20), ("touchMove", 40), ("touchMove", 60)]:
        fingers = [{"x": x - spread, "y": y}, {"x": x + spread, "y": y}]
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
    screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    after = wait_until(
        lambda: (box := face.bounding_box())["width"] > 2.8 * before["width"] and box
    )
    assert after["x"] + after["width"] / 2 == pytest.approx(x, abs=4)
    assert phone.page.evaluate("visualViewport.scale") == 1
    face.tap()
    phone.sees("Matched")
    phone.check("review-face")


def test_a_register_is_taken_with_the_keyboard_alone(api, new_phone):
    course = Course(api, students=3, enrol=False)
    session = course.session()
    session.photograph(0, 1)
    desk = new_phone(viewport={"width": 1280, "height": 800}, is_mobile=False, has_touch=False)
    desk.sign_in(api, teacher(course), session.path)
    keys, focused = desk.page.keyboard, desk.page.locator(":focus")

    def press_on(name):
        expect(desk.control(name).first).to_be_enabled()
        for _ in range(40):
            if desk.control(name).and_(focused).count():
                return keys.press("Enter")
            keys.press("Tab")
        pytest.fail(f"Tab never reaches {name}")

    press_on("Face with no name")
    press_on(re.compile(name_of(course, 0)))
    expect(focused).to_have_accessible_name(f"{name_of(course, 0)}, matched")

    press_on("Draw a box round a missed face")
    for key in ["ArrowRight"] * 10 + ["Shift+ArrowLeft", "Enter"]:
        keys.press(key)
    press_on(re.compile(name_of(course, 1)))
    desk.sees("2 of 3 here")
    press_on(f"Mark {name_of(course, 2)} present")
    expect(focused).to_have_accessible_name(f"{name_of(course, 2)}: Present. Change")
    desk.check("review-desk")
    press_on("Close register")
    expect(focused).to_have_accessible_name("Reopen")
    assert session.statuses() == ["present"] * 3

    desk.control(f"{name_of(course, 1)}, matched").focus()
    keys.press("ArrowLeft")
    expect(focused).to_have_accessible_name(re.compile(f"no name|{name_of(course, 0)}"))


def test_a_long_register_keeps_its_place_while_it_is_marked(api, phone):
    course = Course(api, students=45, enrol=False)
    session = course.session()
    phone.sign_in(api, teacher(course), session.path)
    phone.tap("Show more (5)", f"Mark {name_of(course, 44)} present")
    expect(phone.control(f"{name_of(course, 44)}: Present. Change")).to_be_in_viewport()
    phone.field("Find a student").fill(course.ids[43].upper())
    expect(phone.control(re.compile("^Mark "))).to_have_count(1)
