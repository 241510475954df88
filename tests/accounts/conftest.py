import pytest

from adsum.gateway.kit.limits import Limits
from tests.support import accounts
from tests.support.api import Api, Course


@pytest.fixture(autouse=True)
def fresh_limits(gateway, monkeypatch):
    monkeypatch.setitem(gateway.app.state._state, "limits", Limits(gateway.runtime.settings))


@pytest.fixture
def course(api):
    return Course(api, students=2, enrol=False)


@pytest.fixture
def stranger(gateway):
    with Api(gateway.url, None) as client:
        yield client


@pytest.fixture
def login(api):
    """The email and password of a new teacher."""
    login = {"email": accounts.address(), "password": "a long caf\u00e9 password"}
    api.call("POST", "/accounts", login | {"name": "A teacher"})
    return login


@pytest.fixture
def configure(gateway, monkeypatch):
    def set_for_this_test(**settings):
        for name, value in settings.items():
            monkeypatch.setattr(gateway.runtime.settings, name, value)

    return set_for_this_test
