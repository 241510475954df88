import json
import time
from base64 import urlsafe_b64encode
from functools import cache
from html import unescape

import httpx
import pytest
from joserfc import jws
from joserfc.jwk import OctKey, RSAKey

from adsum.gateway.lti import tokens
from adsum.gateway.lti.messages import Member, Role
from adsum.gateway.lti.platforms import frame_origins
from tests.support.api import Course
from tests.support.lms import CLAIM, LEARNER, ROLE, TEACHER, Visitor, key_pair

ASSISTANT = [*TEACHER, f"{ROLE}/Instructor#TeachingAssistant"]
VOCABULARY = "http://purl.imsglobal.org/vocab"


def refusal(reply, status=403):
    assert (reply.status_code, reply.headers["content-type"][:9]) == (status, "text/html")
    return unescape(reply.text)


def signed_again(form, key=None, algorithm="RS256", **changes):
    token = jws.extract_compact(form["id_token"].encode())
    header, claims = token.headers() | {"alg": algorithm}, json.loads(token.payload) | changes
    if algorithm == "none":
        parts = (urlsafe_b64encode(json.dumps(each).encode()) for each in (header, claims))
        return form | {"id_token": b".".join(parts).decode().replace("=", "") + "."}
    signed = jws.serialize_compact(header, json.dumps(claims), key or private_key(0))
    return form | {"id_token": signed}


@cache
def private_key(number):
    return RSAKey.import_key(key_pair(number)[1])


def test_a_teachers_first_launch_makes_the_course_and_fills_it(lms, visitor, teacher):
    course = teacher.call("GET", teacher.page)
    assert (course["code"], course["name"]) == ("BIO101", "Biology")
    assert [each["student_id"] for each in teacher.items(f"{teacher.page}/students")] == lms.ids
    me = teacher.call("GET", "/me")
    assert [each["role"] for each in me["courses"]] == ["teacher"]
    again = visitor.launch("teacher")
    assert (again.page, again.call("GET", "/me")["id"]) == (teacher.page, me["id"])
    teacher.refusal(403, "GET", "/lti/platforms")


def test_a_student_is_themselves_and_no_more(lms, visitor, teacher):
    late = lms.add("late")["lis_person_sourcedid"]
    for user, student_id in [("s1", lms.ids[1]), ("late", late)]:
        student = visitor.launch(user)
        assert student.page == f"/me{teacher.page}"
        assert student.call("GET", "/me")["student_id"] == student_id
        assert student.get(f"{teacher.page}/students").status_code in (403, 404)


@pytest.mark.one_database
def test_only_a_teacher_sets_a_course_up(visitor):
    assert "teacher has to open" in refusal(visitor.finish(visitor.begin("s0")))


@pytest.mark.one_database
def test_a_role_follows_the_latest_launch(lms, visitor, teacher):
    lms.add("helper", ASSISTANT)
    helper = visitor.launch("helper")
    assert [each["role"] for each in helper.call("GET", "/me")["courses"]] == ["assistant"]
    lms.add("helper", [f"{ROLE}#Mentor"])
    assert "teachers, assistants" in refusal(visitor.finish(visitor.begin("helper")))
    helper.refusal(404, "GET", teacher.page)


@pytest.mark.parametrize(
    ("roles", "role"),
    [
        (["Instructor"], Role.TEACHER),
        (["Learner"], Role.STUDENT),
        ([f"{ROLE}/Learner#NonCreditLearner"], Role.STUDENT),
        ([f"{ROLE}/Learner#Instructor"], Role.STUDENT),
        (ASSISTANT, Role.ASSISTANT),
        ([*LEARNER, f"{VOCABULARY}/lis/v2/institution/person#Instructor"], Role.STUDENT),
        ([f"{VOCABULARY}/lis/v2/system/person#Administrator"], Role.NONE),
        ([*LEARNER, f"{VOCABULARY}/lti/system/person#TestUser"], Role.PREVIEW),
        ([], Role.NONE),
    ],
)
def test_only_roles_in_the_course_count(roles, role):
    assert Member(user_id="1", roles=roles).role == role


