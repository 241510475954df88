"""Signed-in clients of each role, and the mail that a gateway without SMTP writes."""

import email
import email.policy
import re
import uuid

from sqlalchemy import update

from tests.support.api import Api
from tests.support.processes import wait_until


def root_of(api):
    return str(api.base_url).removesuffix("/v1/")


def address():
    return f"{uuid.uuid4().hex[:12]}@example.edu"


def code_in(text):
    return re.search(r"[?&]code=([\w-]+)", text)[1]


def sign_in_url(api, account_id):
    """`api` is an admin's."""
    return api.call("POST", f"/accounts/{account_id}/sign-in-link")["url"]


def with_tokens(url, tokens):
    client = Api(url, tokens["access_token"])
    client.tokens, client.me = tokens, client.call("GET", "/me")
    return client


def follow(url, link):
    """A client signed in by this link, or by the one in this text."""
    with Api(url, None) as stranger:
        return with_tokens(url, stranger.call("POST", "/auth/code", {"code": code_in(link)}))


def person(api, role, email=None):
    """Signs in the account with this address, made with this role if there is none."""
    body = {"email": email or address(), "name": f"A {role}", "role": role}
    found = api.items("/accounts", search=body["email"])
    account = found[0] if found else api.call("POST", "/accounts", body)
    return follow(root_of(api), sign_in_url(api, account["id"]))


def admin(api):
    return person(api, "admin")


def teacher(course):
    """Who may also make courses."""
    return _on_staff(course, person(course.api, "teacher"), "teacher")


def assistant(course):
    return _on_staff(course, person(course.api, "member"), "assistant")


def student(course, number=0):
    record = course.api.call("GET", f"/students/{course.ids[number]}")
    return person(course.api, "member", record["email"])


def key(api, permissions, courses=None):
    """A key that `api`'s caller owns."""
    course_ids = courses and [course.id for course in courses]
    body = {"name": "A key", "permissions": permissions, "course_ids": course_ids}
    made = api.call("POST", "/keys", body)
    client = Api(root_of(api), made["key"])
    client.key = made
    return client


def written_mail(gateway, to):
    files = sorted((gateway.runtime.settings.data_dir / "mail").glob("*.eml"))
    mails = (
        email.message_from_bytes(content, policy=email.policy.default)
        for content in (path.read_bytes() for path in files)
        if to.lower().encode() in content.lower()
    )
    return [mail for mail in mails if mail["To"].lower() == to.lower()]


def mails_to(gateway, to, count=1, about=""):
    """Waits for this many with `about` in the subject. Oldest first."""

    def enough():
        mails = [mail for mail in written_mail(gateway, to) if about in mail["Subject"]]
        return len(mails) >= count and mails

    return wait_until(enough)


def by_link(gateway, email):
    """Asks for a link, as a person does, and follows it."""
    count = len([m for m in written_mail(gateway, email) if "Sign in" in m["Subject"]])
    with Api(gateway.url, None) as stranger:
        stranger.call("POST", "/auth/link", {"email": email})
    return follow(gateway.url, mails_to(gateway, email, count + 1, "Sign in")[-1].get_content())


def change_rows(gateway, table, where, **values):
    """To make time pass."""
    with gateway.runtime.work() as work:
        work.db.execute(update(table).where(where).values(values))


def _on_staff(course, client, role):
    course.api.call("POST", f"{course.path}/staff", {"email": client.me["email"], "role": role})
    client.me = client.call("GET", "/me")
    return client
