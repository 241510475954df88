import re
from pathlib import Path

import pytest

import adsum
from adsum.errors import AdsumError
from adsum.gateway.kit.database import connect
from adsum.gateway.settings import GatewaySettings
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
        ("ADSUM_S3_BUCKET", "s3://faces"),
        ("ADSUM_TRUSTED_PROXIES", "proxy.example.edu"),
        ("ADSUM_DATABASE_URL", "mysql://adsum:secret@127.0.0.1/adsum"),
        ("ADSUM_DATABASE_URL", "postgresql://adsum:se@c:ret@127.0.0.1/adsum"),
    ],
)
def test_a_bad_setting_is_named_and_not_quoted(monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    with pytest.raises(AdsumError, match=name) as refused:
        connect(GatewaySettings.read())
    assert value not in str(refused.value).replace("https://attendance.example.edu", "")
