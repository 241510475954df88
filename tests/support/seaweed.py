"""A throw-away S3 server on loopback: SeaweedFS."""

import json
import subprocess
from contextlib import suppress

import boto3
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

from tests.support.processes import free_port

ACCESS_KEY, SECRET_KEY, BUCKET = "test-access-key", "test-secret-key", "adsum"


class Seaweed:
    def __init__(self, program, folder):
        self.folder, self.process = folder, None
        credentials = [{"accessKey": ACCESS_KEY, "secretKey": SECRET_KEY}]
        identity = {"name": "tests", "credentials": credentials, "actions": ["Admin"]}
        (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
        parts = ("master", "volume", "filer", "s3")
        ports = {f"{part}.port{kind}": free_port() for part in parts for kind in ("", ".grpc")}
        self.port = ports["s3.port"]
        self._command = [
            program, "server", "-s3", f"-dir={folder}", f"-s3.config={folder}/s3.json",
            "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false", "-s3.port.iceberg=0",
            f"-filer.localSocket={folder}/filer", f"-s3.localSocket={folder}/s3",
            "-master.volumeSizeLimitMB=256", "-volume.max=32", "-volume.minFreeSpace=0",
            "-master.raftHashicorp", "-master.electionTimeout=1s",
            *(f"-{name}={port}" for name, port in ports.items()),
        ]  # fmt: skip
        self.settings = {
            "s3_bucket": BUCKET,
            "s3_endpoint": f"http://127.0.0.1:{self.port}",
            "s3_region": "us-east-1",
            "s3_access_key": ACCESS_KEY,
            "s3_secret_key": SECRET_KEY,
        }
        self.client = boto3.client(
            "s3",
            endpoint_url=self.settings["s3_endpoint"],
            region_name="us-east-1",
            aws_access_key_id=ACCESS_KEY,
            aws_secret_access_key=SECRET_KEY,
            config=Config(retries={"total_max_attempts": 1}, proxies={}),
        )

    def start(self):
        with (self.folder / "log").open("a") as log:
            self.process = subprocess.Popen(self._command, cwd=self.folder, stdout=log, stderr=log)

    def takes_writes(self):
        assert self.process.poll() is None, (self.folder / "log").read_text()[-2000:]
        with suppress(BotoCoreError, ClientError):
            if not self.client.list_buckets()["Buckets"]:
                self.client.create_bucket(Bucket=BUCKET)
            return self.client.put_object(Bucket=BUCKET, Key="ready", Body=b"ready")

    def kill(self):
        self.process.kill()
        self.process.wait()
