import numpy as np
import onnx
import pytest
from onnx import helper, numpy_helper

from adsum.inference.sessions import Session
from adsum.training.rounding import STEPS, prepare_for_int8, rounded


def plainly_rounded(weights):
    step = np.abs(weights).max(axis=1, keepdims=True) / STEPS
    return np.round(weights / step) * step


@pytest.mark.parametrize("seed", range(5))
def test_weights_land_on_the_quantisers_grid_and_err_less_than_the_nearest_points(seed):
    rng = np.random.default_rng(seed)
    inputs = rng.normal(size=(40, 10)) @ rng.normal(size=(10, 500)) + rng.normal(size=(40, 500))
    inputs[0] = 0
    weights = rng.normal(size=(30, 40))
    result = rounded(weights, inputs @ inputs.T / 500)
    assert np.allclose(plainly_rounded(result), result)
    ours, plain = ((each - weights) @ inputs for each in (result, plainly_rounded(weights)))
    assert ours.std() < 0.8 * plain.std()


def test_a_separable_convolution_computes_the_same_with_its_channels_levelled():
    rng = np.random.default_rng(0)
    loudness = np.geomspace(1, 30, 8)[:, None, None, None]
    weights = {
        "depthwise": rng.normal(size=(8, 1, 3, 3)) * loudness,
        "pointwise": rng.normal(size=(4, 8, 1, 1)) / loudness[:, 0],
    }
    graph = helper.make_graph(
        [
            helper.make_node("Conv", ["crops", "depthwise"], ["between"], group=8),
            helper.make_node("Conv", ["between", "pointwise"], ["output"]),
        ],
        "separable",
        [helper.make_tensor_value_info("crops", onnx.TensorProto.FLOAT, ["n", 8, 6, 6])],
        [onnx.ValueInfoProto(name="output"), onnx.ValueInfoProto(name="between")],
        [numpy_helper.from_array(values.astype("f4"), name) for name, values in weights.items()],
    )
    model = helper.make_model(graph, ir_version=10, opset_imports=[helper.make_opsetid("", 18)])
    crops = rng.normal(size=(64, 8, 6, 6)).astype("f4")
    expected, uneven = Session(model.SerializeToString()).run(crops)
    prepare_for_int8(model, crops)
    found, levelled = Session(model.SerializeToString()).run(crops)
    assert (found - expected).std() < 0.02 * expected.std()
    before, after = (each.std(axis=(0, 2, 3)) for each in (uneven, levelled))
    assert after.max() / after.min() < 3 < 10 < before.max() / before.min()
