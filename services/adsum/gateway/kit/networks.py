"""The gateway's client of the inference service."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import grpc
import numpy as np
from pydantic import SecretStr

from adsum.gateway.kit.problems import UnavailableError
from adsum.rpc import inference_pb2 as messages
from adsum.rpc import inference_pb2_grpc as stubs
from adsum.rpc.secret import credentials
from adsum.rpc.tensors import pack_images, unpack_matrix
from adsum.vision.arrays import Floats, Pixels
from adsum.vision.calibration import Calibration

DEADLINE_SECONDS = 60
# A job goes as several calls at once, so the service works on one while the next is sent.
CALL_BYTES = 2**20

_SERVICE_CONFIG = {
    "loadBalancingConfig": [{"round_robin": {}}],
    "methodConfig": [
        {
            "name": [{}],
            "retryPolicy": {
                "maxAttempts": 3,
                "initialBackoff": "0.1s",
                "maxBackoff": "1s",
                "backoffMultiplier": 3,
                "retryableStatusCodes": ["UNAVAILABLE"],
            },
        }
    ],
}
_OPTIONS = [
    ("grpc.service_config", json.dumps(_SERVICE_CONFIG)),
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 1000),
    # Faces must not pass through a proxy that the environment names for other traffic.
    ("grpc.enable_http_proxy", 0),
]


@dataclass(frozen=True)
class Model:
    id: str
    name: str
    input_side: int
    provider: str
    licence: str
    calibration: Calibration


class Networks:
    def __init__(self, address: str, token: SecretStr | None = None) -> None:
        self._credentials = credentials(token)
        self._channel = grpc.insecure_channel(address, _OPTIONS)
        self._stub = stubs.InferenceStub(self._channel)

    def model(self, deadline: float = DEADLINE_SECONDS, wait: bool = False) -> Model:
        """With `wait`, a service that is still starting has until the deadline."""
        with _answered():
            info = self._stub.GetModel(
                messages.GetModelRequest(), deadline, self._credentials, wait_for_ready=wait
            )
        calibration = Calibration.model_validate_json(info.calibration_json)
        return Model(
            info.model_id, info.name, info.input_side, info.provider, info.licence, calibration
        )

    def detect(self, images: Pixels, min_score: float) -> list[Floats]:
        requests = (
            messages.DetectRequest(images=part, min_score=min_score) for part in _parts(images)
        )
        replies = self._call_all(self._stub.Detect, requests)
        return [unpack_matrix(found) for reply in replies for found in reply.faces]

    def find_landmarks(self, crops: Pixels) -> Floats:
        replies = self._call_all(self._stub.FindLandmarks, _parts(crops))
        return np.concatenate([unpack_matrix(reply) for reply in replies]).reshape(-1, 5, 2)

    def embed(self, crops: Pixels, model: Model) -> Floats:
        replies = self._call_all(self._stub.Embed, _parts(crops))
        if any(reply.model_id != model.id for reply in replies):
            raise UnavailableError("The face model is being changed. Try again.")
        return np.concatenate([unpack_matrix(reply.embeddings) for reply in replies])

    def close(self) -> None:
        self._channel.close()

    def _call_all(self, method: Any, requests: Iterator[Any]) -> list[Any]:
        with _answered():
            calls = [method.future(each, DEADLINE_SECONDS, self._credentials) for each in requests]
            return [call.result() for call in calls]


def _parts(images: Pixels) -> Iterator[messages.Images]:
    step = max(CALL_BYTES // images[0].nbytes, 1)
    return (pack_images(images[start : start + step]) for start in range(0, len(images), step))


@contextmanager
def _answered() -> Iterator[None]:
    try:
        yield
    except grpc.RpcError as error:
        raise UnavailableError(
            f"The inference service did not answer ({error.code().name}). Try again."
        ) from error
