"""The app installs, opens with no connection, and loses no photo."""

import re
from datetime import UTC, datetime

import pytest

from tests.support.accounts import teacher
from tests.support.faces import class_photo

pytestmark = pytest.mark.one_database

CAMERA = re.compile("^Take photo of BIO101")
CONTROLLED = """() => navigator.serviceWorker.controller || new Promise(
    (resolve) => navigator.serviceWorker.addEventListener("controllerchange", () => resolve()))"""


def uploads_of(phone):
    sent = []
    phone.context.on(
        "request", lambda r: r.method == "POST" and r.url.endswith("/photos") and sent.append(r)
    )
    return sent


def test_a_photo_taken_offline_outlives_the_tab_and_is_sent_once(api, course, new_phone):
    session = course.session(datetime.now(UTC).isoformat())
    phone = new_phone(service_workers="allow").sign_in(api, teacher(course))
    sent = uploads_of(phone)
    phone.sees("BIO101 · Biology")
    phone.page.evaluate(CONTROLLED)
    manifest = phone.context.new_cdp_session(phone.page).send("Page.getAppManifest")
    assert manifest["errors"] == []
    assert manifest["manifest"]["display"] == "kStandalone"

    phone.context.set_offline(True)
    phone.give_file(CAMERA, class_photo(0, 1))
    phone.sees("1 photo waiting to be sent")
    phone.check("offline")
    phone.page.close()

    for _ in range(2):
        phone.page = phone.app = phone.context.new_page()
        phone.open("/")
        phone.sees("BIO101 · Biology")
        phone.sees("1 photo waiting to be sent")
    phone.context.set_offline(False)

    phone.sees_no(re.compile("waiting to be sent|Sending|Finding faces"))
    assert session.statuses() == ["present", "present", "unconfirmed", "unconfirmed"]
    phone.page.reload()
    phone.sees("1 photo")
    assert len(sent) == 1


def test_a_lost_reply_makes_no_second_photo_or_session(api, course, phone):
    def lose_the_reply(route):
        route.fetch()
        route.abort()

    def store_but_lose_the_reply(route):
        (session,) = api.items(f"{course.path}/sessions")
        api.call("POST", f"/sessions/{session['id']}/photos", file=class_photo(0, 1))
        route.abort()

    phone.sign_in(api, teacher(course))
    phone.page.route(f"**{course.path}/sessions", lose_the_reply, times=1)
    phone.page.route("**/photos", store_but_lose_the_reply, times=1)
    phone.give_file(re.compile("^Photograph BIO101 now"), class_photo(0, 1))
    phone.tap("Send now")

    phone.sees("2 of 4 here")
    (session,) = api.items(f"{course.path}/sessions")
    assert len(api.items(f"/sessions/{session['id']}/photos")) == 1
    phone.was_refused("ERR_FAILED")


def test_a_refused_photo_is_kept_until_it_is_discarded(api, course, phone):
    session = course.session()
    phone.sign_in(api, teacher(course), session.path)
    phone.give_file("Take photo", b"not a picture", "notes.jpg")
    phone.sees("The photo for BIO101 was not accepted")
    phone.check("refused")
    assert phone.download("Save a copy") == ("notes.jpg", b"not a picture")
    phone.tap("Discard")
    phone.sees_no("was not accepted")
    phone.was_refused("422")
