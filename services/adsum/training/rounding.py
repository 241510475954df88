"""Rewrites a graph's convolutions so that int8 loses less of them."""

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import numpy_helper
from onnxruntime import InferenceSession

from adsum.vision.arrays import Floats, Pixels

# The quantiser's steps from zero to a filter's largest weight.
STEPS = 64
# At 1 the channels would be level, and their differences would all fall on the next weights.
LEVELLING = 0.8
DAMPING = 0.01

Matrix = NDArray[np.float64]


def prepare_for_int8(model: onnx.ModelProto, crops: Pixels) -> None:
    """In place. The graph computes nearly what it did."""
    tensors = {tensor.name: tensor for tensor in model.graph.initializer}
    convolutions = {node.output[0]: node for node in model.graph.node if node.op_type == "Conv"}
    pointwise = [node for node in convolutions.values() if tensors[node.input[1]].dims[2] == 1]
    statistics = _statistics(model, sorted({node.input[0] for node in pointwise}), crops)
    for node in pointwise:
        products, peaks = statistics[node.input[0]]
        weights = numpy_helper.to_array(tensors[node.input[1]])[..., 0, 0].astype(np.float64)
        # A depthwise output's channels share one int8 scale, in which the quiet ones drown.
        if depthwise := convolutions.get(node.input[0]):
            gains = (peaks / peaks.max() + 0.01) ** -LEVELLING
            filters = tensors[depthwise.input[1]]
            _store(filters, numpy_helper.to_array(filters) * gains[:, None, None, None])
            weights, products = weights / gains, products * np.outer(gains, gains)
        _store(tensors[node.input[1]], rounded(weights, products))


def rounded(weights: Matrix, products: Matrix) -> Matrix:
    """On the int8 grid, each column making up for the errors before it (Frantar et al., 2023).

    `products` are the mean products of the inputs, pair by pair.
    """
    order = np.argsort(-products.diagonal())
    weights, products = weights[:, order], products[np.ix_(order, order)]
    damped = products + (DAMPING * products.diagonal().mean() + 1e-12) * np.eye(len(order))
    passed_on = np.linalg.cholesky(np.linalg.inv(damped), upper=True)
    largest = np.abs(weights).max(axis=1) + 1e-30
    # The quantiser finds the grid again from each filter's largest weight, so that one stays.
    kept = np.where(np.abs(weights) >= largest[:, None], weights, 0)
    for column, shares in enumerate(passed_on):
        steps = np.clip(np.round(weights[:, column] / largest * STEPS), -STEPS, STEPS)
        nearest = np.where(kept[:, column], kept[:, column], steps * largest / STEPS)
        weights -= np.outer(weights[:, column] - nearest, shares / shares[column])
    return weights[:, np.argsort(order)]


def _statistics(
    model: onnx.ModelProto, names: list[str], crops: Pixels
) -> dict[str, tuple[Matrix, Floats]]:
    """Of each named tensor: its channels' mean products, and each channel's usual peak."""
    probed = onnx.ModelProto()
    probed.CopyFrom(model)
    probed.graph.output.extend(onnx.ValueInfoProto(name=name) for name in names)
    session = InferenceSession(probed.SerializeToString(), providers=["CPUExecutionProvider"])
    batches = np.array_split(crops, len(crops) // 16 + 1)
    totals: dict[str, tuple[Matrix, Floats]] = dict.fromkeys(names, (np.zeros(1), np.zeros(1)))
    for batch in batches:
        for name, values in zip(names, session.run(names, {"crops": batch}), strict=True):
            channels = values.swapaxes(0, 1).reshape(values.shape[1], -1)
            products, peaks = totals[name]
            totals[name] = (
                products + channels @ channels.T / channels.shape[1] / len(batches),
                peaks + np.abs(channels).max(axis=1) / len(batches),
            )
    return totals


def _store(tensor: onnx.TensorProto, values: Matrix) -> None:
    shaped = values.astype(np.float32).reshape(tuple(tensor.dims))
    tensor.CopyFrom(numpy_helper.from_array(shaped, tensor.name))
