"""OpenID Connect, against `oidc-provider-mock`."""

import uuid
from urllib.parse import parse_qsl

import httpx
import pytest
from authlib.oauth2.rfc7636 import create_s256_code_challenge
from oidc_provider_mock._app import OpenIDCode
from pydantic import SecretStr

from adsum.errors import AdsumError
from adsum.gateway.settings import GatewaySettings
from tests.support import accounts
from tests.support.api import Course
from tests.support.oidc import running_provider
from tests.support.processes import free_port

pytestmark = pytest.mark.filterwarnings("ignore::authlib.deprecate.AuthlibDeprecationWarning")
APP = "edu.example.adsum:/signed-in"


@pytest.fixture(scope="module")
def provider():
    with (
        running_provider() as url,
        httpx.Client(base_url=url, timeout=120, trust_env=False) as client,
    ):
        yield client


@pytest.fixture(autouse=True)
def settings(configure, gateway, provider):
    configure(
        public_url=gateway.url,
        oidc_issuer=str(provider.base_url),
        oidc_client_id="adsum",
        oidc_client_secret=SecretStr("a secret"),
        app_redirect_uris=[APP],
    )


@pytest.fixture
def visit(provider, stranger):
    """Goes as far as the provider's answer, and gives the URL that it sends the browser to."""

    def as_user(email, subject=None, verified=True, form=None, **query):
        subject = subject or uuid.uuid4().hex
        provider.put(f"/users/{subject}", json={"email": email, "email_verified": verified})
        start = stranger.get("/auth/oidc/start", params=query).headers["location"]
        assert "code_challenge_method=S256" in start
        return provider.post(start, data=form or {"sub": subject}).headers["location"]

    return as_user


def outcome(browser, callback):
    return dict(parse_qsl(browser.get(callback).headers["location"].partition("?")[2]))


def only(claims):
    """The mock's hook for what an ID token says of its user."""
    return lambda self, user, scope: claims | {"sub": user.sub}


def signed_in(gateway, browser, callback):
    return accounts.follow(gateway.url, browser.get(callback).headers["location"]).me


def test_a_student_signs_in_and_lands_where_they_were_going(course, gateway, stranger, visit):
    assert stranger.call("GET", "/auth/methods")["oidc"]
    ending = outcome(stranger, visit(f"{course.ids[0]}@Example.edu", next="/me/face"))
    assert (ending["next"], ending["go"]) == ("/me/face", "1")
    tokens = stranger.call("POST", "/auth/code", {"code": ending["code"]})
    assert accounts.with_tokens(gateway.url, tokens).me["student_id"] == course.ids[0]


def test_the_subject_decides_after_the_first_time(api, gateway, stranger, visit):
    teacher, admin, subject = (
        accounts.person(api, "teacher").me,
        accounts.admin(api).me,
        uuid.uuid4().hex,
    )
    assert signed_in(gateway, stranger, visit(teacher["email"], subject))["id"] == teacher["id"]
    assert signed_in(gateway, stranger, visit(admin["email"], subject))["id"] == teacher["id"]
    assert outcome(stranger, visit(teacher["email"])) == {"error": "no_account"}


@pytest.mark.one_database
def test_a_student_whose_address_changes_keeps_their_record(api, gateway, stranger, visit):
    course, subject, new = Course(api, 1, enrol=False), uuid.uuid4().hex, accounts.address()
    (student_id,) = course.ids
    first = signed_in(gateway, stranger, visit(f"{student_id}@example.edu", subject))
    assert signed_in(gateway, stranger, visit(new, subject))["student_id"] == student_id
    roster = f"student_id,name,email\n{student_id},Renamed,{new}".encode()
    api.call("POST", f"{course.path}/roster", file=roster)

    api.call("PATCH", f"/accounts/{first['id']}", {"disabled": True})
    assert outcome(stranger, visit(new, subject)) == {"error": "no_account"}
    api.call("PATCH", f"/accounts/{first['id']}", {"disabled": False})
    assert signed_in(gateway, stranger, visit(new, subject))["student_id"] == student_id


@pytest.mark.parametrize("verified", [False, None, "false"])
def test_an_unverified_address_opens_nothing(api, stranger, visit, verified):
    callback = visit(accounts.admin(api).me["email"], verified=verified)
    assert outcome(stranger, callback) == {"error": "unverified"}


