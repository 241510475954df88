import os

import pytest

from tests.support.browser import CHROMIUM, Phone, running_chromium


@pytest.fixture(scope="package")
def browser():
    if not CHROMIUM and not os.environ.get("CI"):
        pytest.skip("Chromium is not installed")
    with running_chromium() as running:
        yield running


@pytest.fixture
def new_phone(browser, gateway):
    """Any error in a phone's console fails the test."""
    phones = []

    def make(**options):
        phones.append(Phone(browser, gateway.url, **options))
        return phones[-1]

    yield make
    for each in phones:
        each.context.close()
    assert [error for each in phones for error in each.errors] == []


@pytest.fixture
def phone(new_phone):
    return new_phone()
