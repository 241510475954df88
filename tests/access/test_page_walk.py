"""Opens every page of the web app, at a course's own addresses, as people from outside it."""

import os
import re

import pytest

from tests.support import accounts
from tests.support.browser import CHROMIUM, Phone, running_chromium

pytestmark = [
    pytest.mark.one_database,
    pytest.mark.skipif(not CHROMIUM and not os.environ.get("CI"), reason="needs Chromium"),
]


@pytest.fixture(scope="module")
def browser():
    with running_chromium() as running:
        yield running


@pytest.fixture
def phone(browser, gateway):
    phone = Phone(browser, gateway.url)
    yield phone
    phone.context.close()


def pages(phone, world):
    """`/courses/:id` takes the world's `course_id`; a page whose thing it lacks fails here."""
    patterns = phone.page.evaluate("""async () => {
        const main = document.querySelector("script[type=module]").src;
        return Object.keys((await import(new URL("routes.js", main))).ROUTES);
    }""")
    named = (re.sub(r"/(\w+)s/:\w+", r"/\1s/{\1_id}", pattern) for pattern in patterns)
    return [world.fill(each) for each in named]


def text_of(phone, route):
    """Each page, or the refusal in its place, sets the title when it is drawn."""
    phone.page.evaluate("route => { document.title = ''; location.hash = route + '?walk' }", route)
    phone.page.wait_for_function("() => document.title")
    return phone.page.title() + phone.page.locator("body").text_content()


@pytest.mark.parametrize("role", [None, "student", "teacher"])
def test_no_page_shows_an_outsider_the_course(phone, world, elsewhere, role):
    if role:
        phone.sign_in(world.api, getattr(accounts, role)(elsewhere))
    else:
        phone.open("/")
    routes = pages(phone, world)
    assert f"/sessions/{world.session.id}" in routes
    assert not [route for route in routes if ":" in route]
    for route in routes:
        text = text_of(phone, route)
        assert not [each for each in world.course_secrets() if each in text and each not in route]


def test_the_same_walk_shows_the_course_to_its_teacher(phone, world):
    phone.sign_in(world.api, world.teacher)
    assert world.secret in text_of(phone, world.course.path)
    assert world.course.ids[1] in text_of(phone, f"{world.course.path}/students")