@pytest.mark.one_database
@pytest.mark.parametrize(
    ("claims", "opens"),
    [
        ({"xms_edov": True}, True),
        ({"email_verified": "true"}, True),
        ({}, False),
        ({"xms_edov": False}, False),
        ({"xms_edov": True, "email_verified": False}, False),
    ],
)
def test_providers_vouch_for_an_address_in_their_own_ways(
    api, monkeypatch, stranger, visit, claims, opens
):
    email = accounts.admin(api).me["email"]
    in_token = claims | {"email": email}
    monkeypatch.setattr(OpenIDCode, "generate_user_info", only(in_token))
    assert ("code" in outcome(stranger, visit(email, verified=None))) == opens


@pytest.mark.one_database
@pytest.mark.parametrize("in_token", [{}, {"email_verified": True}])
def test_the_address_may_be_in_userinfo_alone(api, monkeypatch, stranger, visit, in_token):
    monkeypatch.setattr(OpenIDCode, "generate_user_info", only(in_token))
    assert "code" in outcome(stranger, visit(accounts.admin(api).me["email"]))


def test_an_unknown_or_lookalike_address_opens_nothing(api, stranger, visit):
    email = accounts.person(api, "admin", f"k{accounts.address()}").me["email"]
    for other in (accounts.address(), "\N{KELVIN SIGN}" + email[1:]):
        assert outcome(stranger, visit(other)) == {"error": "no_account"}


@pytest.mark.one_database
def test_a_callback_works_only_in_the_browser_that_began_it(api, stranger, visit):
    email = accounts.admin(api).me["email"]
    callback = visit(email)
    assert outcome(api, callback) == {"error": "failed"}
    visit(email)
    assert outcome(stranger, callback) == {"error": "failed"}


@pytest.mark.one_database
def test_a_code_from_another_attempt_is_refused(api, stranger, visit):
    email = accounts.admin(api).me["email"]
    stolen, own = httpx.URL(visit(email)), httpx.URL(visit(email))
    injected = own.copy_set_param("code", stolen.params["code"])
    assert outcome(stranger, injected) == {"error": "failed"}


@pytest.mark.one_database
def test_a_refusal_and_a_provider_that_is_down_are_told_apart(configure, stranger, visit):
    assert outcome(stranger, visit("a@example.edu", form={"action": "deny"})) == {"error": "denied"}
    configure(oidc_issuer=f"http://127.0.0.1:{free_port()}")
    assert outcome(stranger, "/auth/oidc/start") == {"error": "failed"}


@pytest.mark.one_database
def test_a_native_app_must_hold_its_verifier(api, stranger, visit):
    email, subject, verifier = accounts.admin(api).me["email"], uuid.uuid4().hex, "v" * 43
    query = {"redirect_uri": APP, "code_challenge": create_s256_code_challenge(verifier)}
    for held, status in ((None, 401), ("w" * 43, 401), (verifier, 200)):
        ending = outcome(stranger, visit(email, subject, state="mine", **query))
        assert ending["state"] == "mine"
        body = {"code": ending["code"], "code_verifier": held}
        assert stranger.post("/auth/code", json=body).status_code == status
    for wrong in (query | {"redirect_uri": "https://example.com"}, {"redirect_uri": APP}):
        assert "redirect_uri" in stranger.refusal(422, "GET", "/auth/oidc/start", **wrong)


@pytest.mark.one_database
def test_half_a_configuration_stops_the_start():
    with pytest.raises(AdsumError, match="ADSUM_OIDC_CLIENT_SECRET"):
        GatewaySettings.read(oidc_issuer="https://id.example.edu", oidc_client_id="adsum")


@pytest.mark.one_database
@pytest.mark.parametrize("wrong", [{"iss": "https://example.com"}, {"aud": "another"}, {"exp": 1}])
def test_an_id_token_that_is_not_for_us_now_is_refused(api, monkeypatch, stranger, visit, wrong):
    claims = OpenIDCode.get_client_claims
    monkeypatch.setattr(OpenIDCode, "get_client_claims", lambda *given: claims(*given) | wrong)
    assert outcome(stranger, visit(accounts.admin(api).me["email"])) == {"error": "failed"}
