"""Launches in Chromium, inside a frame on another site."""

import json
import os
import re
from html import escape
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.browser import CHROMIUM, PATIENCE_MS
from tests.support.lms import HTML

pytestmark = pytest.mark.one_database

# The LMS's side of LTI's postMessage storage.
STORAGE = """<script>
const kept = {};
addEventListener("message", ({ data, origin, source }) => {
  if (data.subject === "lti.put_data") kept[data.key] = data.value;
  top.asked.push(data.subject);
  const subject = `${data.subject}.response`;
  source.postMessage({ ...data, subject, value: kept[data.key] }, origin);
});
</script>"""


@pytest.fixture(scope="module")
def browsers(tmp_path_factory):
    """Gives a browser that blocks third-party cookies, or one that does not."""
    if not CHROMIUM and not os.environ.get("CI"):
        pytest.skip("Chromium is not installed")
    made = {}

    def browser(blocking):
        if blocking not in made:
            profile = tmp_path_factory.mktemp("profile")
            (profile / "Default").mkdir()
            preferences = {"profile": {"cookie_controls_mode": int(blocking)}}
            (profile / "Default" / "Preferences").write_text(json.dumps(preferences))
            rules = "MAP localhost 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
            made[blocking] = playwright.chromium.launch_persistent_context(
                profile,
                executable_path=CHROMIUM,
                args=[f"--host-resolver-rules={rules}"],
                service_workers="block",
            )
            made[blocking].set_default_timeout(PATIENCE_MS)
        return made[blocking]

    with sync_playwright() as playwright:
        yield browser
        for each in made.values():
            each.close()


@pytest.fixture
def open_course(lms, gateway, browsers, monkeypatch):
    """Adsum is at `localhost` and the LMS at 127.0.0.1, which to a browser are two sites."""
    site = f"http://localhost:{urlsplit(gateway.url).port}"
    monkeypatch.setattr(gateway.runtime.settings, "public_url", site)
    lms.get_registration().set_oidc_login_url(f"{site}/lti/login")
    pages = []

    def open_as(user, blocking=True, storage=""):
        lms.storage_target = storage
        login = escape(f"{lms.login_url(user)}&lti_storage_target={storage}")
        keeper = STORAGE if storage == "_parent" else '<iframe name="store" src="/store"></iframe>'
        course = f"""<script>asked = []; onload = () => tool.src = tool.dataset.src</script>
            {keeper}<iframe id="tool" width="900" height="600" data-src="{login}"></iframe>"""
        lms.pages = {
            "/course": (200, HTML, course.encode()),
            "/store": (200, HTML, STORAGE.encode()),
        }
        pages.append(page := browsers(blocking).new_page())
        page.goto(f"{lms.url}/course")
        return page, page.frame_locator("#tool")

    yield open_as
    for page in pages:
        page.close()


def shows_the_course(view):
    expect(view.get_by_role("heading", name=re.compile("BIO101|Biology")).first).to_be_visible(
        timeout=PATIENCE_MS
    )


@pytest.mark.parametrize(("user", "storage"), [("teacher", "store"), ("s0", "_parent")])
def test_with_cookies_blocked_the_lms_keeps_the_secret(teacher, open_course, user, storage):
    page, tool = open_course(user, storage=storage)
    shows_the_course(tool)
    assert page.evaluate("asked")[:2] == ["lti.put_data", "lti.get_data"]
    view = teacher.page if user == "teacher" else f"/me{teacher.page}"
    assert page.frames[-1].url.endswith(f"#{view}")


def test_with_no_storage_at_all_a_new_window_opens(open_course):
    page, tool = open_course("teacher")
    with page.context.expect_page() as opened:
        tool.get_by_role("link", name="Open Adsum in a new window").click()
    shows_the_course(opened.value)


def test_a_browser_that_gives_frames_storage_needs_no_help(open_course):
    shows_the_course(open_course("teacher", blocking=False)[1])


def test_a_site_that_is_not_registered_is_offered_a_new_window(api, lms, open_course):
    api.call("PATCH", lms.path, {"origins": ["https://lms.example.edu"]})
    link = open_course("teacher", blocking=False)[1].get_by_role("link")
    expect(link).to_be_visible(timeout=PATIENCE_MS)
