"""Two teachers correct a session while its photos arrive, in any order and at the same moment."""

import random
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from datetime import timedelta
from functools import cache
from itertools import count
from uuid import UUID

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)
from sqlalchemy import select, update

from adsum.gateway.photos import pending
from adsum.gateway.students.tables import Student
from adsum.gateway.templates.tables import Template
from tests.support import accounts
from tests.support.api import Course
from tests.support.faces import class_photo
from tests.support.review import inference_down
from tests.support.rules import check_rules

GRACE, STUDENTS, STRANGER = 10, 3, 9
# Who is in each photo, and when it was taken.
SCENES = [
    ((0, 1), None),
    ((1, 2, STRANGER), "2027-01-11 09:05:00"),
    ((0, 2), "2027-01-11 09:30:00"),
    ((STRANGER, 0), "2027-01-11 09:40:00"),
]
STATUSES = ["present", "late", "excused", "absent"]

teachers, students, picks = st.sampled_from([0, 1]), st.integers(0, STUDENTS - 1), st.integers(0, 9)


@cache
def scene(number):
    persons, taken_at = SCENES[number]
    return class_photo(*persons, taken_at=taken_at)


class Classroom(RuleBasedStateMachine):
    """Remembers only what people did. The numbers are those of the rules in docs/attendance.md."""

    def __init__(self, gateway, api, teachers):
        super().__init__()
        self.gateway, self.api, self.teachers = gateway, api, teachers
        self.course = Course(api, STUDENTS, grace_minutes=GRACE)
        for teacher in teachers:
            staff = {"email": teacher.me["email"], "role": "teacher"}
            api.call("POST", f"{self.course.path}/staff", staff)
        self.session, self.ids, self.clock = self.course.session(), self.course.ids, count()
        self.photos, self.waiting, self.faces, self.log = {}, [], [], []
        self.consenting = set(self.ids)
        # What each teacher last said of a face or a student, as (teacher, what, when).
        self.names, self.marks = {}, {}
        self.named_at, self.withdrew_at = {}, {}

    def teardown(self):
        self.api.call("DELETE", self.course.path)

    @initialize(
        number=st.integers(0, len(SCENES) - 1),
        names=st.lists(st.tuples(teachers, picks, students), min_size=3, max_size=3, unique=True),
        mark=st.tuples(teachers, students, st.sampled_from(STATUSES[::-1])),
    )
    def start(self, number, names, mark):
        """Hypothesis leaves rules out of each run, and so few runs must all hold corrections."""
        self.mark(*mark)
        self.upload(0, number, False)
        for name in names:
            self.rules_hold()
            self.name(*name)

    @rule(teacher=teachers, number=st.integers(0, len(SCENES) - 1), down=st.booleans())
    def upload(self, teacher, number, down):
        with inference_down(self.gateway) if down else nullcontext():
            path = f"{self.session.path}/photos"
            photo = self.teachers[teacher].call("POST", path, file=scene(number))
        if number not in self.photos:
            assert photo["state"] == ("pending" if down else "done")
            self.waiting += [photo["id"]] * down
            self.check_new(photo)
        assert self.photos.setdefault(number, photo["id"]) == photo["id"], "5"

    @precondition(lambda self: self.waiting)
    @rule()
    def finish_a_pending_photo(self):
        pending.finish(self.gateway.runtime, UUID(self.waiting[0]))
        self.check_new(self.api.call("GET", f"/photos/{self.waiting.pop(0)}"))

    def check_new(self, photo):
        assert {face["student_id"] for face in photo["faces"]} <= {None, *self.consenting}, "6"

    @rule(teacher=teachers, pick=picks, student=st.none() | students)
    def name(self, teacher, pick, student):
        face, when = self.faces[pick % len(self.faces)], next(self.clock)
        student_id = None if student is None else self.ids[student]
        self.teachers[teacher].call(
            "PUT", f"/faces/{face['id']}/student", {"student_id": student_id}
        )
        for other in self.faces:
            if student_id and (other["photo_id"], other["student_id"]) == (
                face["photo_id"],
                student_id,
            ):
                self.names[other["id"]] = teacher, None, when
        self.names[face["id"]] = teacher, student_id, when
        self.named_at[student_id] = when

    @rule(teacher=teachers, student=students, status=st.sampled_from(STATUSES))
    def mark(self, teacher, student, status):
        path = f"{self.session.path}/attendance/{self.ids[student]}"
        assert self.teachers[teacher].call("PUT", path, {"status": status})["status"] == status
        self.marks[self.ids[student]] = teacher, status, next(self.clock)

    @rule(teacher=teachers)
    def undo(self, teacher):
        """It may take back any of this teacher's work, and none of the other's."""
        assert self.teachers[teacher].post(f"{self.session.path}/undo").status_code in (200, 409)
        for said in (self.names, self.marks):
            for key in [key for key, (who, _, _) in said.items() if who == teacher]:
                del said[key]

    @rule(action=st.sampled_from(["close", "reopen"]))
    def close_or_reopen(self, action):
        self.session.do(action)

    @rule(student=students)
    def withdraw_or_enrol(self, student):
        student_id, before = self.ids[student], self.session.records()
        if student_id in self.consenting:
            self.api.call("PUT", f"/students/{student_id}/consent", {"granted": False})
        else:
            self.course.enrol(student)
        self.consenting ^= {student_id}
        self.withdrew_at[student_id] = next(self.clock)
        assert self.session.records() == before

    @rule()
    def change_the_model(self):
        """Rule 8: were these embeddings compared, the next photo would fail on them."""
        with self.gateway.runtime.work() as work:
            ours = select(Student.id).where(Student.student_id.in_(self.ids))
            stale = update(Template).where(Template.student_pk.in_(ours))
            work.db.execute(stale.values(model_id="another", embedding=b""))

    @invariant()
    def rules_hold(self):
        review, log = check_rules(self.session, GRACE)  # 1, 2, 3, 5 and 10.
        assert log[: len(self.log)] == self.log, "10"
        assert {photo["id"] for photo in review["photos"]} == set(self.photos.values()), "5"
        assert review["pending_photos"] == len(self.waiting), "3"
        order = list(self.photos.values())
        self.faces = sorted(review["faces"], key=lambda f: (order.index(f["photo_id"]), f["box"]))
        self.log, faces = log, {face["id"]: face for face in self.faces}
        for face_id, (_, student_id, _) in self.names.items():
            assert (faces[face_id]["student_id"], faces[face_id]["reviewed"]) == (
                student_id,
                True,
            ), "4"
        records = {each["student_id"]: each["status"] for each in review["students"]}
        for student_id, (_, status, when) in self.marks.items():
            if status in ("present", "late") or self.named_at.get(student_id, -1) < when:
                assert records[student_id] == status, "4"
        self.check_templates(faces)
        closed = review["session"]["state"] == "closed"
        for student_id, rate in self.course.rates().items():
            assert (rate is not None) == (closed and records[student_id] != "excused"), "9"

    def check_templates(self, faces):
        with self.gateway.runtime.work() as work:
            theirs = select(Template.face_id, Student.student_id).join(Student)
            rows = work.db.execute(theirs.where(Student.student_id.in_(self.ids))).all()
        assert {student_id for _, student_id in rows} == self.consenting, "7"
        learnt = {str(face_id): student_id for face_id, student_id in rows if face_id}
        for face_id, student_id in learnt.items():
            assert (faces[face_id]["student_id"], faces[face_id]["reviewed"]) == (
                student_id,
                True,
            ), "7"
        for face_id, (_, student_id, when) in self.names.items():
            if student_id in self.consenting and when > self.withdrew_at.get(student_id, -1):
                assert learnt.get(face_id) == student_id, "7"


