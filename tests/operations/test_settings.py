import re
from pathlib import Path

import psycopg
import pytest

import adsum
from adsum.errors import AdsumError
from adsum.gateway.kit.database import connect
from adsum.gateway.operations import checks
from adsum.gateway.settings import GatewaySettings
from adsum.gateway.startup import opened
from adsum.inference.settings import InferenceSettings

PAGE = Path(__file__).parents[2] / "docs/settings.md"


def test_the_page_of_settings_lists_each_one_and_no_other():
    fields = (*GatewaySettings.model_fields, *InferenceSettings.model_fields)
    source = "".join(path.read_text() for path in Path(adsum.__file__).parent.rglob("*.py"))
    real = {f"ADSUM_{name.upper()}" for name in fields} | set(re.findall(r'"(ADSUM_\w+)"', source))
    assert set(re.findall(r"^\| `(ADSUM_\w+)`", PAGE.read_text(), re.M)) == real


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("ADSUM_PUBLIC_URL", "attendance.example.edu"),
        ("ADSUM_PUBLIC_URL", "https://example.edu/attendance"),
        ("ADSUM_ENCRYPTION_KEY", "too-short-a-secret"),
        ("ADSUM_ENCRYPTION_KEY", f"{'n' * 32},{'o' * 32}"),
        ("ADSUM_S3_BUCKET", "s3://faces"),
        ("ADSUM_S3_ENDPOINT", "http://127.0.0.1:8333"),
        ("ADSUM_APP_REDIRECT_URIS", "edu.example.app:/signed-in"),
        ("ADSUM_MAIL_FROM", "Attendance, Biology <roll@example.edu>"),
        ("ADSUM_TRUSTED_PROXIES", "proxy.example.edu"),
        ("ADSUM_DATABSE_URL", "postgresql://adsum:secret@127.0.0.1/adsum"),
        ("ADSUM_PHOTO_DAY", "3"),
        ("ADSUM_DATABASE_URL", "mysql://adsum:secret@127.0.0.1/adsum"),
        ("ADSUM_DATABASE_URL", "postgresql://adsum:se@c:ret@127.0.0.1/adsum"),
        ("ADSUM_DATABASE_URL", "postgresql://adsum:se@cret@127.0.0.1/adsum"),
    ],
)
def test_a_bad_setting_is_named_and_not_quoted(monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    with pytest.raises(AdsumError, match=name) as refused:
        connect(GatewaySettings.read())
    assert value not in str(refused.value).replace("https://attendance.example.edu", "")


def test_no_name_in_use_is_taken_for_a_misspelling(monkeypatch):
    files = [*PAGE.parent.glob("*.md"), *(PAGE.parents[1] / "deploy").rglob("*.y*ml")]
    names = {name for file in files for name in re.findall(r"ADSUM_\w+", file.read_text())}
    # Kubernetes sets these for a service named adsum-inference.
    for name in names | {"ADSUM_INFERENCE_PORT", "ADSUM_INFERENCE_SERVICE_HOST"}:
        with monkeypatch.context() as alone:
            alone.setenv(name, "")
            assert GatewaySettings.read().photo_days == 14
            assert InferenceSettings.read().threads


def test_settings_are_read_as_a_file_gives_them(monkeypatch):
    monkeypatch.setenv("ADSUM_ADMIN_KEY", "a-key\n")
    monkeypatch.setenv("ADSUM_SMTP_HOST", "\r")
    monkeypatch.setenv("ADSUM_DATA_DIR", "~/adsum\r")
    settings = GatewaySettings.read()
    assert settings.admin_key.get_secret_value() == "a-key"
    assert (settings.smtp_host, settings.data_dir) == (None, Path.home() / "adsum")


def refusal(installation):
    with pytest.raises(AdsumError) as refused, opened(installation.settings) as runtime:
        runtime.jobs.create_tables()
    return str(refused.value)


def test_a_postgres_database_that_will_not_do_is_refused_with_its_cure(postgres, install):
    url = postgres.new_database()
    assert 'option "schema"' in refusal(install(database_url=f"{url}?schema=public"))
    with psycopg.connect(url, autocommit=True) as db:
        db.execute("CREATE ROLE guest LOGIN")
        guest = install(database_url=url.replace("adsum@", "guest@"))
        assert "must own it" in refusal(guest)
        db.execute("GRANT ALL ON SCHEMA public TO guest")
        assert "must own it" in refusal(guest)
        db.execute("CREATE DATABASE ascii ENCODING SQL_ASCII TEMPLATE template0")
    assert "--encoding UTF8" in refusal(install(database_url=f"{postgres.server}/ascii"))


def test_a_damaged_sqlite_file_is_refused_with_its_cure(install):
    own = install()
    own.folder.mkdir()
    (own.folder / "adsum.sqlite3").write_text("no database" * 100)
    assert "restore a backup" in refusal(own)
    with pytest.raises(AdsumError, match="restore a backup"):
        checks.database(own.settings)
