"""Generated requests meet no 5xx, and no reply that the OpenAPI document does not describe.

The gateway is this test's own. It runs no jobs and looks up no names, so a generated URL leads
nowhere. For a longer run, set SCHEMATHESIS_EXAMPLES. SCHEMATHESIS_SEED gives other requests, and
SCHEMATHESIS_PATHS, a pattern, keeps to some routes.
"""

import os
from collections import Counter
from contextlib import contextmanager
from functools import partial

import pytest
import requests
from hypothesis import HealthCheck, Phase, given, seed, settings

from adsum.gateway.startup import opened
from adsum.gateway.webhooks import outbound
from tests.access.rule import all_rules
from tests.access.world import World
from tests.support import accounts
from tests.support import gateway as support
from tests.support.api import Api

pytestmark = [pytest.mark.one_database, pytest.mark.filterwarnings("ignore:Do not use the `random")]
EXAMPLES = int(os.environ.get("SCHEMATHESIS_EXAMPLES", "2"))
SEED = int(os.environ.get("SCHEMATHESIS_SEED", "0"))
PATHS = os.environ.get("SCHEMATHESIS_PATHS", ".")
CHECKS = [
    "not_a_server_error",
    "status_code_conformance",
    "content_type_conformance",
    "response_schema_conformance",
]


@contextmanager
def _without_jobs(*arguments):
    with opened(*arguments) as runtime:
        runtime.jobs.enqueue = lambda *_, **__: None
        yield runtime


async def _nowhere(host):
    raise OSError("this gateway looks up no names")


@pytest.fixture
def world(database, inference, tmp_path, monkeypatch):
    monkeypatch.setattr(support, "running", _without_jobs)
    monkeypatch.setattr(outbound, "resolve", _nowhere)
    own = {"data_dir": tmp_path, "database_url": database(), "inference_address": inference[1]}
    with support.running_gateway(**own) as gateway, Api(gateway.url) as api:
        yield World(gateway, api)


class Prober:
    def __init__(self, world, checks):
        self.world, self.checks, self.rules = world, checks, all_rules()
        self.faults, self.statuses = {}, Counter()
        self.session = requests.Session()
        self.session.trust_env = False

    def send(self, name, caller, case):
        from schemathesis.errors import FailureGroup

        if self.statuses.total() % 4:
            self._make_real(case, self.rules[name][0].path if name in self.rules else {})
        reply = case.call(
            self.world.gateway.url,
            self.session,
            headers={"Authorization": caller.headers["authorization"]},
            allow_redirects=False,
            timeout=120,
        )
        self.statuses[reply.status_code] += 1
        try:
            case.validate_response(reply, checks=self.checks)
        except FailureGroup as failure:
            self.faults.setdefault(name, failure.message[:2000])

    def _make_real(self, case, special):
        """Made-up ids and zones would only ever be refused."""
        url = self.world.gateway.url
        real = self.world.things | self.world.fill(special) | {"timezone": "Europe/London"}
        for fields in (case.path_parameters, case.query, case.body):
            for name, value in fields.items() if isinstance(fields, dict) else ():
                if value is not None and (name in real or name.endswith("url")):
                    fields[name] = str(real.get(name, url))


def test_every_reply_is_in_the_schema_and_none_is_a_5xx(world, capsys):
    import schemathesis

    schemathesis.checks.load_all_checks()
    prober = Prober(world, schemathesis.checks.CHECKS.get_by_names(CHECKS))
    schema = schemathesis.openapi.from_dict(world.gateway.app.openapi())
    operations = [each.ok() for each in schema.include(path_regex=PATHS).get_all_operations()]
    modes = schemathesis.GenerationMode
    for operation in sorted(operations, key=partial(_destruction, [*world.things])):
        # Signed in afresh, for an earlier request may have ended the sign-in.
        caller = accounts.student(world.course) if _is_own(operation) else world.api
        send = partial(prober.send, operation.definition.raw["operationId"], caller)
        _explore(operation.as_strategy(modes.POSITIVE), send)
        if operation.body or operation.query:
            _explore(operation.as_strategy(modes.NEGATIVE), send)
    if "SCHEMATHESIS_EXAMPLES" in os.environ:
        with capsys.disabled():
            print(len(operations), "operations:", prober.statuses.total(), prober.statuses)  # noqa: T201
    assert not prober.faults, "\n\n".join(f"{k}\n{v}" for k, v in prober.faults.items())
    assert prober.statuses[200] > len(operations) / 2


def _is_own(operation):
    return operation.path.split("/")[1:3] == ["v1", "me"]


def _destruction(things, operation):
    """The student goes while all is whole. Deletions come last, innermost things first."""
    if _is_own(operation):
        return -1 if operation.method == "delete" else -2
    if operation.method != "delete":
        return 0
    last = operation.path.rsplit("/", 1)[1].strip("{}")
    return 1 + (len(things) - things.index(last) if last in things else 0)


def _explore(cases, send):
    @seed(SEED)
    @settings(
        max_examples=EXAMPLES,
        derandomize=False,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(case=cases)
    def run(case):
        send(case)

    run()
