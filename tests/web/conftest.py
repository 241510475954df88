import os

import pytest

from tests.support.browser import CHROMIUM, Phone, running_chromium
from tests.support.faces import portrait


@pytest.fixture(scope="package")
def browser(tmp_path_factory):
    """Its camera shows person 0, looking straight ahead."""
    if not CHROMIUM and not os.environ.get("CI"):
        pytest.skip("Chromium is not installed")
    film = tmp_path_factory.mktemp("camera") / "face.mjpeg"
    film.write_bytes(portrait(0) * 2)
    camera = ["--use-fake-device-for-media-stream", f"--use-file-for-fake-video-capture={film}"]
    with running_chromium(*camera) as running:
        yield running


@pytest.fixture
def new_phone(browser, gateway, monkeypatch):
    """Any error in a phone's console fails the test."""
    monkeypatch.setattr(gateway.runtime.settings, "public_url", gateway.url)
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
