import pytest

from tests.support.people import write_people


@pytest.fixture(scope="session")
def people_folder(tmp_path_factory):
    return write_people(tmp_path_factory.mktemp("people"), range(6))


@pytest.fixture(scope="session")
def bench(engine):
    from adsum.cli.experiments import Bench

    return Bench(engine)
