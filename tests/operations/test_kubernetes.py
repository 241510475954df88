"""No cluster runs here: the manifests are built, and checked against Kubernetes' schemas."""

import subprocess
from pathlib import Path

import kubernetes_validate
import pytest
import yaml

from adsum.gateway.settings import GatewaySettings
from adsum.inference.settings import InferenceSettings
from tests.support.programs import program

MANIFESTS = Path(__file__).parents[2] / "deploy/kubernetes"
RELEASE = "1.34"


@pytest.mark.parametrize(("variant", "device"), [("base", "cpu"), ("gpu", "cuda")])
def test_the_manifests_are_valid_and_name_real_settings(variant, device):
    built = subprocess.check_output([program("kustomize"), "build", MANIFESTS / variant])
    things = {}
    for thing in yaml.safe_load_all(built):
        kubernetes_validate.validate(thing, RELEASE, strict=True)
        things[thing["kind"], thing["metadata"]["name"].partition("-")[0]] = thing

    def read(kind, pairs):
        values = {name.removeprefix("ADSUM_").lower(): value for name, value in pairs if value}
        return kind(**values)

    assert read(GatewaySettings, things["ConfigMap", "gateway"]["data"].items()).s3_bucket
    (inference,) = things["Deployment", "inference"]["spec"]["template"]["spec"]["containers"]
    given = [(each["name"], each.get("value")) for each in inference["env"]]
    assert read(InferenceSettings, given).device == device
    assert ("nvidia.com/gpu" in inference["resources"]["limits"]) == (device == "cuda")
    assert inference["image"].endswith("-cuda") == (device == "cuda")
    for name in ("gateway", "inference"):
        assert things["HorizontalPodAutoscaler", name]["spec"]["scaleTargetRef"]["name"] == name
