import re

import pytest
from playwright.sync_api import expect

from tests.support import accounts
from tests.support.api import Api
from tests.support.processes import wait_until
from tests.support.receiver import Receiver, allow_loopback

pytestmark = pytest.mark.one_database


@pytest.fixture
def admin(api, phone):
    return phone.sign_in(api, accounts.admin(api), "/admin")


def test_an_admin_manages_accounts_and_keys_and_reads_the_log(admin, gateway):
    admin.sees("SMTP")
    admin.check("admin")
    email = accounts.address()
    admin.tap_row("Teachers and administrators")
    admin.field("Name or email").fill(email)
    admin.tap("Search")
    admin.sees("Nobody matches.")
    admin.tap("New account")
    admin.fill({"Name": "Teacher 2", "Email": email})
    admin.tap("Create account", "Options for Teacher 2", "Disable")
    admin.sees("Disabled")
    admin.check("admin-accounts")

    admin.open("/keys")
    admin.tap("Add key")
    admin.fill({"Name": email})
    admin.tap("Save")
    admin.sees("It is not shown again.")
    admin.check("admin-key")
    with Api(gateway.url, admin.front.locator("code").inner_text()) as script:
        script.call("GET", "/courses")
        admin.tap("Close", f"Options for {email}", "Remove", "Remove")
        admin.sees_no(email)
        script.refusal(401, "GET", "/courses")

    admin.open("/admin/audit")
    admin.tap("Filter")
    admin.fill({"Kind": "Access"})
    admin.tap("Show")
    expect(admin.control("Show all")).to_be_visible()
    admin.sees("Revoke key")
    admin.check("admin-audit")
    assert b"revoke_key" in admin.download("Export as CSV")[1]


def test_an_admin_merges_students_and_rewords_the_notice(admin, api, course):
    admin.tap_row("Correct, merge")
    admin.field("Name, id or email").fill(course.ids[0])
    admin.tap("Search")
    admin.tap_row(course.ids[0])
    admin.tap("Merge a duplicate")
    admin.fill({"The duplicate's student id": course.ids[1]})
    admin.tap("Continue", "Merge")
    admin.sees("Merged.")
    admin.check("admin-student")
    assert len(api.items(f"{course.path}/students")) == 3

    notice = api.call("GET", "/notice")
    admin.open("/admin/notice")
    admin.tap("New version")
    admin.fill({"Text": notice["text"] + "\n\nAsk at the office."})
    admin.tap("Publish")
    admin.sees(f"Version {notice['version'] + 1}")
    admin.check("admin-notice")
    assert api.call("GET", f"/students/{course.ids[0]}")["consents"]


def test_a_webhook_is_made_and_a_delivery_replayed(admin, api, course, gateway, monkeypatch):
    allow_loopback(gateway, monkeypatch)
    with Receiver() as receiver:
        admin.tap_row("Webhooks")
        admin.tap("New webhook")
        admin.fill({"Address": receiver.url, "Description": course.id, "Record changed": False})
        admin.check("admin-webhook-new")
        admin.tap("Create webhook")
        admin.sees("whsec_")
        admin.tap("Close")
        course.session().do("close")
        wait_until(lambda: receiver.requests)

        admin.tap_row(course.id)
        admin.sees("Deliveries")
        admin.check("admin-webhook")
        admin.control(re.compile("^Session closed")).first.tap()
        admin.tap("Send again")
        wait_until(lambda: len(receiver.requests) > 1)
        first, again = receiver.requests[:2]
        assert first.headers["webhook-id"] == again.headers["webhook-id"]
        admin.tap("Options for this webhook", "Delete", "Delete")
        admin.sees_no(course.id)
