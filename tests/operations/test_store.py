import uuid
from datetime import timedelta

import pytest

from adsum.errors import AdsumError
from adsum.gateway.kit.problems import NotFoundError, UnavailableError
from adsum.gateway.operations import checks
from adsum.gateway.startup import opened
from adsum.gateway.system.files import sweep
from tests.support.api import Course
from tests.support.faces import class_photo
from tests.support.processes import free_port

# A bucket keeps its times to the second.
AT_ONCE = timedelta(seconds=-2)


@pytest.fixture(params=["folder", "bucket"])
def store(request):
    return request.getfixturevalue("seaweed").settings if request.param == "bucket" else {}


def test_files_are_kept_sealed_until_deleted(install, store):
    with opened(install(**store).settings) as runtime:
        file_id, data = uuid.uuid4(), b"a face" * 100_000
        runtime.store.put(file_id, data)
        assert runtime.store.get(file_id) == data
        assert b"a face" not in runtime.store.read(file_id)
        assert list(runtime.store.listing()) == [file_id]
        runtime.store.delete(file_id)
        runtime.store.delete(file_id)
        with pytest.raises(NotFoundError):
            runtime.store.get(file_id)


def test_the_sweep_takes_only_old_orphans_of_its_own_database(install, postgres, store):
    first = install(**store)
    with first.served() as api:
        photo = Course(api, 1).session().photograph(0)
        api.runtime.store.put(uuid.uuid4(), b"left by a crash")
        with opened(first.but(database_url=postgres.new_database()).settings) as neighbour:
            assert sweep(neighbour, AT_ONCE) == 0
        assert sweep(api.runtime) == 0
        assert sweep(api.runtime, AT_ONCE) == 1
        assert list(api.runtime.store.listing()) == [uuid.UUID(photo["id"])]
        assert api.get(f"/photos/{photo['id']}/image").status_code == 200


def test_a_photo_is_refused_whole_while_the_folder_is_away(install):
    with install().served() as api:
        session, folder = Course(api, 2).session(), api.runtime.store.folder
        kept = session.photograph(0)
        folder.rename(folder.with_name("away"))
        path = f"{session.path}/photos"
        assert "store" in api.refusal(503, "POST", path, file=class_photo(1))
        api.refusal(503, "GET", f"/photos/{kept['id']}/image")
        assert session.statuses() == ["present", "unconfirmed"]
        folder.with_name("away").rename(folder)
        session.photograph(1)
        assert len(api.items(path)) == 2


@pytest.mark.parametrize(
    ("wrong", "cause"),
    [("s3_secret_key", "SignatureDoesNotMatch"), ("s3_endpoint", "EndpointConnectionError")],
)
def test_a_bucket_that_fails_names_the_cause(install, seaweed, wrong, cause):
    settings = install(**seaweed.settings | {wrong: f"http://127.0.0.1:{free_port()}"}).settings
    with opened(settings) as runtime, pytest.raises(UnavailableError, match=cause):
        runtime.store.put(uuid.uuid4(), b"a photo")


def test_the_doctor_finds_a_buckets_name_in_the_endpoint(install, seaweed):
    own, endpoint = install(**seaweed.settings), seaweed.settings["s3_endpoint"]
    with opened(own.settings):
        assert "takes writes" in checks.store(own.but(s3_endpoint=f"{endpoint}/").settings)
    with pytest.raises(AdsumError, match="the bucket's name"):
        checks.store(own.but(s3_endpoint=f"{endpoint}/adsum").settings)
