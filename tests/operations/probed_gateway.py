"""The `adsum` command with two more jobs, which note their runs in the data folder."""

import os
import threading

from dbos import DBOS

from adsum.cli.main import main
from adsum.gateway.kit.jobs import task


def note(runtime, name, text):
    with (runtime.settings.data_dir / name).open("a") as file:
        file.write(f"{text}\n")


def tick(runtime):
    note(runtime, "ticks", DBOS.workflow_id)


def hang_the_first_time(runtime):
    first = not (runtime.settings.data_dir / "runs").exists()
    note(runtime, "runs", os.getpid())
    if first:
        threading.Event().wait()


task("hang_the_first_time")(hang_the_first_time)

if __name__ == "__main__":
    task("tick", cron="* * * * * *")(tick)
    main()
