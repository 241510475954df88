"""A throw-away Postgres server on loopback."""

import os
import shutil
import subprocess
import tempfile
import uuid
from contextlib import contextmanager
from pathlib import Path

import psycopg

from tests.support.processes import free_port


def find_postgres():
    """The folder of its programs. Debian keeps them off the PATH."""
    if initdb := shutil.which("initdb"):
        return Path(initdb).resolve().parent
    return next(iter(sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)), None)


class Postgres:
    def __init__(self, port):
        self.server = f"postgresql://adsum@127.0.0.1:{port}"

    def new_database(self):
        name = f"test_{uuid.uuid4().hex}"
        with psycopg.connect(f"{self.server}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return f"{self.server}/{name}"


@contextmanager
def running_postgres(*options):
    programs, port = find_postgres(), free_port()
    # Postgres refuses to run as root. Popen's `user` would fork, which gRPC's threads can crash.
    as_nobody = ["setpriv", "--reuid=nobody"] if os.geteuid() == 0 else []
    with tempfile.TemporaryDirectory() as folder:
        if as_nobody:
            shutil.chown(folder, "nobody")

        def run(program, *arguments):
            command = [*as_nobody, programs / program, "-D", f"{folder}/data", *arguments]
            subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        run("initdb", "-U", "adsum", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync")
        # An odd zone shows up any code that leans on the server's.
        settings = ["listen_addresses=127.0.0.1", "timezone=Pacific/Chatham", *options]
        flags = " ".join([f"-p {port} -k {folder}", *(f"-c {setting}" for setting in settings)])
        run("pg_ctl", "start", "-w", "-l", f"{folder}/log", "-o", flags)
        try:
            yield Postgres(port)
        finally:
            run("pg_ctl", "stop", "-m", "immediate")
