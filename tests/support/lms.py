"""An LMS on loopback. The `lti1p3platform` library does the LTI; this gives it data and HTTP."""

import json
import uuid
from datetime import datetime
from functools import cache
from html import escape
from urllib.parse import parse_qsl, urlsplit

import httpx
from jwcrypto.jwk import JWK
from lti1p3platform.exceptions import LineItemNotFoundException, LtiException
from lti1p3platform.ltiplatform import LTI1P3PlatformConfAbstract
from lti1p3platform.membership import Context
from lti1p3platform.message_launch import LTIAdvantageMessageLaunchAbstract
from lti1p3platform.oidc_login import OIDCLoginAbstract
from lti1p3platform.registration import Registration
from lti1p3platform.request import Request
from lti1p3platform.response import generate_next_link
from lti1p3platform.score import UpdateScoreStatus
from lti1p3platform.service_connector import (
    AssignmentsGradesService,
    NamesRoleProvisioningService,
)

from tests.support.api import Api
from tests.support.receiver import Receiver

CLAIM = "https://purl.imsglobal.org/spec/lti/claim"
ROLE = "http://purl.imsglobal.org/vocab/lis/v2/membership"
TEACHER, LEARNER = [f"{ROLE}#Instructor"], [f"{ROLE}#Learner"]
HTML = {"Content-Type": "text/html"}


@cache
def key_pair(number):
    key = JWK.generate(kty="RSA", size=2048)
    return key.export_to_pem().decode(), key.export_to_pem(True, None).decode()


class Lms(LTI1P3PlatformConfAbstract):
    """One course, with the teacher `teacher` and the students `s0`, `s1` and so on."""

    def init_platform_config(self, tool, students=5):
        self.server = Receiver(self._answer).start()
        self.url, self.prefix = self.server.url, uuid.uuid4().hex[:8]
        self.members, self.columns, self.scores, self.posted = {}, {}, {}, []
        self.pages, self.intercept = {}, lambda request: None
        self.add("teacher", TEACHER)
        self.ids = [self.add(f"s{n}")["lis_person_sourcedid"] for n in range(students)]
        self._registration = (
            Registration()
            .set_iss(self.url)
            .set_client_id(self.prefix)
            .set_deployment_id("1")
            .set_oidc_login_url(tool["login_url"])
            .set_launch_url(tool["launch_url"])
            .set_tool_key_set_url(tool["jwks_url"])
        )
        self.use_key(0)

    def get_registration_by_params(self):
        return self._registration

    def use_key(self, number):
        public, private = key_pair(number)
        self._registration.set_platform_public_key(public).set_platform_private_key(private)

    def add(self, user, roles=LEARNER, **fields):
        self.members[user] = {
            "user_id": user,
            "roles": roles,
            "name": f"Person {user}",
            "email": f"{self.prefix}.{user}@example.edu",
            "lis_person_sourcedid": f"0{self.prefix}-{user}",
        } | fields
        return self.members[user]

    def register(self, api, **fields):
        body = {
            "name": "Test LMS",
            "issuer": self.url,
            "client_id": self.prefix,
            "deployment_ids": ["1"],
            "authorization_url": f"{self.url}/auth",
            "token_url": f"{self.url}/token",
            "jwks_url": f"{self.url}/jwks/{self.prefix}",
            "timezone": "Europe/London",
            "trust_student_ids": True,
        }
        self.path = f"/lti/platforms/{api.call('POST', '/lti/platforms', body | fields)['id']}"

    def login_url(self, user):
        return _Login(None, self).initiate_login(user)

    def launch_form(self, query, lifetime=300, **claims):
        """The library's answer to an authentication request."""
        member = self.members[query["login_hint"]]
        launch = _Launch(_Request({"get_data": query}), self).set_id_token_expiration(lifetime)
        launch.set_user_data(member["user_id"], member["roles"], member["name"], member["email"])
        launch.set_resource_link_claim("link-1")
        launch.set_launch_context_claim("course-1", None, "Biology", "BIO101")
        launch.set_nrps(f"{self.url}/members").set_ags(f"{self.url}/columns")
        sourced = {"person_sourcedid": member["lis_person_sourcedid"]}
        launch.set_extra_claims({f"{CLAIM}/lis": sourced} | claims)
        return launch.lti_launch()

    def grades(self):
        return {user: score.get("scoreGiven") for user, score in self.scores.items()}

    def _answer(self, received):
        url = urlsplit(received.path)
        query = dict(parse_qsl(url.query))
        if answer := self.intercept(received) or self.pages.get(url.path):
            return answer
        match url.path.split("/")[1:]:
            case ["jwks", _]:
                return _json(200, self.get_jwks())
            case ["auth"]:
                return 200, HTML, self._self_posting(self.launch_form(query))
            case ["token"]:
                try:
                    return _json(
                        200, self.get_access_token(dict(parse_qsl(received.body.decode())))
                    )
                except LtiException:
                    return _json(401, {})
            case ["members" | "columns", *_] as path:
                return self._serve(received, path, query)
        return 404, {}, b""

    storage_target = ""

    def _self_posting(self, form):
        fields = form | {"lti_storage_target": self.storage_target}
        inputs = "".join(f'<input name="{k}" value="{escape(v)}">' for k, v in fields.items())
        submit = "<script>document.forms[0].submit()</script>"
        return f'<form method="post" action="{form["launch_url"]}">{inputs}</form>{submit}'.encode()

    def _serve(self, received, path, query):
        paging = {"limit": 2} | {k: int(v) for k, v in query.items() if k in ("page", "limit")}
        request = _Request(
            {
                "method": received.method,
                "headers": httpx.Headers(received.headers),
                "get_data": paging,
                "json": json.loads(received.body or "null"),
            }
        )
        members = _Members(request, self, f"{self.url}/members")
        grades = _Grades(request, self, f"{self.url}/columns")
        match received.method, path:
            case "GET", ["members"]:
                reply = members.handle_resp(members.handle_get_members)
            case "GET", ["columns"]:
                reply = grades.handle_resp(grades.handle_get_lineitems)
            case "POST", ["columns"]:
                reply = grades.handle_resp(grades.handle_create_lineitem)
            case "GET", ["columns", item]:
                reply = grades.handle_resp(grades.handle_get_lineitem, line_item_id=item)
            case "POST", ["columns", item, "scores"] if query == {"type_id": "7"}:
                reply = grades.handle_resp(grades.handle_update_score, line_item_id=item)
        # As the library's Django adapter writes it.
        result = reply.result or {}
        link = {"Link": generate_next_link(result["next"])} if result.get("next") else {}
        return _json(reply.code, result.get("content", result), link)


