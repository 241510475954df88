import pytest

from tests.access.world import World
from tests.support.api import Api, Course


@pytest.fixture(scope="package")
def world(gateway):
    with Api(gateway.url) as api:
        yield World(gateway, api)


@pytest.fixture(scope="package")
def elsewhere(world):
    return Course(world.api, students=1, enrol=False)
