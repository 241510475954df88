"""A client that `openapi-python-client` writes from the document takes attendance."""

import json
import os
import subprocess
import sys
import uuid
from datetime import datetime
from importlib import import_module
from io import BytesIO

import pytest

from tests.support.api import ADMIN_KEY
from tests.support.faces import class_photo, portrait

pytestmark = pytest.mark.one_database
XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


@pytest.fixture
def package(gateway, tmp_path, monkeypatch):
    # The generator knows a file by this one type.
    files = dict.fromkeys(["image/jpeg", "application/zip", XLSX], "application/octet-stream")
    config = {"post_hooks": [], "content_type_overrides": files}
    (tmp_path / "config.json").write_text(json.dumps(config))
    (tmp_path / "openapi.json").write_text(json.dumps(gateway.app.openapi()))
    options = "--path openapi.json --config config.json --meta none --fail-on-warning"
    command = [sys.executable, "-m", "openapi_python_client", "generate", *options.split()]
    apart = os.environ | {"PYTHONPATH": f"{sys.prefix}/generator"}
    done = subprocess.run(command, cwd=tmp_path, env=apart, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    monkeypatch.syspath_prepend(tmp_path)
    return tmp_path / "adsum_client"


def test_a_generated_client_takes_attendance(package, gateway):
    models, types = import_module("adsum_client.models"), import_module("adsum_client.types")
    client = import_module("adsum_client").AuthenticatedClient(
        gateway.url, token=ADMIN_KEY, httpx_args={"trust_env": False}
    )

    def call(operation, *path, **options):
        (file,) = package.glob(f"api/*/{operation}.py")
        module = import_module(f"adsum_client.api.{file.parent.name}.{operation}")
        reply = module.sync_detailed(*path, client=client, **options)
        assert reply.status_code < 300, reply.content
        return reply.parsed

    def upload(operation, key, data):
        body = getattr(models, f"Body{operation.title().replace('_', '')}")
        return call(operation, key, body=body(file=types.File(BytesIO(data), "upload")))

    body = models.CourseCreate(code="BIO101", name="Biology", timezone="Europe/London")
    course = call("create_course", body=body, idempotency_key=uuid.uuid4().hex)
    here, away = (f"00{course.id.hex}/{number}" for number in range(2))
    roster = f"student_id,name\n{here},Student 1\n{away},Student 2"
    assert upload("import_roster", course.id, roster.encode()).added == [here, away]
    call("set_consent", here, body=models.ConsentBody(granted=True))
    upload("add_portrait", here, portrait(0))
    start = models.SessionCreate(starts_at=datetime(2027, 1, 11, 9))
    session = call("create_session", course.id, body=start)
    (face,) = upload("add_photo", session.id, class_photo(0)).faces
    call("name_face", face.id, body=models.NameBody(student_id=here))
    call("close_session", session.id)
    records = call("get_register", session.id).records
    assert {each.student_id: each.status for each in records} == {here: "present", away: "absent"}
    assert call("read_feed", course_id=course.id).items[-1].type_ == "session.closed"
