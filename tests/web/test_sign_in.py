import re

import httpx
import pytest
from playwright.sync_api import expect
from pydantic import SecretStr

from tests.support.accounts import address, teacher
from tests.support.oidc import running_provider

pytestmark = pytest.mark.one_database

PASSWORD = "a long enough password"


def test_a_password_signs_in_until_the_user_signs_out(api, phone):
    email = address()
    api.call("POST", "/accounts", {"email": email, "name": "Teacher 1", "password": PASSWORD})
    phone.open("/account")
    phone.fill({"Email": email, "Password": "not the password"})
    phone.tap("Sign in")
    phone.sees("The email or the password is wrong.")
    phone.was_refused("401")
    phone.check("sign-in")

    phone.fill({"Password": PASSWORD})
    phone.tap("Sign in")
    phone.sees("Teacher 1")
    phone.page.reload()
    phone.sees("Teacher 1")
    phone.check("account")
    assert phone.page.evaluate("document.cookie") == ""
    assert "token" not in phone.page.evaluate("JSON.stringify(localStorage)")

    phone.tap("Change password")
    phone.fill({"New password": "short"})
    phone.tap("Save")
    phone.sees("New password: String should have at least 12 characters")
    phone.was_refused("422")
    phone.fill({"New password": f"another {PASSWORD}"})
    phone.tap("Save")
    phone.sees("Password saved.")

    phone.tap("Sign out")
    phone.sees("Sign in to Adsum")
    assert phone.page.evaluate("localStorage.length") == 0
    assert phone.context.cookies() == []


def test_an_emailed_link_waits_for_a_tap_and_works_once(course, gateway, phone):
    email = teacher(course).me["email"]
    phone.open(course.path)
    phone.tap("Email me a link instead")
    phone.fill({"Email": email})
    phone.tap("Send me a link")
    phone.sees("Check your email")
    phone.check("sign-in-mail")

    link = phone.follow_mail(gateway, email, "Sign in")
    expect(phone.control("Sign in")).to_be_visible()
    phone.page.reload()
    phone.tap("Sign in")
    phone.sees("No sessions yet")
    assert phone.page.url == f"{gateway.url}/#{course.path}"

    phone.page.goto(link)
    phone.tap("Sign in")
    phone.sees("This link has been used or has expired.")
    phone.was_refused("401")
    phone.tap("Carry on")
    phone.sees("No sessions yet")


def test_the_institution_signs_a_student_in(course, gateway, phone, monkeypatch):
    claims = {"email": f"{course.ids[0]}@example.edu", "email_verified": True}
    with running_provider() as issuer:
        httpx.put(f"{issuer}/users/{course.ids[0]}", json=claims, timeout=120, trust_env=False)
        settings = {"issuer": issuer, "client_id": "adsum", "client_secret": SecretStr("a secret")}
        for name, value in settings.items():
            monkeypatch.setattr(gateway.runtime.settings, f"oidc_{name}", value)
        # Its page names a style sheet on another site, and an icon that it does not have.
        phone.page.route(re.compile(r"^https:|favicon"), lambda route: route.fulfill(body=""))
        phone.open("/me/face")
        phone.tap(re.compile("^Continue with"))
        phone.page.locator("input[name=sub]").fill(course.ids[0])
        phone.page.keyboard.press("Enter")
        phone.sees("Download my data")


def test_a_session_that_has_ended_leads_to_sign_in(api, course, phone):
    person = teacher(course)
    phone.sign_in(api, person, course.path).sees("No sessions yet")
    person.call("DELETE", "/me/sign-ins")
    phone.tap("Students")
    phone.sees("Sign in to Adsum")
    assert phone.page.url.endswith(f"{course.path}/students")
    phone.was_refused("401")
