import itertools

import pytest

from tests.support.installations import Installation
from tests.support.processes import wait_until
from tests.support.programs import program
from tests.support.seaweed import Seaweed


@pytest.fixture
def install(inference, tmp_path):
    """Makes an empty installation: on SQLite and a folder, unless settings say otherwise."""
    folders = (tmp_path / f"data-{number}" for number in itertools.count())
    return lambda **given: Installation(next(folders), inference_address=inference[1], **given)


@pytest.fixture(scope="session")
def seaweed(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        server = Seaweed(program("weed"), tmp_path_factory.mktemp("s3"))
        server.start()
        try:
            wait_until(server.takes_writes)
            yield server
        finally:
            server.kill()