class Visitor(httpx.Client):
    """A browser window with cookies and no scripts."""

    def __init__(self, lms):
        super().__init__(trust_env=False, timeout=120)
        self.lms = lms

    def begin(self, user, **options):
        """The form that the LMS would have this window post."""
        redirect = self.get(self.lms.login_url(user))
        assert redirect.status_code == 302, redirect.text
        return self.lms.launch_form(dict(httpx.URL(redirect.headers["location"]).params), **options)

    def finish(self, form):
        return self.post(form["launch_url"], data=form)

    def launch(self, user, **options):
        """A client signed in as that user, whose `page` is where the launch led."""
        reply = self.finish(self.begin(user, **options))
        assert reply.status_code == 303, reply.text
        site, _, route = reply.headers["location"].partition("/#")
        handoff = dict(parse_qsl(urlsplit(route).query))
        body, csrf = {"code": handoff["code"], "cookie": False}, {"X-Adsum-CSRF": "1"}
        tokens = self.post(f"{site}/v1/auth/code", json=body, headers=csrf).json()
        client = Api(site, tokens["access_token"])
        client.page = handoff["next"]
        return client


def _json(status, body, headers=None):
    return status, {"Content-Type": "application/json"} | (headers or {}), json.dumps(body).encode()


def _page(items, page, limit):
    return {"content": items[(page - 1) * limit :][:limit], "has_next": page * limit < len(items)}


class _Request(Request):
    def build_metadata(self, request):
        return request


class _Login(OIDCLoginAbstract):
    _lti_message_hint = "link-1"

    def set_lti_message_hint(self):
        pass

    def get_redirect(self, url):
        return url


class _Launch(LTIAdvantageMessageLaunchAbstract):
    def render_launch_form(self, launch_data):
        return launch_data


class _Members(NamesRoleProvisioningService):
    def get_member_data_page(self, page=1, limit=None):
        return _page(list(self.platform_config.members.values()), page, limit)

    def get_context_by_id(self):
        return Context("course-1", "BIO101", "Biology")


class _Grades(AssignmentsGradesService):
    update_lineitem = delete_lineitem = get_results = None

    def find_lineitems(self, page=1, limit=None):
        return _page(list(self.platform_config.columns.values()), page, limit)

    def find_lineitem(self, line_item_id):
        if line_item_id not in self.platform_config.columns:
            raise LineItemNotFoundException
        return self.platform_config.columns[line_item_id]

    def create_lineitem(self, creation_data):
        lms, key = self.platform_config, uuid.uuid4().hex
        # With a query, as Moodle's have.
        lms.columns[key] = creation_data | {"id": f"{lms.url}/columns/{key}?type_id=7"}
        return lms.columns[key]

    def update_score(self, line_item_id, score):
        """Compares whole seconds, as Moodle does."""
        self.find_lineitem(line_item_id)
        lms, user = self.platform_config, score["userId"]
        lms.posted.append(user)
        if user in lms.scores and _second(score) <= _second(lms.scores[user]):
            return UpdateScoreStatus.OLD_TIMESTAMP
        lms.scores[user] = score
        return UpdateScoreStatus.SUCCESS


def _second(score):
    return int(datetime.fromisoformat(score["timestamp"]).timestamp())
