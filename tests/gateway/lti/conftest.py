import warnings

import pytest

from tests.support.lms import Lms, Visitor
from tests.support.receiver import allow_loopback


@pytest.fixture
def lms(api, gateway, monkeypatch):
    warnings.filterwarnings("ignore", module="lti1p3platform")
    allow_loopback(gateway, monkeypatch)
    monkeypatch.setattr(gateway.runtime.settings, "public_url", gateway.url)
    platform = Lms(tool=api.call("GET", "/lti/tool"))
    platform.register(api)
    yield platform
    api.call("DELETE", platform.path)
    platform.server.stop()


@pytest.fixture
def visitor(lms):
    with Visitor(lms) as window:
        yield window


@pytest.fixture
def teacher(visitor):
    """Signed in by the course's first launch. `page` is the course's path."""
    return visitor.launch("teacher")
