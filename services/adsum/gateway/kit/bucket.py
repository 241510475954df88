"""The photo store in an S3 bucket."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from uuid import UUID

import boto3
import botocore.session
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

from adsum.gateway.kit.cipher import Cipher
from adsum.gateway.kit.store import PhotoStore, unavailable
from adsum.gateway.settings import GatewaySettings

_CONFIG = Config(
    connect_timeout=3,
    read_timeout=20,
    retries={"mode": "standard", "total_max_attempts": 2},
    max_pool_connections=32,
    # Many stores other than Amazon's refuse the newer checksums. Each file authenticates itself.
    request_checksum_calculation="when_required",
    response_checksum_validation="when_required",
)


class BucketStore(PhotoStore):
    def __init__(self, settings: GatewaySettings, prefix: str, cipher: Cipher) -> None:
        super().__init__(cipher)
        self._bucket, self._prefix = str(settings.s3_bucket), f"{prefix}/"
        secret = settings.s3_secret_key
        session = botocore.session.get_session()
        # Without keys, a workload's own identity is used, and never the host's instance role.
        session.get_component("credential_provider").remove("iam-role")
        with _reached():
            self._client = boto3.Session(botocore_session=session).client(
                "s3",
                endpoint_url=str(settings.s3_endpoint) if settings.s3_endpoint else None,
                region_name=settings.s3_region,
                aws_access_key_id=settings.s3_access_key,
                aws_secret_access_key=secret.get_secret_value() if secret else None,
                config=_CONFIG,
            )

    def __str__(self) -> str:
        return f"s3://{self._bucket}/{self._prefix}"

    def write(self, file_id: UUID, sealed: bytes) -> None:
        with _reached():
            self._client.put_object(Bucket=self._bucket, Key=self._key(file_id), Body=sealed)

    def read(self, file_id: UUID) -> bytes | None:
        with _reached(), suppress(self._client.exceptions.NoSuchKey):
            reply = self._client.get_object(Bucket=self._bucket, Key=self._key(file_id))
            return reply["Body"].read()
        return None

    def remove(self, file_id: UUID) -> None:
        with _reached():
            self._client.delete_object(Bucket=self._bucket, Key=self._key(file_id))

    def listing(self) -> dict[UUID, datetime]:
        files = {}
        pages = self._client.get_paginator("list_objects_v2")
        with _reached():
            for page in pages.paginate(Bucket=self._bucket, Prefix=self._prefix):
                for each in page.get("Contents", []):
                    with suppress(ValueError):
                        files[UUID(each["Key"].removeprefix(self._prefix))] = each["LastModified"]
        return files

    def _key(self, file_id: UUID) -> str:
        return self._prefix + file_id.hex


@contextmanager
def _reached() -> Iterator[None]:
    # The libraries' own messages name the endpoint, which a teacher need not see.
    try:
        yield
    except ClientError as error:
        raise unavailable(error.response["Error"]["Code"]) from error
    except BotoCoreError as error:
        raise unavailable(type(error).__name__) from error
