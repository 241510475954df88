"""The web app in the system's Chromium, on a screen the size of a phone's."""

import os
import re
import shutil
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

from tests.support.accounts import code_in, mails_to, root_of, sign_in_url

CHROMIUM = shutil.which("chromium")
PHONE = {
    "viewport": {"width": 390, "height": 844},
    "is_mobile": True,
    "has_touch": True,
    "locale": "en-GB",
    "timezone_id": "Europe/London",
    "reduced_motion": "reduce",
}
PATIENCE_MS = 90_000
# Playwright now and then loses a frame that changes process twice in a moment, as an LTI launch's
# does. In one process it is still another site's frame, for cookies and for headers.
_ONE_PROCESS_A_PAGE = "--disable-site-isolation-trials"

_SERIOUS_FINDINGS = """async () => {
    const { violations } = await axe.run({ resultTypes: ["violations"], preload: false });
    return violations.filter(({ impact }) => ["serious", "critical"].includes(impact))
        .map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`);
}"""


@contextmanager
def running_chromium(*flags):
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=CHROMIUM, args=[_ONE_PROCESS_A_PAGE, *flags]
        )
        yield browser
        browser.close()


@cache
def _axe():
    return Axe().axe_script


class Phone:
    """One person's browser. It finds things as a screen reader would: by role and name."""

    def __init__(self, browser, url, **options):
        self.url, self.errors = url, []
        self.context = browser.new_context(**PHONE | {"service_workers": "block"} | options)
        self.context.set_default_timeout(PATIENCE_MS)
        self.context.on("weberror", lambda error: self.errors.append(str(error.error)))
        self.context.on("console", self._note_error)
        self.page = self.context.new_page()
        # The page, or the frame in it, that holds the app.
        self.app = self.page

    def _note_error(self, message):
        if message.type == "error":
            self.errors.append(f"{message.text} {message.location['url']}")

    def sign_in(self, admin, person, route="/"):
        """`person` is a client from `tests.support.accounts`, and `admin` an admin's."""
        code = code_in(sign_in_url(admin, person.me["id"]))
        self.page.goto(f"{root_of(admin)}/#/sign-in?code={code}&go=1&next={route}")
        self.page.wait_for_url(lambda url: "sign-in" not in url)
        return self

    def open(self, route):
        self.page.goto(f"{self.url}/#{route}")

    def follow_mail(self, gateway, to, about):
        """Opens the link in the newest such email, and gives it."""
        text = mails_to(gateway, to, about=about)[-1].get_content()
        self.page.goto(link := re.search(rf"{re.escape(self.url)}/\S+", text)[0])
        return link

    @property
    def front(self):
        """The open dialog if there is one, or else the page."""
        return self.app.locator("dialog[open], body:not(:has(dialog[open]))")

    def control(self, name):
        """`name` is its whole name, or a pattern."""
        button, link = (
            self.front.get_by_role(r, name=name, exact=True) for r in ("button", "link")
        )
        return button.or_(link)

    def tap(self, *names):
        for name in names:
            self.control(name).tap()

    def tap_row(self, text):
        self.tap(re.compile(re.escape(text)))

    def field(self, label):
        return self.front.get_by_label(re.compile(rf"^{re.escape(label)}( \(optional\))?$"))

    def fill(self, values):
        for label, value in values.items():
            field = self.field(label)
            if isinstance(value, bool):
                field.set_checked(value)
            elif field.evaluate("field => field.localName") == "select":
                field.select_option(label=value)
            else:
                field.fill(value)

    def give_file(self, control, data, name="photo.jpg"):
        """Taps a control that opens the camera or the file chooser."""
        with self.page.expect_file_chooser() as chooser:
            self.tap(control)
        chooser.value.set_files(file_of(data, name))

    def download(self, control):
        with self.page.expect_download() as download:
            self.tap(control)
        return download.value.suggested_filename, Path(download.value.path()).read_bytes()

    def sees(self, text):
        expect(self.front.get_by_text(text).filter(visible=True).first).to_be_visible()

    def sees_no(self, text):
        expect(self.app.get_by_text(text)).to_have_count(0)

    def was_refused(self, *causes):
        """Chromium logs every failed request, and these were meant to fail."""
        failed = [e for e in self.errors if "Failed to load" in e and any(c in e for c in causes)]
        assert failed, f"no request failed with {causes}"
        self.errors = [error for error in self.errors if error not in failed]

    def check(self, screen):
        """No serious finding of axe's, and nothing wider than the phone.

        With SCREENSHOTS set to a folder, a picture of the screen is left there.
        """
        # A page is dimmed while it reloads.
        expect(self.app.locator("main[aria-busy]")).to_have_count(0)
        if folder := os.environ.get("SCREENSHOTS"):
            self.page.wait_for_timeout(500)
            whole = not self.app.locator("dialog").count()
            self.page.screenshot(path=Path(folder, f"{screen}.png"), full_page=whole)
        if not self.app.evaluate("'axe' in window"):
            self.app.evaluate(_axe())
        findings = self.app.evaluate(_SERIOUS_FINDINGS)
        assert not findings, f"{screen}: {findings}"
        width = self.app.evaluate("document.documentElement.scrollWidth")
        assert width <= self.page.viewport_size["width"], screen


def file_of(data, name):
    return {"name": name, "mimeType": "application/octet-stream", "buffer": data}
