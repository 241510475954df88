"""Walks every route as callers who must not see or change a course that is not theirs."""

import pytest
from fastapi.concurrency import run_in_threadpool
from fastapi.routing import iter_route_contexts
from sqlalchemy import true

from adsum.gateway.audit.requests import RequestAudit
from adsum.gateway.kit.access import Caller
from tests.access.rule import ADMIN, ATTEND, MANAGE, OPEN, OWN, READ, STUDENT, all_rules
from tests.access.walk import REHEARSAL, Step, Walker
from tests.support import accounts
from tests.support.api import Api, Course

pytestmark = pytest.mark.one_database
TEACHES = {READ, ATTEND, MANAGE}


@pytest.fixture(autouse=True)
def rehearsals(monkeypatch):
    finish = RequestAudit.finish

    async def finish_or_undo(audit, response):
        if REHEARSAL not in audit._request.headers:
            return await finish(audit, response)
        if work := audit._work:
            await run_in_threadpool(work.db.rollback)
            work.after_commit[:] = work.after_rollback
        return None

    monkeypatch.setattr(RequestAudit, "finish", finish_or_undo)


@pytest.fixture(scope="module")
def routes(gateway):
    """Those in the OpenAPI document, and the pages and files that are left out of it."""
    return [
        (route.name, method, route.path)
        for route in iter_route_contexts(gateway.app.routes)
        for method in sorted((route.methods or {"GET"}) - {"HEAD"})
    ]


@pytest.fixture(scope="module")
def steps(routes):
    rules = all_rules()
    return [Step(*route, rule) for route in routes for rule in rules.get(route[0], [])]


def view(world, steps):
    """All that the course's teacher and student can read."""
    readers = dict.fromkeys((OWN, *TEACHES), world.teacher) | {STUDENT: world.student}
    replies = [
        (step, step.send(world, readers[step.rule.needs], rehearse=True))
        for step in steps
        if step.method == "GET" and step.rule.needs in readers and not step.rule.unsteady
    ]
    return {
        (str(step), step.template): (reply.status_code, reply.text if reply.text[:1] == "{" else "")
        for step, reply in replies
    }


def test_every_route_has_a_rule(gateway, routes):
    documented = {
        (operation["operationId"], method.upper())
        for operations in gateway.app.openapi()["paths"].values()
        for method, operation in operations.items()
    }
    assert documented <= {route[:2] for route in routes}
    names = [route[0] for route in routes]
    assert sorted(set(names) - set(all_rules())) == [], "Give these a rule in tests/access/rules/"
    assert sorted(set(all_rules()) - set(names)) == [], "These rules have no route"


def test_each_request_reaches_its_mark_for_the_rightful_caller(world, steps):
    """Or a refusal in the walk would prove nothing. Each has only what the rule says it needs."""
    rightful = {each: accounts.key(world.api, [each], [world.course]) for each in (READ, ATTEND)}
    rightful |= {MANAGE: world.teacher, STUDENT: world.student, ADMIN: world.api}
    faults = []
    for step in steps:
        if step.rule.needs in (OPEN, OWN) or step.rule.untried:
            continue
        for client in [rightful[step.rule.needs]] + [world.student] * step.rule.or_student:
            reply = step.send(world, client, rehearse=True)
            if not reply.is_success and reply.status_code != 409:
                faults.append(f"{step} answered {reply.status_code}: {reply.text}")
    assert not faults, "\n".join(faults)


def anonymous(world, elsewhere):
    return Walker(Api(world.gateway.url, None), world.course_secrets(), anonymous=True)


def the_student(world, elsewhere):
    return Walker(world.student, {world.course.ids[1]}, student=0)


def a_classmate(world, elsewhere):
    return Walker(accounts.student(world.course, 1), {world.course.ids[0]}, student=1)


def another_courses_student(world, elsewhere):
    return Walker(accounts.student(elsewhere), world.course_secrets())


def another_courses_teacher(world, elsewhere):
    return Walker(accounts.teacher(elsewhere), world.course_secrets())


def a_teacher_who_lists_the_students_id(world, elsewhere):
    theirs = Course(world.api, students=0)
    teacher = accounts.teacher(theirs)
    listed = {"student_id": world["student_id"], "name": f"Student {world['student_id']}"}
    teacher.call("POST", f"{theirs.path}/students", listed)
    secrets = world.course_secrets() - {world["student_id"], world["template_id"]}
    return Walker(teacher, secrets, borrows=TEACHES)


def an_admins_key_for_another_course(world, elsewhere):
    key = accounts.key(accounts.admin(world.api), sorted(TEACHES), [elsewhere])
    return Walker(key, world.course_secrets())


def a_key_that_only_reads(world, elsewhere):
    key = accounts.key(world.api, [READ], [world.course])
    return Walker(key, set(elsewhere.ids), holds={READ})


def the_assistant(world, elsewhere):
    return Walker(accounts.assistant(world.course), set(elsewhere.ids), holds={READ, ATTEND})


def the_teacher(world, elsewhere):
    return Walker(world.teacher, set(elsewhere.ids), holds=TEACHES)


CALLERS = [
    anonymous, the_student, a_classmate, another_courses_student, another_courses_teacher,
    a_teacher_who_lists_the_students_id, an_admins_key_for_another_course, a_key_that_only_reads,
    the_assistant, the_teacher,
]  # fmt: skip


@pytest.fixture(scope="module")
def walkers(world, elsewhere):
    return {caller: caller(world, elsewhere) for caller in CALLERS}


def test_nobody_sees_or_changes_what_is_not_theirs(world, steps, walkers):
    before = view(world, steps)
    faults = [
        f"{caller.__name__}: {fault}"
        for caller, walker in walkers.items()
        for step in steps
        if step.rule.needs not in walker.holds or step.method == "GET"
        for fault in walker.faults(world, step)
    ]
    assert not faults, "\n".join(faults)
    assert view(world, steps) == before


@pytest.mark.parametrize(
    ("check", "broken", "route", "fault"),
    [
        ("may", True, "get_course", "answered 200"),
        ("reaches", true(), "list_todays_sessions", "showed"),
    ],
)
def test_the_walk_notices_a_broken_check(
    world, steps, walkers, monkeypatch, check, broken, route, fault
):
    monkeypatch.setattr(Caller, check, lambda *_: broken)
    step = next(each for each in steps if each.name == route)
    assert fault in " ".join(walkers[another_courses_teacher].faults(world, step))
