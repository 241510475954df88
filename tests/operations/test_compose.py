"""No container runs here: the files are checked, and their commands run as plain processes."""

import json
import re
import shutil
import ssl
import subprocess
import sys
from contextlib import ExitStack, suppress
from pathlib import Path

import httpx
import pytest
import yaml

from tests.support.api import Api, Course
from tests.support.processes import environment, free_port, started, wait_until, wait_until_ready
from tests.support.programs import program

ROOT = Path(__file__).parents[2]


def config(folder, *more):
    files = [part for name in ("docker-compose.yml", *more) for part in ("-f", name)]
    command = [program("docker-compose"), *files, "config"]
    return subprocess.run(command, cwd=folder, env=environment(), capture_output=True, text=True)


def dockerfile(service):
    return Path(service["build"]["context"], service["build"]["dockerfile"]).read_text()


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    folder = tmp_path_factory.mktemp("checkout")
    shutil.copytree(ROOT / "deploy", folder / "deploy")
    for path in ROOT.glob("docker-compose*.yml"):
        shutil.copy(path, folder)
    assert config(folder).returncode != 0, "it must not start without secrets"
    subprocess.run(["deploy/make-env", "localhost"], cwd=folder, check=True)
    with (folder / ".env").open("a") as file:
        file.write("ADSUM_THREADS=1\n")
    return folder


@pytest.fixture(scope="module")
def services(checkout):
    result = config(checkout)
    assert result.returncode == 0, result.stderr
    return yaml.safe_load(result.stdout)["services"]


def test_only_tls_is_published_and_nothing_runs_as_root(services):
    assert [name for name, service in services.items() if "ports" in service] == ["proxy"]
    assert len(services["proxy"]["ports"]) == 1
    for service in services.values():
        assert service["healthcheck"]["test"]
        user = service.get("user") or re.findall(r"^USER (\S+)", dockerfile(service), re.M)[-1]
        assert user not in ("root", "0")


def test_inference_takes_its_settings_from_the_env_file_but_no_key(services):
    settings = services["inference"]["environment"]
    assert settings["ADSUM_THREADS"] == "1"
    assert "ADSUM_ENCRYPTION_KEY" not in settings


def test_the_gpu_override_insists_on_cuda(checkout):
    inference = yaml.safe_load(config(checkout, "docker-compose.gpu.yml").stdout)["services"][
        "inference"
    ]
    assert inference["environment"]["ADSUM_DEVICE"] == "cuda"
    assert inference["deploy"]["resources"]["reservations"]["devices"][0]["capabilities"] == ["gpu"]


def test_its_commands_and_settings_take_attendance_over_tls(services, postgres, tmp_path):
    ports = {number: str(free_port()) for number in ("8000", "8443", "9100", "50051")}
    database = postgres.new_database()

    def here(text):
        """What the containers' network and volumes would have been."""
        if text.startswith("postgresql://"):
            return database
        text = re.sub(r"0\.0\.0\.0|(?<=name )gateway|inference(?=:)", "127.0.0.1", text)
        text = re.sub(r"\b(8000|8443|9100|50051)\b", lambda found: ports[found[0]], text)
        return str(tmp_path / "data") if text == "/data" else text

    def start(service):
        image = dockerfile(service)
        settings = dict(re.findall(r"(\w+)=(\S+)", re.search(r"^ENV (.*)", image, re.M)[1]))
        settings |= service["environment"]
        _, *arguments = json.loads(re.search(r"^CMD (.*)", image, re.M)[1])
        port = here(re.search(r"^EXPOSE (\d+)", image, re.M)[1])
        settings = {name: here(value) for name, value in settings.items()}
        return started(*map(here, arguments), "--port", port, **settings)

    caddyfile = here((ROOT / "deploy/Caddyfile").read_text())
    (tmp_path / "Caddyfile").write_text(caddyfile.replace("{", "{\ndefault_bind 127.0.0.1", 1))
    proxy = services["proxy"]["environment"] | {"SITE_TLS": "internal"}
    proxy |= {"XDG_DATA_HOME": tmp_path, "XDG_CONFIG_HOME": tmp_path}
    authority = tmp_path / "caddy/pki/authorities/local/root.crt"
    key = services["gateway"]["environment"]["ADSUM_ADMIN_KEY"]
    with ExitStack() as stack:
        stack.enter_context(start(services["inference"]))
        gateway = stack.enter_context(start(services["gateway"]))
        run = ("run", "--config", tmp_path / "Caddyfile")
        stack.enter_context(started(*run, program=[program("caddy")], **proxy))
        wait_until_ready(f"http://127.0.0.1:{ports['8000']}", gateway)
        for name in ("inference", "gateway"):
            _, _, *check = services[name]["healthcheck"]["test"]
            subprocess.run([sys.executable, *map(here, check)], check=True, env={})
        wait_until(authority.exists)
        site = f"https://localhost:{ports['8443']}"

        def client(address):
            trust = ssl.create_default_context(cafile=authority)
            api = stack.enter_context(Api(site, key))
            api._transport = httpx.HTTPTransport(verify=trust, local_address=address)
            return api

        def has_certificate():
            with suppress(httpx.TransportError):
                return api.get(f"{site}/readyz").is_success

        api = client("127.0.0.1")
        wait_until(has_certificate)
        session = Course(api, 2).session()
        session.photograph(1)
        assert session.statuses() == ["unconfirmed", "present"]
        assert "strict-transport-security" in api.get("/courses").headers
        assert "adsum_" not in api.get(f"{site}/metrics").text
        metrics = httpx.get(f"http://127.0.0.1:{ports['9100']}/metrics", trust_env=False).text
        assert 'adsum_up{part="inference"} 1.0' in metrics

        def guess(api, claimed):
            body = {"email": "teacher@example.edu", "password": "not the password"}
            headers = {"X-Forwarded-For": f"192.0.2.{claimed}", "X-Adsum-CSRF": "1"}
            return api.post("/auth/password", json=body, headers=headers).status_code

        # Guesses are counted by the client's address: its real one, and not the proxy's.
        assert 429 in (guess(api, claimed) for claimed in range(30))
        assert guess(client("127.0.0.2"), 0) == 401