def test_a_replayed_launch_is_refused_even_with_its_cookie(visitor):
    form = visitor.begin("teacher")
    cookies = httpx.Cookies(visitor.cookies)
    assert visitor.finish(form).status_code == 303
    assert "has ended" in refusal(visitor.finish(form))
    visitor.cookies = cookies
    assert "used already" in refusal(visitor.finish(form))


@pytest.mark.one_database
def test_a_launch_is_of_no_use_in_another_browser(lms, visitor):
    form = visitor.begin("teacher")
    (secret,) = visitor.cookies.values()
    with Visitor(lms) as other:
        assert "another browser" in refusal(other.finish(form))
        assert "nonce" in refusal(other.finish(form | {"state": other.begin("s0")["state"]}))
        other.headers.update({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "iframe"})
        assert "another browser" in refusal(other.finish(form | {"secret": secret}))
    assert visitor.finish(form).status_code == 303


@pytest.mark.one_database
def test_an_expired_or_wrongly_signed_or_misdirected_launch_is_refused(visitor):
    assert "expired" in refusal(visitor.finish(visitor.begin("teacher", lifetime=-120)))
    form, moment = visitor.begin("teacher"), int(time.time())
    for change, cause in [
        ({"key": private_key(1)}, "signature"),
        ({"algorithm": "none"}, "signature"),
        ({"key": OctKey.generate_key(), "algorithm": "HS256"}, "signature"),
        ({"iat": moment - 3000}, "expired"),
        ({"iat": moment + 3000}, "not valid"),
        ({"exp": None}, "exp"),
        ({"iss": "https://lms.example.edu"}, "iss"),
        ({"aud": "another"}, "aud"),
        ({"azp": "another"}, "azp"),
        ({"sub": ""}, "sub"),
        ({f"{CLAIM}/deployment_id": "<2>"}, "deployment '<2>'"),
        ({f"{CLAIM}/message_type": "LtiDeepLinkingRequest"}, "plain LTI"),
        ({f"{CLAIM}/context": None}, "inside a course"),
    ]:
        reply = visitor.finish(signed_again(form, **change))
        assert cause in refusal(reply)
        assert "<2>" not in reply.text
    for token in ["", "a.b.c", "W10.e30.", "é"]:
        assert "signature" in refusal(visitor.finish(form | {"id_token": token}))
    assert "did not begin" in refusal(visitor.finish(form | {"state": "x"}))
    assert visitor.finish(signed_again(form)).status_code == 303


@pytest.mark.one_database
def test_a_platform_may_change_its_key(lms, visitor, teacher, monkeypatch):
    monkeypatch.setattr(tokens, "_KEYS_FRESH", 0)
    visitor.launch("s0")
    lms.use_key(1)
    visitor.launch("s0")
    assert sum(each.path.startswith("/jwks") for each in lms.server.requests) == 2


@pytest.mark.one_database
def test_a_login_may_be_a_form_and_needs_a_registration(api, lms, visitor, gateway):
    url = httpx.URL(lms.login_url("teacher"))
    login, fields = url.copy_with(query=None), dict(url.params)
    assert visitor.post(login, data=fields).headers["location"].startswith(f"{lms.url}/auth?")
    assert "client id" in refusal(visitor.post(login, data=fields | {"client_id": "x"}), 404)
    assert "not an LTI" in refusal(visitor.get(login), 400)
    with gateway.runtime.work() as work:
        assert lms.url in frame_origins(work.db)
    api.call("PATCH", lms.path, {"enabled": False})
    assert "No LMS" in refusal(visitor.get(url), 404)


@pytest.mark.one_database
def test_an_origin_cannot_add_to_the_policy(api, lms):
    for origin in ["https://a.example.edu;script-src", "https://*.example.edu", "*"]:
        assert "origins" in api.refusal(422, "PATCH", lms.path, {"origins": [origin]})
    changed = api.call("PATCH", lms.path, {"origins": ["https://LMS.example.edu/courses/1"]})
    assert changed["origins"] == ["https://lms.example.edu"]


def test_a_link_moves_to_a_course_that_was_here_before(api, visitor, teacher):
    body = {"course_id": (earlier := Course(api, students=0)).id}
    teacher.refusal(404, "PATCH", f"{teacher.page}/lti", body)
    api.call("PATCH", f"{teacher.page}/lti", body)
    assert visitor.launch("teacher").page == earlier.path
