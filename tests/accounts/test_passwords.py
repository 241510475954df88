import unicodedata
from datetime import timedelta
from uuid import UUID

import pytest
from sqlalchemy import select

from adsum.gateway.accounts.tables import Account, SignIn
from adsum.gateway.kit.database import now
from tests.support import accounts

NEW = "another long password"


def test_a_password_signs_in_however_its_accent_is_typed(gateway, stranger, login):
    typed = {
        "email": f" {login['email'].upper()} ",
        "password": unicodedata.normalize("NFD", login["password"]),
    }
    me = accounts.with_tokens(gateway.url, stranger.call("POST", "/auth/password", typed)).me
    assert (me["email"], me["has_password"]) == (login["email"], True)
    with gateway.runtime.work() as work:
        stored = work.db.scalar(select(Account.password_hash).filter_by(email=login["email"]))
    assert stored.startswith("$argon2id$")


@pytest.mark.one_database
def test_guessing_is_limited_and_tells_nobody_who_has_an_account(stranger, login):
    def guesses(email):
        body = {"email": email, "password": "a guess"}
        replies = [stranger.post("/auth/password", json=body) for _ in range(11)]
        assert int(replies[-1].headers["retry-after"]) > 0
        return [reply.status_code for reply in replies], replies[0].text

    known = guesses(login["email"])
    assert known[0] == [401] * 10 + [429]
    assert guesses(accounts.address()) == known
    stranger.refusal(429, "POST", "/auth/password", login)
    # The owner, from another address, is not locked out.
    elsewhere = {"X-Forwarded-For": "192.0.2.7"}
    assert stranger.post("/auth/password", json=login, headers=elsewhere).status_code == 200


def test_a_forgotten_password_is_replaced_after_signing_in_by_link(gateway, stranger, login):
    old_device = accounts.with_tokens(gateway.url, stranger.call("POST", "/auth/password", login))
    person = accounts.by_link(gateway, login["email"])
    assert "12" in person.refusal(422, "PUT", "/me/password", {"password": "short"})
    person.call("PUT", "/me/password", {"password": NEW})
    person.call("GET", "/me")
    old_device.refusal(401, "GET", "/me")
    stranger.refusal(401, "POST", "/auth/password", login)
    stranger.call("POST", "/auth/password", login | {"password": NEW})
    accounts.mails_to(gateway, login["email"], about="password was changed")


def test_an_old_sign_in_must_give_the_current_password(gateway, stranger, login):
    person = accounts.with_tokens(gateway.url, stranger.call("POST", "/auth/password", login))
    theirs = SignIn.account_id == UUID(person.me["id"])
    accounts.change_rows(gateway, SignIn, theirs, created_at=now() - timedelta(hours=1))
    person.refusal(403, "PUT", "/me/password", {"password": NEW})
    person.refusal(403, "PUT", "/me/password", {"password": NEW, "current_password": "wrong"})
    person.call("PUT", "/me/password", {"password": NEW, "current_password": login["password"]})


@pytest.mark.one_database
@pytest.mark.parametrize("text", [r"\ud800", r"\u0000", "é", "x" * 600])
def test_odd_text_is_refused_cleanly_at_every_door(stranger, text):
    bodies = {
        "password": f'{{"email": "a@example.edu", "password": "{text}"}}',
        "code": f'{{"code": "{text}", "code_verifier": "{text}"}}',
        "refresh": f'{{"refresh_token": "{text}"}}',
        "link": f'{{"email": "a@example.edu", "next": "{text}"}}',
    }
    for door, body in bodies.items():
        headers = {"Content-Type": "application/json"}
        assert stranger.post(f"/auth/{door}", content=body, headers=headers).status_code in (
            401,
            422,
        )
