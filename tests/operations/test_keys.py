import shutil

import pytest
import sqlalchemy as sa
from cryptography.exceptions import InvalidTag
from hypothesis import given
from hypothesis import strategies as st

from adsum.errors import AdsumError
from adsum.gateway.kit.cipher import Cipher
from adsum.gateway.migrations.schema import metadata
from adsum.gateway.operations.rotation import rotate
from adsum.gateway.startup import opened
from adsum.gateway.system.replicas import heartbeat
from tests.support import accounts
from tests.support.api import Course

OLD, NEW = "o" * 32, "n" * 32


def refusal(installation):
    with pytest.raises(AdsumError) as refused, opened(installation.settings):
        pass
    return str(refused.value)


def headers_in_database(runtime):
    columns = (column for table in metadata().sorted_tables for column in table.columns)
    with runtime.engine.connect() as db:
        values = [value for column in columns for value in db.scalars(sa.select(column))]
    return {value[: len(runtime.cipher.header)] for value in values if isinstance(value, bytes)}


@given(st.binary(), st.text())
def test_a_resealed_value_opens_under_the_new_key_in_its_own_place_only(data, place):
    resealed = Cipher(NEW, OLD).reseal(Cipher(OLD).seal(data, place))
    assert Cipher(NEW).open(resealed, place) == data
    for cipher, asked in ((Cipher(OLD), place), (Cipher(NEW), f"{place}.")):
        with pytest.raises(InvalidTag):
            cipher.open(resealed, asked)


def test_a_missing_or_wrong_key_stops_the_start(install):
    first = install()
    with opened(first.settings):
        pass
    path = first.folder / "encryption.key"
    assert path.stat().st_mode & 0o077 == 0
    assert "ADSUM_ENCRYPTION_KEY is not the key" in refusal(first.but(encryption_key=NEW))
    key = path.read_text()
    path.unlink()
    assert "key is missing" in refusal(first)
    assert not path.exists()
    with opened(first.but(encryption_key=key.strip()).settings):
        pass


def test_rotation_while_serving_leaves_nothing_under_the_old_key(install, database):
    old = install(database_url=database(), encryption_key=OLD)
    both = old.but(encryption_key=NEW, other_encryption_keys=OLD)
    new = old.but(encryption_key=NEW)
    with old.served() as api:
        course = Course(api, 2)
        photo = course.session().photograph(0)
        api.call("POST", "/webhooks", {"url": "https://lms.example.edu/hook"})
        key = accounts.key(api, ["read"], [course])
    with pytest.raises(AdsumError, match="no new key"):
        rotate(old.settings)
    with both.served() as api:
        assert "not the key" in refusal(old)
        assert "not the key" in refusal(new)
        assert rotate(both.settings) == (5, 1, 0)
        assert rotate(both.settings) == (0, 0, 0)
    assert "not the key" in refusal(old)
    with new.served() as course.api:
        assert headers_in_database(course.api.runtime) == {Cipher(NEW).header}
        assert course.api.get(course.path, headers=key.headers).status_code == 200
        assert course.api.get(f"/photos/{photo['id']}/image").status_code == 200
        faces = course.session("2027-02-01T09:00").photograph(1)["faces"]
        assert faces[0]["student_id"] == course.ids[1]


def test_no_step_of_a_rotation_runs_ahead_of_a_live_gateway(install):
    old = install(encryption_key=OLD)
    both = old.but(encryption_key=NEW, other_encryption_keys=OLD)
    with opened(old.settings) as runtime, heartbeat(runtime):
        assert "running gateway lacks" in refusal(both)
    with (
        opened(old.but(other_encryption_keys=NEW).settings) as runtime,
        heartbeat(runtime),
        pytest.raises(AdsumError, match="still seals"),
    ):
        rotate(both.settings)


def test_a_key_file_is_given_a_new_first_line(install):
    own = install()
    path = own.folder / "encryption.key"
    with own.served() as api:
        course = Course(api, 1)
        with heartbeat(api.runtime), pytest.raises(AdsumError, match="Stop the gateway"):
            rotate(own.settings)
    before = path.read_text().split()
    assert rotate(own.settings).values == 2
    new, *earlier = path.read_text().split()
    assert earlier == before
    path.write_text(new)
    with own.served() as course.api:
        assert course.session().photograph(0)["faces"][0]["decision"] == "matched"


def test_a_rotation_that_cannot_find_the_photos_still_requires_the_old_key(install, tmp_path):
    old = install(encryption_key=OLD)
    both = old.but(encryption_key=NEW, other_encryption_keys=OLD)
    with old.served() as api:
        Course(api, 0).session().photograph(0)
    photos = (old.folder / "photos").rename(tmp_path / "away")
    with pytest.raises(AdsumError, match="1 of 1 files are missing"):
        rotate(both.settings)
    assert "not the key" in refusal(old.but(encryption_key=NEW))
    shutil.copytree(photos, old.folder / "photos", dirs_exist_ok=True)
    assert rotate(both.settings).files == 1
