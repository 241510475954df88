"""The gRPC service."""

import hmac
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from typing import Any

import grpc
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from pydantic import SecretStr

from adsum.errors import AdsumError
from adsum.inference.engine import Engine
from adsum.inference.settings import InferenceSettings
from adsum.rpc import inference_pb2 as messages
from adsum.rpc import inference_pb2_grpc as stubs
from adsum.rpc.secret import HEADER, credentials
from adsum.rpc.tensors import MAX_MESSAGE_BYTES, pack_matrix, unpack_images
from adsum.vision.align import LANDMARKER_SIDE
from adsum.vision.arrays import Pixels

MAX_DETECT_SIDE = 2048
CONCURRENT_CALLS = 32
DRAIN_SECONDS = 10

_LOOPBACK = ("127.", "localhost:", "[::1]:")
_OPTIONS = [
    ("grpc.max_receive_message_length", MAX_MESSAGE_BYTES),
    # A second server on the same port must fail, not share it.
    ("grpc.so_reuseport", 0),
    # Clients look for new replicas only when a connection closes.
    ("grpc.max_connection_age_ms", 300_000),
]


class InferenceService(stubs.InferenceServicer):
    def __init__(self, engine: Engine) -> None:
        self.engine = engine

    def Detect(
        self, request: messages.DetectRequest, context: grpc.ServicerContext
    ) -> messages.DetectReply:
        images = _images(request.images, context)
        if any(side % 32 or side > MAX_DETECT_SIDE for side in images.shape[1:3]):
            _refuse(context, f"Both sides must be multiples of 32, up to {MAX_DETECT_SIDE}.")
        if not 0.05 <= request.min_score <= 1:
            _refuse(context, "min_score must lie between 0.05 and 1.")
        found = self.engine.detect(images, request.min_score)
        return messages.DetectReply(faces=map(pack_matrix, found))

    def FindLandmarks(
        self, request: messages.Images, context: grpc.ServicerContext
    ) -> messages.Matrix:
        crops = _images(request, context, LANDMARKER_SIDE)
        return pack_matrix(self.engine.find_landmarks(crops).reshape(len(crops), -1))

    def Embed(self, request: messages.Images, context: grpc.ServicerContext) -> messages.EmbedReply:
        manifest = self.engine.manifest
        embeddings = self.engine.embed(_images(request, context, manifest.preprocessing.side))
        return messages.EmbedReply(model_id=manifest.model_id, embeddings=pack_matrix(embeddings))

    def GetModel(
        self, request: messages.GetModelRequest, context: grpc.ServicerContext
    ) -> messages.ModelInfo:
        manifest = self.engine.manifest
        return messages.ModelInfo(
            model_id=manifest.model_id,
            name=manifest.name,
            input_side=manifest.preprocessing.side,
            provider=self.engine.provider,
            calibration_json=manifest.calibration.model_dump_json(),
            licence=manifest.licence,
        )


class _Doorkeeper(grpc.ServerInterceptor):
    """Health checks need no token, since an orchestrator's probes cannot send one."""

    def __init__(self, token: SecretStr) -> None:
        self._expected = dict(credentials(token))[HEADER].encode()

    def intercept_service(
        self, continuation: Callable[..., Any], handler_call_details: grpc.HandlerCallDetails
    ) -> Any:
        given = str(dict(handler_call_details.invocation_metadata).get(HEADER)).encode()
        is_probe = handler_call_details.method.startswith(f"/{health.SERVICE_NAME}/")
        if is_probe or hmac.compare_digest(given, self._expected):
            return continuation(handler_call_details)
        return grpc.stream_stream_rpc_method_handler(_turn_away)


def _turn_away(_: object, context: grpc.ServicerContext) -> Iterator[object]:
    context.abort(grpc.StatusCode.UNAUTHENTICATED, "ADSUM_INFERENCE_TOKEN differs.")


@contextmanager
def serving(settings: InferenceSettings, address: str) -> Iterator[tuple[Engine, int]]:
    """Listen once the networks are warm; gives the engine and the port. Drains on exit."""
    token = settings.inference_token
    if not token and not address.startswith(_LOOPBACK):
        raise AdsumError(f"To listen on {address}, set ADSUM_INFERENCE_TOKEN here and on gateways.")
    with closing(Engine(settings)) as engine:
        engine.warm()
        server = grpc.server(
            ThreadPoolExecutor(CONCURRENT_CALLS),
            interceptors=[_Doorkeeper(token)] if token else [],
            options=_OPTIONS,
        )
        stubs.add_InferenceServicer_to_server(InferenceService(engine), server)
        status = health.HealthServicer()
        health_pb2_grpc.add_HealthServicer_to_server(status, server)
        name = messages.DESCRIPTOR.services_by_name["Inference"].full_name
        status.set(name, health_pb2.HealthCheckResponse.SERVING)
        try:
            port = server.add_insecure_port(address)
        except RuntimeError as error:
            raise AdsumError(f"Cannot listen on {address}. Is it in use?") from error
        server.start()
        try:
            yield engine, port
        finally:
            status.enter_graceful_shutdown()
            server.stop(DRAIN_SECONDS).wait()


def _images(images: messages.Images, context: grpc.ServicerContext, side: int = 0) -> Pixels:
    try:
        pixels = unpack_images(images)
    except ValueError:
        _refuse(context, "The bytes do not fill count x height x width x 3.")
    if not pixels.size:
        _refuse(context, "There are no images.")
    if side and pixels.shape[1:3] != (side, side):
        _refuse(context, f"Crops must be {side} x {side}.")
    return pixels


def _refuse(context: grpc.ServicerContext, cause: str) -> None:
    context.abort(grpc.StatusCode.INVALID_ARGUMENT, cause)
