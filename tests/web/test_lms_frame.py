"""The app inside another site's page, where it has neither cookies nor storage."""

import re
from html import escape

import pytest

from tests.support import accounts
from tests.support.faces import class_photo
from tests.support.lms import HTML, Lms
from tests.support.receiver import allow_loopback

pytestmark = [pytest.mark.one_database, pytest.mark.filterwarnings("ignore:::lti1p3platform")]

# A course page that keeps a launch's secret for its tool, as LTI's postMessage storage asks.
COURSE_PAGE = """<!doctype html><meta name="viewport" content="width=device-width">
<link rel="icon" href="data:,"><body style="margin: 0"><script>
const kept = {};
onmessage = ({ data, source, origin }) => {
  if (data.subject === "lti.put_data") kept[data.key] = data.value;
  const reply = { ...data, subject: `${data.subject}.response`, value: kept[data.key] };
  source.postMessage(reply, origin);
};
</script><iframe name="tool" src="%s" style="border: 0; width: 100%%; height: 98vh"></iframe>"""

# What Chromium does in such a frame once third-party cookies are blocked in its settings.
BLOCK_STORAGE = """if (top !== window) {
  const get = () => { throw new DOMException("Access is denied", "SecurityError"); };
  for (const name of ["localStorage", "sessionStorage", "indexedDB"])
    Object.defineProperty(window, name, { get });
}"""


@pytest.fixture
def lms(api, gateway, new_phone, monkeypatch):
    allow_loopback(gateway, monkeypatch)
    # The LMS is at 127.0.0.1, so this makes Adsum another site.
    public_url = gateway.url.replace("127.0.0.1", "localhost")
    monkeypatch.setattr(gateway.runtime.settings, "public_url", public_url)
    platform = Lms(tool=api.call("GET", "/lti/tool"), students=2)
    platform.storage_target = "_parent"
    yield platform
    for each in api.items("/lti/platforms"):
        if each["issuer"] == platform.url:
            api.call("DELETE", f"/lti/platforms/{each['id']}")
    platform.server.stop()


def launch(phone, lms, user):
    login = escape(f"{lms.login_url(user)}&lti_storage_target=_parent")
    lms.pages["/course"] = 200, HTML, (COURSE_PAGE % login).encode()
    phone.context.add_init_script(BLOCK_STORAGE)
    phone.page.goto(f"{lms.url}/course")
    phone.app = phone.page.frame("tool")
    return phone


def framers(api):
    policy = api.get(f"{accounts.root_of(api)}/").headers["content-security-policy"]
    return policy.partition("frame-ancestors ")[2].split()


def test_an_lms_is_registered_and_attendance_is_taken_inside_it(api, lms, new_phone):
    assert lms.url not in framers(api)
    admin = new_phone().sign_in(api, accounts.admin(api), "/admin/lti")
    admin.tap("Add platform")
    admin.fill(
        {
            "Name": "Test LMS",
            "Issuer": lms.url,
            "Client id": lms.prefix,
            "Deployment ids": "1",
            "Authorization URL": f"{lms.url}/auth",
            "Token URL": f"{lms.url}/token",
            "Key set URL": f"{lms.url}/jwks/{lms.prefix}",
            "Are its student ids the institution's?": "Yes, and students cannot edit them",
        }
    )
    admin.tap("Save")
    admin.sees(lms.url)
    admin.check("admin-lti")
    assert lms.url in framers(api)

    teacher = launch(new_phone(), lms, "teacher")
    teacher.tap("Set-up", "Options for Test LMS", "Fetch the roster now")
    teacher.sees("The roster is up to date.")
    teacher.tap("Sessions")
    teacher.give_file("Take photo now", class_photo(0))
    teacher.tap("Name face 1")
    teacher.tap_row("Person s0")
    teacher.sees("1 of 2 here")
    teacher.check("lms-frame")
    teacher.tap("Close register")
    teacher.sees("Register closed")
    assert teacher.context.cookies() == []

    launch(new_phone(), lms, "s0").sees(re.compile("^100%$"))