@pytest.mark.one_database
def test_the_rules_hold_in_any_order(gateway, api, monkeypatch):
    # The machine decides when a pending photo is finished, so that a failure can be replayed.
    monkeypatch.setattr(gateway.runtime.jobs, "enqueue", lambda *arguments, **options: None)
    monkeypatch.setattr("adsum.gateway.photos.tasks.OVERDUE", timedelta(days=1))
    two = [accounts.person(api, "teacher") for _ in range(2)]
    run_state_machine_as_test(
        lambda: Classroom(gateway, api, two),
        settings=settings(
            max_examples=10,
            stateful_step_count=20,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        ),
    )


def test_the_rules_hold_when_all_of_it_happens_at_once(api):
    course = Course(api, students=5, grace_minutes=GRACE)
    session = course.session()
    faces = session.photograph(0, 1, 2, 8, STRANGER)["faces"]

    def correct(number, teacher):
        """Both go at the same faces. Each also marks a student of their own."""
        chance = random.Random(number)
        for status in STATUSES * 2:
            name = {"student_id": chance.choice([None, *course.ids[:3]])}
            teacher.call("PUT", f"/faces/{chance.choice(faces)['id']}/student", name)
            if chance.random() < 0.3:
                teacher.call("POST", f"{session.path}/undo")
            mark = f"{session.path}/attendance/{course.ids[3 + number]}"
            teacher.call("PUT", mark, {"status": status})

    def photograph():
        return [session.upload(scene(number))["id"] for number in range(len(SCENES))]

    def waver():
        for granted in (False, True, False):
            api.call("PUT", f"/students/{course.ids[0]}/consent", {"granted": granted})
            session.do("reopen" if granted else "close")

    two = [accounts.teacher(course) for _ in range(2)]
    with ThreadPoolExecutor(5) as pool:
        running = [pool.submit(correct, *each) for each in enumerate(two)]
        running += map(pool.submit, (waver, photograph, photograph))
    *_, sent, sent_again = (each.result() for each in running)

    review, _ = check_rules(session, GRACE)
    assert (sent, len(review["photos"])) == (sent_again, len(SCENES) + 1)
    assert [(s["status"], s["source"]) for s in review["students"][3:]] == [
        ("absent", "manual")
    ] * 2
    assert api.items(f"/students/{course.ids[0]}/photos") == []
    for student_id in course.ids[1:]:
        learnt = {each["face_id"] for each in api.items(f"/students/{student_id}/photos")}
        named = {
            f["id"] for f in review["faces"] if f["reviewed"] and f["student_id"] == student_id
        }
        assert learnt == named | {None}
