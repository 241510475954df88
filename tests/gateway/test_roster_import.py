"""What an import does to a course, and who it takes each row to be."""

from concurrent.futures import ThreadPoolExecutor
from uuid import UUID, uuid4

import pytest

from adsum.gateway.courses.tables import Course as CourseRow
from adsum.gateway.roster.importer import import_roster
from adsum.gateway.roster.rows import Roster, Row
from tests.support import accounts, rosters
from tests.support.api import Course

HEADER = "student_id,name,email\n"
CANVAS = "Student,ID,SIS User ID,SIS Login ID,Section\n"
BLACKBOARD = "Last Name,First Name,Username,Student ID\n"


@pytest.fixture
def course(api):
    return Course(api, students=2, enrol=False)


@pytest.fixture
def empty(api):
    return Course(api, students=0)


@pytest.fixture
def new():
    """An id that no other test has."""
    return f"x{uuid4().hex[:10]}"


def send(course, text, client=None, **options):
    return (client or course.api).call(
        "POST", f"{course.path}/roster", file=text.encode(), **options
    )


def listed(course):
    students = course.api.items(f"{course.path}/students")
    return {each["student_id"]: (each["name"], each["email"]) for each in students}


def line(student_id):
    return f"{student_id},Student {student_id},{student_id}@example.edu\n"


def test_one_person_is_one_student_whichever_lms_sent_them(api, empty):
    for data in rosters.samples().values():
        api.call("POST", f"{empty.path}/roster", file=data)
        again = api.call("POST", f"{empty.path}/roster", file=data)
        assert (again["added"], again["changed"], again["unchanged"]) == ([], [], 3)
    assert listed(empty) == {key: (name, email) for key, name, email in rosters.CLEAN}
    aliases = {each["system"]: each["value"] for each in api.items("/students/00123/aliases")}
    logins = dict.fromkeys(["canvas-login", "blackboard", "brightspace"], "one")
    assert aliases == {"canvas": "4021", "oneroster": "u0"} | logins
    api.call("DELETE", "/students/00123/aliases", system="canvas")
    assert len(api.items("/students/00123/aliases")) == 4


def test_a_dry_run_says_what_the_import_then_does(course, new):
    before, (first, second) = listed(course), course.ids
    text = f"student_id,name,section\n{first},Student Renamed,Lab\n{new},Student New,Lab\n,No Id,\n"
    planned = send(course, text, dry_run=True, replace=True)
    assert [planned[key] for key in ("added", "changed", "removed")] == [[new], [first], [second]]
    assert [each["line"] for each in planned["skipped"]] == [4]
    assert (listed(course), course.api.items(f"{course.path}/sections")) == (before, [])
    course.api.refusal(404, "GET", f"/students/{new}")
    assert send(course, text, replace=True) == planned | {"dry_run": False}
    assert listed(course) == {
        first: ("Student Renamed", before[first][1]),
        new: ("Student New", None),
    }


def test_nobody_is_dropped_without_replace_and_a_leaver_keeps_their_history(course):
    session = course.session()
    session.mark(1, "present")
    session.do("close")
    text = HEADER + line(course.ids[0])
    assert send(course, text)["removed"] == []
    assert send(course, f"{text}{course.ids[1]},,\n", replace=True)["removed"] == []
    assert send(course, text, replace=True)["removed"] == [course.ids[1]]
    assert course.rates()[course.ids[1]] == 100
    assert send(course, HEADER + line(course.ids[1]))["added"] == [course.ids[1]]


def test_a_refused_file_changes_nothing(api, course, new):
    before, path = listed(course), f"{course.path}/roster"
    clash = f"{HEADER}{line(new)}{course.ids[0]},One,\n{course.ids[0]},Another,\n"
    assert "Lines 3 and 4" in api.refusal(422, "POST", path, file=clash.encode(), replace=True)
    delta = rosters.oneroster(mode="delta")
    assert "only changes" in api.refusal(422, "POST", path, file=delta, replace=True)
    assert api.send_file("POST", path, file=b"a,b\n1,2").json()["columns"] == ["a", "b"]
    assert listed(course) == before
    assert send(course, f"a,b\n{new},Student 1", student_id="a", name="b")["added"] == [new]


def test_a_student_whom_the_teacher_dropped_stays_dropped(api, course):
    (own,) = api.items(f"{course.path}/memberships", student_id=course.ids[0])
    api.call("PUT", f"/memberships/{own['id']}", {"dropped_on": "2020-01-01"})
    assert "stays dropped" in send(course, HEADER + line(course.ids[0]))["notes"][0]["reason"]
    assert list(listed(course)) == course.ids[1:]


