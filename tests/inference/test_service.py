import subprocess
import sys
from contextlib import closing
from pathlib import Path

import grpc
import numpy as np
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc
from pydantic import SecretStr

from adsum.errors import AdsumError
from adsum.gateway.kit.networks import Networks
from adsum.gateway.kit.problems import UnavailableError
from adsum.inference.server import serving
from adsum.inference.sessions import has_gpu
from adsum.inference.settings import InferenceSettings
from adsum.rpc import inference_pb2 as messages
from adsum.rpc import inference_pb2_grpc as stubs
from tests.support.processes import free_port, run_adsum

ROOT = Path(__file__).parents[2]


def test_it_reports_the_provider_that_is_really_active(inference):
    with closing(Networks(inference[1])) as networks:
        assert networks.model().provider == "CPUExecutionProvider"


@pytest.mark.skipif(has_gpu(), reason="this machine has a GPU")
def test_it_refuses_to_start_without_the_cuda_that_was_asked_for():
    result = run_adsum("inference", "--port", free_port(), ADSUM_DEVICE="cuda")
    assert result.returncode == 1
    assert "CUDA is not usable" in result.stderr


def test_a_job_larger_than_one_message_keeps_its_order(inference):
    engine, address = inference
    crops = np.random.default_rng(0).integers(256, size=(200, 64, 64, 3), dtype=np.uint8)
    with closing(Networks(address)) as networks:
        embeddings = networks.embed(crops, networks.model())
    assert np.allclose(embeddings[[0, 99, 199]], engine.embed(crops[[0, 99, 199]]), atol=1e-4)


@pytest.mark.parametrize(
    ("count", "side", "size", "cause"),
    [(1, 64, 5, "do not fill"), (0, 64, 0, "no images"), (1, 8, 192, "64 x 64")],
)
def test_malformed_crops_are_refused_with_the_cause(inference, count, side, size, cause):
    images = messages.Images(count=count, height=side, width=side, rgb=bytes(size))
    with grpc.insecure_channel(inference[1]) as channel, pytest.raises(grpc.RpcError) as refused:
        stubs.InferenceStub(channel).Embed(images)
    assert refused.value.code() == grpc.StatusCode.INVALID_ARGUMENT
    assert cause in refused.value.details()


def test_a_token_admits_its_holders_and_health_checks_alone():
    token = SecretStr("clé secrète")
    with serving(InferenceSettings(device="cpu", inference_token=token), "127.0.0.1:0") as (
        _,
        port,
    ):
        address = f"127.0.0.1:{port}"
        with closing(Networks(address, token)) as networks:
            assert networks.model().name == "xception5"
        for wrong in (None, SecretStr("another")):
            refusal = pytest.raises(UnavailableError, match="UNAUTHENTICATED")
            with closing(Networks(address, wrong)) as networks, refusal:
                networks.model()
        with grpc.insecure_channel(address) as channel:
            reply = health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest())
        assert reply.status == health_pb2.HealthCheckResponse.SERVING


def test_it_listens_beyond_loopback_only_with_a_token():
    refusal = pytest.raises(AdsumError, match="ADSUM_INFERENCE_TOKEN")
    with refusal, serving(InferenceSettings(device="cpu"), "0.0.0.0:0"):
        pass


def test_the_committed_stubs_are_those_of_the_proto(tmp_path):
    command = [sys.executable, "-m", "grpc_tools.protoc", "-Iproto", f"--python_out={tmp_path}"]
    subprocess.run([*command, "proto/adsum/rpc/inference.proto"], cwd=ROOT, check=True)
    stub = "adsum/rpc/inference_pb2.py"
    assert (tmp_path / stub).read_text() == (ROOT / "services" / stub).read_text()
