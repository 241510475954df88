import os

import pytest
from hypothesis import settings

from adsum.inference.server import serving
from adsum.inference.settings import InferenceSettings
from tests.support.api import Api, Course
from tests.support.gateway import running_gateway
from tests.support.postgres import find_postgres, running_postgres
from tests.support.processes import environment

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

DATABASES = ["postgres", "sqlite"] if find_postgres() else ["sqlite"]


def pytest_addoption(parser):
    parser.addoption("--database", choices=DATABASES, help="Test the gateway on this one alone.")


def pytest_configure(config):
    config.addinivalue_line("markers", "one_database: too slow to repeat on the second database")
    if os.environ.get("CI") and not find_postgres():
        raise pytest.UsageError("CI must test against Postgres, and none is installed.")
    for name in set(os.environ) - set(environment()):
        del os.environ[name]


def pytest_generate_tests(metafunc):
    if "database" in metafunc.fixturenames:
        chosen = metafunc.config.getoption("database")
        databases = [chosen] if chosen else DATABASES
        if metafunc.definition.get_closest_marker("one_database"):
            databases = databases[:1]
        metafunc.parametrize("database", databases, indirect=True, scope="session")


def pytest_terminal_summary(terminalreporter):
    if not find_postgres():
        warning = "POSTGRES IS NOT INSTALLED: THESE TESTS RAN ON SQLITE ONLY"
        terminalreporter.write_sep("!", warning, red=True, bold=True)


@pytest.fixture(scope="session")
def postgres():
    if not find_postgres():
        pytest.skip("Postgres is not installed")
    with running_postgres("fsync=off") as server:
        yield server


@pytest.fixture(scope="session")
def database(request):
    """Gives a function that makes an empty database's URL; None stands for SQLite."""
    if request.param == "sqlite":
        return lambda: None
    return request.getfixturevalue("postgres").new_database


@pytest.fixture(scope="session")
def inference():
    with serving(InferenceSettings(device="cpu"), "127.0.0.1:0") as (engine, port):
        yield engine, f"127.0.0.1:{port}"


@pytest.fixture(scope="session")
def engine(inference):
    return inference[0]


@pytest.fixture(scope="session")
def gateway(database, inference, tmp_path_factory):
    """Shared by all tests, each of which makes its own courses and students."""
    folder = tmp_path_factory.mktemp("data")
    with running_gateway(
        data_dir=folder, database_url=database(), inference_address=inference[1]
    ) as running:
        yield running


@pytest.fixture
def api(gateway):
    with Api(gateway.url) as client:
        yield client


@pytest.fixture
def course(api):
    """Four students, each with consent and a portrait."""
    return Course(api)
