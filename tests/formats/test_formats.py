"""Every release must open what each earlier format wrote. `make.py` wrote the folders here."""

import json
import shutil

import pytest
from sqlalchemy import select

from adsum.gateway.kit.cipher import digest
from adsum.gateway.migrations.schema import metadata
from adsum.gateway.operations.archive import FORMAT
from adsum.gateway.operations.restore import restore
from adsum.gateway.templates import vault
from adsum.gateway.templates.tables import Template
from tests.formats.make import FORMATS, KEY
from tests.support.api import Course
from tests.support.installations import Installation

pytestmark = pytest.mark.parametrize("version", [str(each) for each in range(1, FORMAT + 1)])


def as_in(old, new):
    """The new reply without the fields that have been added since."""
    if isinstance(old, dict):
        return {name: as_in(old[name], new[name]) for name in old}
    return [as_in(*pair) for pair in zip(old, new, strict=True)] if isinstance(old, list) else new


def check(installation, version):
    expected = json.loads((FORMATS / version / "expected.json").read_text())
    with installation.served() as api:
        for path, reply in expected["replies"].items():
            assert as_in(reply, api.call("GET", path)) == reply
        for path, fingerprint in expected["files"].items():
            assert digest(api.get(path).content) == fingerprint
        key = {"Authorization": f"Bearer {expected['key']}"}
        assert api.get(expected["course"], headers=key).is_success
        with api.runtime.work() as work:
            for table in metadata().sorted_tables:
                work.db.execute(select(table)).all()
            template = work.db.scalars(select(Template)).one()
            assert vault.open_embedding(api.runtime, template.id, template.embedding).any()
        assert Course(api, 1).session().photograph(0)["faces"]


@pytest.fixture
def installation(inference, tmp_path):
    return Installation(tmp_path / "data", encryption_key=KEY, inference_address=inference[1])


def test_its_data_folder_opens(installation, version):
    shutil.unpack_archive(FORMATS / version / "data.zip", installation.folder)
    check(installation, version)


def test_its_backup_restores(installation, version, database):
    target = installation.but(database_url=database())
    restore(target.settings, FORMATS / version / "backup.zip", [], replace=False)
    check(target, version)
