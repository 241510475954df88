import pytest

from tests.support.lms import LEARNER, TEACHER


def sync(teacher):
    return teacher.call("POST", f"{teacher.page}/lti/roster")


def ids(teacher):
    return [each["student_id"] for each in teacher.items(f"{teacher.page}/students")]


def test_a_sync_adds_changes_and_drops_only_the_lmss_own(lms, teacher):
    guest = f"9{lms.prefix}"
    teacher.call(
        "POST", f"{teacher.page}/roster", file=f"student_id,name\n{guest},A Guest".encode()
    )
    del lms.members["s0"]
    lms.add("s1", status="Inactive")
    lms.add("s2", name="Person Renamed", email="typed@example.edu")
    lms.add("test", [*LEARNER, "http://purl.imsglobal.org/vocab/lti/system/person#TestUser"])
    joined = lms.add("s5", email="not an address")["lis_person_sourcedid"]
    reply = sync(teacher)
    assert (reply["added"], reply["changed"]) == ([joined], [lms.ids[2]])
    assert reply["removed"] == lms.ids[:2]
    assert ids(teacher) == [*lms.ids[2:], joined, guest]
    assert teacher.call("GET", f"/students/{lms.ids[2]}")["email"].startswith(lms.prefix)
    assert sync(teacher)["unchanged"] == 4


def test_a_student_from_a_file_is_the_same_student(api, lms, visitor):
    api.call("POST", "/students", {"student_id": lms.ids[0], "name": "Person s0"})
    api.call("PUT", f"/students/{lms.ids[0]}/consent", {"granted": True})
    teacher = visitor.launch("teacher")
    assert teacher.items(f"{teacher.page}/students")[0]["consents"]


@pytest.mark.one_database
def test_an_id_in_doubt_opens_nobody_elses_record(api, lms, visitor, teacher):
    outsider = f"8{lms.prefix}"
    api.call("POST", "/students", {"student_id": outsider, "name": "Someone Else"})
    lms.add("copy", lis_person_sourcedid=lms.ids[0], name="Person s0")
    lms.add("clash", lis_person_sourcedid=outsider)
    lms.add("s1", lis_person_sourcedid=lms.ids[2])
    for _ in range(2):
        own = [visitor.launch(each).call("GET", "/me")["student_id"] for each in ("copy", "clash")]
        assert [each[:4] for each in own] == ["lti-"] * 2
        assert visitor.launch("s1").call("GET", "/me")["student_id"] == lms.ids[1]
        assert len(sync(teacher)["notes"]) == 2
    assert "merge" in teacher.call("GET", f"{teacher.page}/lti")["roster_problem"]


@pytest.mark.one_database
def test_ids_count_only_once_they_are_trusted(api, lms, visitor):
    api.call("PATCH", lms.path, {"trust_student_ids": False})
    lms.add("s0", name=None, email=None)
    teacher = visitor.launch("teacher")
    assert [each[:4] for each in ids(teacher)] == ["lti-"] * 5
    api.call("PATCH", lms.path, {"trust_student_ids": True})
    assert sync(teacher)["added"] == []
    assert ids(teacher) == lms.ids


@pytest.mark.one_database
def test_a_broken_or_empty_list_drops_nobody(lms, teacher):
    for answer, cause in [
        ((500, {}, b""), "answered 500"),
        ((200, {}, b"<html>"), "not a roster"),
        ((200, {"Link": '</members>; rel="next"'}, b'{"members": []}'), "next page"),
    ]:
        lms.intercept = lambda request, answer=answer: "page=2" in request.path and answer
        assert cause in teacher.refusal(422, "POST", f"{teacher.page}/lti/roster")
    lms.members = {"teacher": lms.members["teacher"]}
    assert sync(teacher)["removed"] == []
    assert ids(teacher) == lms.ids


@pytest.mark.one_database
def test_a_teacher_who_has_left_the_lmss_course_loses_this_one(lms, visitor, teacher):
    lms.add("second", TEACHER)
    second = visitor.launch("second")
    del lms.members["second"]
    sync(teacher)
    second.refusal(404, "GET", teacher.page)


def test_a_platform_that_cached_the_keys_follows_a_rotation(api, lms, teacher):
    cached = lms.get_tool_key_set()["keys"]
    published = api.call("POST", "/lti/keys")["keys"]
    assert published[1:] == cached[:2]
    assert not any("d" in key for key in published)
    sync(teacher)
    api.call("POST", "/lti/keys")
    assert "401" in teacher.refusal(422, "POST", f"{teacher.page}/lti/roster")
    lms.get_registration().set_tool_key_set(None)
    sync(teacher)
