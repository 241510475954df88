"""Enrolling by selfie, and the guards against stand-ins."""

import cv2
import numpy as np
import pytest

from tests.support import accounts
from tests.support.api import Course
from tests.support.faces import encoded, people, portrait
from tests.support.review import POSES, inference_down, picture, selfie


@pytest.fixture
def course(api):
    course = Course(api, students=3, enrol=False)
    api.call("PUT", f"/students/{course.ids[0]}/consent", {"granted": True})
    return course


def send(student, pose, data=None):
    return student.call("PUT", f"/me/selfies/{pose}", file=data or selfie(pose))


def decide(course, action, *selfies):
    body = {"ids": [each["id"] for each in selfies]}
    return course.api.call("POST", f"{course.path}/selfies/{action}", body)["ids"]


def test_selfies_count_only_once_a_teacher_approves_them(course):
    student = accounts.student(course)
    sent = [send(student, pose) for pose in POSES]
    assert course.session().photograph(0)["faces"][0]["decision"] == "unknown"
    (waiting,) = course.api.call("GET", f"{course.path}/selfies")["items"]
    assert ([each["pose"] for each in waiting["selfies"]], waiting["resembles"]) == ([*POSES], [])
    assert picture(course.api, waiting["selfies"][0]["image_url"]).size == (112, 112)

    assert len(decide(course, "approve", *sent)) == 3
    assert decide(course, "approve", *sent) == []
    assert course.session().photograph(0)["faces"][0]["student_id"] == course.ids[0]
    own = student.call("GET", "/me/selfies")
    assert (own["enrolled"], {each["state"] for each in own["items"]}) == (True, {"approved"})
    assert picture(student, own["items"][0]["image_url"]).size == (112, 112)

    decide(course, "approve", send(student, "front"))
    student.call("DELETE", "/me/selfies/left")
    assert len(course.api.items(f"/students/{course.ids[0]}/photos")) == 2


def test_a_selfie_swapped_after_the_teacher_looked_is_not_approved(course):
    student = accounts.student(course)
    seen = send(student, "front")
    send(student, "front", portrait(1))
    assert decide(course, "approve", seen) == []
    assert not student.call("GET", "/me/selfies")["enrolled"]


def test_only_the_students_own_teachers_decide_and_a_refusal_erases(course, gateway):
    student = accounts.student(course)
    sent = send(student, "front")
    other = Course(course.api, students=0)
    assert decide(other, "approve", sent) == decide(other, "decline", sent) == []
    with inference_down(gateway):
        assert course.api.call("GET", f"{course.path}/selfies")["items"][0]["resembles"] is None
        assert decide(course, "decline", sent) == [sent["id"]]
    assert student.call("GET", "/me/selfies")["items"] == []
    assert accounts.mails_to(gateway, student.me["email"], about="selfies")


@pytest.mark.one_database
def test_a_poor_selfie_is_told_what_to_change(course):
    student, face = accounts.student(course), people()[0][0]
    send(student, "left")
    for pose, data, advice in [
        ("front", encoded(np.full_like(face, 120)), "No face"),
        ("front", encoded(face // 6), "dark"),
        ("front", encoded(cv2.GaussianBlur(face, (0, 0), 3)), "blurred"),
        ("front", encoded(cv2.resize(face, (46, 56))), "closer"),
        ("front", selfie("left"), "straight"),
        ("right", selfie("front"), "further to your right"),
        ("right", selfie("left"), "other way"),
    ]:
        assert advice in student.refusal(422, "PUT", f"/me/selfies/{pose}", file=data)
    unasked = accounts.student(course, 1)
    assert "consent" in unasked.refusal(409, "PUT", "/me/selfies/front", file=portrait(1))


def test_one_face_under_two_ids_is_flagged(api):
    course = Course(api, students=7)

    def flagged():
        pairs = api.call("GET", f"{course.path}/lookalikes")["items"]
        return [[student["student_id"] for student in pair["students"]] for pair in pairs]

    assert flagged() == []
    sent = send(accounts.student(course, 4), "front", portrait(0))
    assert api.call("GET", f"{course.path}/selfies")["items"][0]["resembles"] == [course.ids[0]]
    assert flagged() == []
    decide(course, "approve", sent)
    assert flagged() == [[course.ids[0], course.ids[4]]]


@pytest.mark.parametrize("students", [0, 1])
def test_a_course_too_small_for_a_pair_has_none(api, students):
    assert api.call("GET", f"{Course(api, students).path}/lookalikes")["items"] == []
