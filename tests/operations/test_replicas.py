import os
import signal
import subprocess
import sys
from datetime import timedelta

import sqlalchemy as sa

from adsum.gateway.kit.database import connect, now
from adsum.gateway.startup import opened
from tests.operations import probed_gateway
from tests.support.api import Api, Course
from tests.support.processes import environment, wait_until, wait_until_ready

KILLED_MIGRATION = """
import os, sqlalchemy
from adsum.gateway.kit.database import connect
from adsum.gateway.migrations.upgrade import upgrade
from adsum.gateway.settings import GatewaySettings

engine = connect(GatewaySettings())

@sqlalchemy.event.listens_for(engine, "after_cursor_execute")
def die(connection, cursor, statement, *_):
    if "CREATE TRIGGER" in statement:
        os.kill(os.getpid(), 9)

upgrade(engine)
"""


def lines(path):
    return path.read_text().split() if path.exists() else []


def test_a_migration_that_is_killed_leaves_nothing_behind(install, database):
    own = install(database_url=database())
    own.folder.mkdir()
    command = [sys.executable, "-c", KILLED_MIGRATION]
    assert subprocess.run(command, env=environment(**own.environment)).returncode == -signal.SIGKILL
    engine = connect(own.settings)
    assert sa.inspect(engine).get_table_names() == []
    engine.dispose()
    with own.served() as api:
        assert api.items("/courses") == []


def test_two_gateways_start_together_share_the_jobs_and_outlive_each_other(install, postgres):
    own = install(database_url=postgres.new_database(), replica_timeout_seconds=3)
    options = {"program": [sys.executable, "-P", probed_gateway.__file__], "wait": False}
    with own.process(**options) as one, own.process(**options) as other:
        for each in (one, other):
            wait_until_ready(each.url, each)
        course = Course(Api(one.url), 1)
        photo = course.session().photograph(0)
        assert Api(other.url).get(f"/photos/{photo['id']}/image").status_code == 200
        assert len(lines(own.folder / "encryption.key")) == 1

        wait_until(lambda: len(lines(own.folder / "ticks")) >= 3)
        ticks = lines(own.folder / "ticks")
        assert len(set(ticks)) == len(ticks)

        with opened(own.settings) as runtime:
            with runtime.work() as work:
                runtime.jobs.enqueue(work, probed_gateway.hang_the_first_time)
            (holder,) = map(int, wait_until(lambda: lines(own.folder / "runs")))
            (survivor,) = {one.pid, other.pid} - {holder}
            os.kill(holder, signal.SIGKILL)
            wait_until(lambda: lines(own.folder / "runs") == [str(holder), str(survivor)])

            def kept():
                with runtime.engine.connect() as db:
                    return set(
                        db.scalars(sa.text("SELECT workflow_uuid FROM dbos.workflow_status"))
                    )

            with runtime.work() as work:
                runtime.jobs.enqueue(work, probed_gateway.hang_the_first_time, delay=3600)
            runtime.jobs.prune(now() - timedelta(hours=1))
            assert ticks[0] in kept()
            runtime.jobs.prune(now())
            assert ticks[0] not in kept()
            assert runtime.jobs.depth()["delayed"] >= 1

            (own.folder / "runs").unlink()
            with runtime.work() as work:
                runtime.jobs.enqueue(work, probed_gateway.hang_the_first_time)
            wait_until(lambda: lines(own.folder / "runs"))
            os.kill(survivor, signal.SIGTERM)
            assert {one.wait(90), other.wait(90)} == {0, -signal.SIGKILL}
