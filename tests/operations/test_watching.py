"""Metrics, alerts, the log and `adsum doctor`."""

import json
import logging
import re
import uuid
from contextlib import closing, suppress
from pathlib import Path

import httpx
import pytest
import yaml
from prometheus_client.parser import text_string_to_metric_families

from adsum.cli.doctor import run_doctor
from adsum.gateway.system.gauges import serving_metrics
from adsum.logs import Formatter
from tests.support.api import Course
from tests.support.faces import class_photo
from tests.support.processes import free_port, run_adsum, started, wait_until
from tests.support.programs import program
from tests.support.uploads import HalfUpload

MONITORING = Path(__file__).parents[2] / "deploy/monitoring"
ALERTS = yaml.safe_load((MONITORING / "alerts.yml").read_text())["groups"][0]["rules"]
PANELS = json.loads((MONITORING / "dashboard.json").read_text())["panels"]
QUERIES = [each["expr"] for each in ALERTS + [panel["targets"][0] for panel in PANELS]]


def scrape(runtime):
    port = free_port()
    with serving_metrics(runtime, "127.0.0.1", port):
        return httpx.get(f"http://127.0.0.1:{port}/metrics", trust_env=False).text


@pytest.mark.one_database
def test_every_metric_that_an_alert_or_a_panel_reads_is_served(gateway, course):
    course.session().photograph(0, 1)
    text = scrape(gateway.runtime)
    served = {
        each.name for family in text_string_to_metric_families(text) for each in family.samples
    }
    assert set(re.findall(r"adsum_\w+", " ".join(QUERIES))) <= served
    for label in re.findall(r'(?:route|part|state)="[^"]+"', " ".join(QUERIES)):
        assert label in text
    for label in ('stage="match"', 'decision="matched"', 'provider="CPUExecutionProvider"'):
        assert label in text
    assert 'adsum_job_attempts_total{outcome="failed",task="prune_jobs"} 0.0' in text
    assert not any(private in text for private in (course.id, *course.ids))


def test_an_outage_of_inference_shows_in_the_metrics(install):
    with install().but(inference_address=f"127.0.0.1:{free_port()}").served() as api:
        assert Course(api, 0).session().photograph(0)["state"] == "pending"
        lines = scrape(api.runtime).splitlines()
    assert 'adsum_up{part="inference"} 0.0' in lines
    assert 'adsum_up{part="database"} 1.0' in lines
    assert "adsum_pending_photos 1.0" in lines


def test_prometheus_takes_the_alerts_and_the_dashboards_queries(tmp_path):
    # Without its targets, which are names on the compose network.
    config = yaml.safe_load((MONITORING / "prometheus.yml").read_text())
    config |= {"scrape_configs": [], "rule_files": [str(MONITORING / config["rule_files"][0])]}
    (tmp_path / "config").write_text(yaml.dump(config))
    address = f"127.0.0.1:{free_port()}"
    flags = {"config.file": tmp_path / "config", "storage.tsdb.path": tmp_path / "series"}
    flags["web.listen-address"] = address
    with (
        started(*(f"--{k}={v}" for k, v in flags.items()), program=[program("prometheus")]) as run,
        httpx.Client(base_url=f"http://{address}", trust_env=False) as client,
    ):

        def is_ready():
            assert run.poll() is None
            with suppress(httpx.TransportError):
                return client.get("/-/ready").is_success

        wait_until(is_ready)
        assert len(client.get("/api/v1/rules").json()["data"]["groups"][0]["rules"]) == len(ALERTS)
        for query in QUERIES:
            reply = client.get(
                "/api/v1/query", params={"query": query.replace("$__rate_interval", "5m")}
            )
            assert reply.is_success, reply.text


def test_a_crash_is_logged_by_request_id_without_its_message(install, caplog, monkeypatch):
    caplog.handler.setFormatter(Formatter("json"))
    caplog.set_level(logging.INFO, "adsum")
    name, given = "Student 1", uuid.uuid4().hex
    with install().served() as api:
        monkeypatch.setattr(api.runtime.networks, "model", lambda: {}[name])
        reply = api.get("/model", headers={"X-Request-ID": given, "Connection": "close"})
        assert (reply.status_code, reply.headers["x-request-id"]) == (500, given)
        assert api.get("/courses", headers={"X-Request-ID": name}).headers["x-request-id"] != name
    (crash,) = [json.loads(line) for line in caplog.text.splitlines() if "KeyError" in line]
    assert crash["request_id"] == given
    assert name not in caplog.text


def test_a_stalled_upload_holds_up_nobody_and_is_dropped(install):
    with install(photos_at_once=1, photos_waiting=0).served() as api:
        session = Course(api, 1).session()
        with closing(HalfUpload(api, f"{session.path}/photos", class_photo(1))) as slow:
            session.photograph(0)
            assert slow.finish().status_code == 201
        api.runtime.settings.upload_stall_seconds = 0.2
        with closing(HalfUpload(api, f"{session.path}/photos", class_photo(2))) as stalled:
            assert stalled.reply().status_code == 408
        assert len(api.items(f"{session.path}/photos")) == 2


@pytest.fixture
def doctor(capsys):
    def examine(installation):
        with pytest.MonkeyPatch.context() as patch:
            for name, value in installation.environment.items():
                patch.setenv(name, str(value))
            passed = run_doctor(None)
        lines = [line.split(maxsplit=2) for line in capsys.readouterr().out.splitlines()]
        assert passed == all(verdict != "FAIL" for verdict, _, _ in lines)
        return {name: f"{verdict} {text}" for verdict, name, text in lines}

    return examine


def test_the_doctor_names_each_fault_and_its_cure(install, doctor):
    own, nowhere = install(), free_port()
    assert "FAIL There is no installation" in doctor(own)["database"]
    assert not own.folder.exists()
    with own.served() as api:
        photo = Course(api, 1).session().photograph(0)
        found = doctor(own.but(inference_address=None, device="cpu"))
        assert [text.split()[0] for text in found.values()][:4] == ["ok"] * 4
        assert "ADSUM_SMTP_HOST" in found["mail"]
        api.runtime.store.delete(uuid.UUID(photo["id"]))
    # As a command, where only what it imports for itself is there.
    assert "FAIL store     1 of 1 files are" in run_adsum("doctor", **own.environment).stdout
    broken = {"encryption_key": "x" * 32, "inference_address": f"127.0.0.1:{nowhere}"}
    found = doctor(own.but(**broken, smtp_host="127.0.0.1", smtp_port=nowhere))
    assert found["keys"].startswith("FAIL ADSUM_ENCRYPTION_KEY is not the key")
    assert found["store"] == "skip Mend the keys first."
    assert "ADSUM_INFERENCE_TOKEN" in found["models"]
    assert found["mail"].startswith("FAIL")
    found = doctor(own.but(database_url=f"postgresql://adsum:hidden@127.0.0.1:{nowhere}/adsum"))
    assert "ADSUM_DATABASE_URL" in found["database"]
    assert "hidden" not in str(found)