def test_the_same_id_in_two_lmss_is_two_people(empty, new):
    send(empty, f"{CANVAS}Student 1,{new},,login{new},\n")
    send(empty, f"{BLACKBOARD}1,Student,{new},\n")
    assert list(listed(empty)) == [f"blackboard-{new}", f"canvas-{new}"]


def test_a_stand_in_id_gives_way_to_the_institutions(empty, new):
    without = f"{CANVAS}Student 1,{new},,login{new},\n"
    send(empty, without)
    send(empty, f"name,email\nStudent 2,{new}@example.edu\n")
    assert send(empty, f"{CANVAS}Student 1,{new},1{new},login{new},\n")["changed"] == [f"1{new}"]
    assert send(empty, f"{HEADER}2{new},Student 2,{new}@example.edu\n")["changed"] == [f"2{new}"]
    assert send(empty, without)["unchanged"] == 1
    assert send(empty, f"name,email\nStudent 2,{new.upper()}@example.edu\n")["unchanged"] == 1
    assert list(listed(empty)) == [f"1{new}", f"2{new}"]


def test_an_alias_never_joins_two_institution_ids(empty, new):
    send(empty, f"{CANVAS}Student 1,{new},1{new},,\n")
    reply = send(empty, f"{CANVAS}Student 1,{new},2{new},,\n")
    assert reply["added"] == [f"2{new}"]
    assert "merge" in reply["notes"][0]["reason"]


def test_zeros_that_a_spreadsheet_lost_make_no_second_student(course):
    student_id = course.ids[0]
    reply = send(course, f"{HEADER}{student_id.lstrip('0')},Student {student_id},\n")
    assert (reply["added"], reply["unchanged"]) == ([], 1)
    assert len(send(course, f"{HEADER}{student_id.lstrip('0')},Someone Else,\n")["added"]) == 1


def test_a_teacher_cannot_change_a_student_of_another_course(course, empty):
    teacher, victim = accounts.teacher(empty), course.ids[0]
    before = listed(course)[victim]
    for _ in range(2):
        reply = send(empty, f"{HEADER}{victim},{before[0]} Junior,thief@example.edu\n", teacher)
        assert "keeps the stored name and email" in reply["notes"][0]["reason"]
    assert listed(empty) == {victim: before}


def test_an_id_alone_does_not_give_a_teacher_another_courses_student(course, empty):
    teacher, victim = accounts.teacher(empty), course.ids[0]
    reply = send(empty, f"{HEADER}{victim},Someone Else,else@example.edu\n", teacher)
    assert (reply["added"], len(reply["skipped"])) == ([], 1)
    assert "Student" not in str(reply)
    body = {"student_id": victim, "name": "Student"}
    assert "another name" in teacher.refusal(409, "POST", f"{empty.path}/students", body)
    assert listed(empty) == {}


def test_a_teacher_corrects_a_student_who_is_only_theirs(empty, new):
    teacher = accounts.teacher(empty)
    send(empty, f"{HEADER}{new},Studnet 1,typo@example.edu\n", teacher)
    assert send(empty, f"{HEADER}{new},Student 1,{new}@example.edu\n", teacher)["changed"] == [new]
    assert listed(empty) == {new: ("Student 1", f"{new}@example.edu")}


def test_an_lms_user_who_copies_a_name_and_email_is_not_that_student(gateway, course, new):
    name, email = listed(course)[course.ids[0]]
    roster = Roster([Row(name=name, email=email, aliases={f"lti:{new}": "7"})])
    with gateway.runtime.work() as work:
        row = work.db.get_one(CourseRow, UUID(course.id))
        (added,) = import_roster(work, row, roster).added
        assert added.startswith("lti-")
        assert import_roster(work, row, roster).unchanged == 1


def test_imports_at_the_same_moment_make_each_student_once(api, new):
    one, other = Course(api, students=0), Course(api, students=0)
    lines = [line(f"{new}-{number}") for number in range(300)]
    jobs = [(one, lines), (one, lines), (other, lines[::-1])]
    with ThreadPoolExecutor(3) as pool:
        replies = list(pool.map(lambda job: send(job[0], HEADER + "".join(job[1])), jobs))
    assert sorted(len(reply["added"]) for reply in replies) == [0, 300, 300]
    assert len(api.items("/students", search=new.upper(), limit=1000)) == 300
    assert len(api.items(f"{one.path}/memberships", limit=1000)) == 300
