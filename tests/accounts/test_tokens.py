"""Access tokens, refreshing, the web app's cookie and signing out."""

import time
from datetime import timedelta
from uuid import UUID, uuid4

import pytest
from hypothesis import given
from hypothesis import strategies as st

from adsum.gateway.accounts import tokens
from adsum.gateway.accounts.tables import SignIn
from adsum.gateway.kit.cipher import Cipher
from adsum.gateway.kit.database import now
from tests.support import accounts
from tests.support.api import Api

OWN_PAGE = {"X-Adsum-CSRF": "1"}


@pytest.fixture
def person(api):
    return accounts.person(api, "teacher")


@pytest.fixture
def browser(api, person, stranger):
    """Holds the cookie."""
    body = {"code": accounts.code_in(accounts.sign_in_url(api, person.me["id"])), "cookie": True}
    assert stranger.post("/auth/code", json=body).status_code == 403
    stranger.reply = stranger.post("/auth/code", json=body, headers=OWN_PAGE)
    return stranger


def refreshing(held):
    return "POST", "/auth/refresh", {"refresh_token": held["refresh_token"]}


def age(gateway, person, **values):
    accounts.change_rows(gateway, SignIn, SignIn.account_id == UUID(person.me["id"]), **values)


def test_a_refresh_whose_reply_was_lost_can_be_repeated(gateway, person, stranger):
    stranger.call(*refreshing(person.tokens))
    again = stranger.call(*refreshing(person.tokens))
    newest = stranger.call(*refreshing(again))
    assert accounts.with_tokens(gateway.url, newest).me["id"] == person.me["id"]


def test_a_spent_refresh_token_ends_the_sign_in_for_both_holders(api, gateway, person, stranger):
    newer = stranger.call(*refreshing(person.tokens))
    age(gateway, person, refreshed_at=now() - timedelta(minutes=2))
    stranger.refusal(401, *refreshing(person.tokens))
    stranger.refusal(401, *refreshing(newer))
    Api(gateway.url, newer["access_token"]).refusal(401, "GET", "/me")
    assert api.items("/audit", account_id=person.me["id"])[0]["action"] == "refresh_token_reused"


def test_a_sign_in_runs_out(gateway, person, stranger):
    age(gateway, person, expires_at=now())
    person.refusal(401, "GET", "/me")
    stranger.refusal(401, *refreshing(person.tokens))


def test_an_access_token_lasts_fifteen_minutes_and_is_no_refresh_token(gateway, person, stranger):
    sealer = tokens.sealer(gateway.runtime.cipher, "access token")
    content = sealer.decrypt(person.tokens["access_token"])
    for minutes, status in ((12, 200), (16, 401)):
        token = sealer.encrypt_at_time(content, int(time.time()) - minutes * 60).decode()
        assert Api(gateway.url, token).get("/me").status_code == status
    Api(gateway.url, person.tokens["refresh_token"]).refusal(401, "GET", "/me")
    stranger.refusal(401, *refreshing({"refresh_token": person.tokens["access_token"]}))


def test_signing_out_ends_one_device_or_all(api, person, stranger):
    second, third = (accounts.person(api, "teacher", person.me["email"]) for _ in range(2))
    stranger.call("POST", "/auth/sign-out", {"refresh_token": person.tokens["refresh_token"]})
    person.refusal(401, "GET", "/me")
    second.call("DELETE", "/me/sign-ins")
    third.refusal(401, "GET", "/me")


def test_the_cookie_is_hidden_from_scripts_and_opens_no_other_route(browser):
    assert browser.reply.json()["refresh_token"] is None
    assert "HttpOnly" in browser.reply.headers["set-cookie"]
    assert "SameSite=strict" in browser.reply.headers["set-cookie"]
    assert browser.get("/me", headers=OWN_PAGE).status_code == 401
    refreshed = browser.post("/auth/refresh", json={}, headers=OWN_PAGE).json()
    assert (bool(refreshed["access_token"]), refreshed["refresh_token"]) == (True, None)
    browser.post("/auth/sign-out", json={}, headers=OWN_PAGE)
    assert not browser.cookies


def test_another_site_cannot_use_the_cookie(browser):
    for path in ("/auth/refresh", "/auth/sign-out"):
        for headers in ({}, OWN_PAGE | {"Sec-Fetch-Site": "same-site"}):
            assert browser.post(path, json={}, headers=headers).status_code == 403
        preflight = {"Origin": "https://example.com", "Access-Control-Request-Method": "POST"}
        assert "access-control-allow-origin" not in browser.options(path, headers=preflight).headers


def test_under_https_the_cookie_is_bound_to_the_host(configure, request):
    configure(public_url="https://attendance.example.edu")
    cookie = request.getfixturevalue("browser").reply.headers["set-cookie"]
    assert cookie.startswith("__Host-")
    assert "Secure" in cookie


@pytest.mark.one_database
@given(generation=st.integers(0, 2**31 - 1), place=st.integers(0, 90), letter=st.characters())
def test_a_changed_token_never_names_another_sign_in(generation, place, letter):
    cipher, sign_in = Cipher("a secret"), SignIn(id=uuid4(), generation=generation)
    token = tokens.refresh_token(cipher, sign_in)
    assert tokens.read_refresh_token(cipher, token) == (sign_in.id, generation)
    assert tokens.read_refresh_token(Cipher("another"), token) is None
    changed = token[:place] + letter + token[place + 1 :]
    assert tokens.read_refresh_token(cipher, changed) in (None, (sign_in.id, generation))
