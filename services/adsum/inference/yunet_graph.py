"""Builds YuNet (Wu, Peng and Yu, 2023) as an ONNX graph from its named weights.

Unlike the published file, this graph takes uint8 RGB of any size, and runs each level's four
heads as one.
"""

from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from adsum.vision.arrays import Floats

_HEADS = ("cls", "bbox", "obj", "kps")
_STEM = "backbone__model0_pw"
_UNITS = [
    "backbone__model0_dp",
    *(f"backbone__model{stage}_dp{unit}" for stage in range(1, 6) for unit in (1, 2)),
    *(f"neck__lateral_convs__{level}" for level in (2, 1, 0)),
    *(f"bbox_head__multi_level_{head}__{level}" for head in _HEADS for level in range(3)),
]

# The authors' names for the convolutions, in the order of the published file's nodes.
LAYERS = [_STEM, *(f"{unit}_{part}" for unit in _UNITS for part in ("pw", "dw"))]

# A layer's name to its kernel, (out, in, height, width), and its bias.
Weights = dict[str, tuple[Floats, Floats]]


class _Graph:
    def __init__(self, weights: Weights) -> None:
        self.weights = weights
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

    def op(self, kind: str, *inputs: str | Floats, **attributes: Any) -> str:
        output = f"{kind}{len(self.nodes)}"
        names = [given if isinstance(given, str) else self._constant(given) for given in inputs]
        self.nodes.append(helper.make_node(kind, names, [output], **attributes))
        return output

    def _constant(self, values: Floats) -> str:
        name = f"constant{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.ascontiguousarray(values), name))
        return name

    def separable(self, source: str, *units: str) -> str:
        """Pointwise then depthwise. Several units that read one source run as one."""
        pointwise, depthwise = (
            [np.concatenate([self.weights[f"{unit}_{part}"][i] for unit in units]) for i in (0, 1)]
            for part in ("pw", "dw")
        )
        mixed = self.op("Conv", source, *pointwise)
        return self.op("Conv", mixed, *depthwise, group=len(depthwise[1]), pads=[1] * 4)

    def unit(self, source: str, name: str) -> str:
        return self.op("Relu", self.separable(source, name))

    def stage(self, source: str, number: int) -> str:
        name = f"backbone__model{number}"
        return self.unit(self.unit(source, f"{name}_dp1"), f"{name}_dp2")

    def pool(self, source: str) -> str:
        return self.op("MaxPool", source, kernel_shape=[2, 2], strides=[2, 2])

    def doubled(self, source: str) -> str:
        return self.op(
            "Resize",
            source,
            "",
            np.array([1, 1, 2, 2], np.float32),
            mode="nearest",
            coordinate_transformation_mode="asymmetric",
            nearest_mode="floor",
        )


def build(weights: Weights) -> bytes:
    """Outputs, a stride: (n, 16, rows, columns) of class, box (4), object and landmarks (10)."""
    graph = _Graph(weights)
    planes = graph.op("Transpose", "images", perm=[0, 3, 1, 2])
    kernel, bias = weights[_STEM]
    stem = graph.op(
        "Conv",
        graph.op("Cast", planes, to=TensorProto.FLOAT),
        kernel[:, ::-1],  # The weights were trained on BGR.
        bias,
        strides=[2, 2],
        pads=[1] * 4,
    )
    features = graph.pool(graph.unit(graph.op("Relu", stem), "backbone__model0_dp"))
    features = graph.stage(graph.stage(features, 1), 2)
    levels = []
    for number in (3, 4, 5):
        features = graph.stage(graph.pool(features), number)
        levels.append(features)

    heads: list[str] = []
    for level in (2, 1, 0):
        merged = graph.op("Add", levels[level], graph.doubled(features)) if heads else features
        features = graph.unit(merged, f"neck__lateral_convs__{level}")
        units = [f"bbox_head__multi_level_{head}__{level}" for head in _HEADS]
        heads.insert(0, graph.separable(features, *units))

    model = helper.make_model(
        helper.make_graph(
            graph.nodes,
            "yunet",
            [helper.make_tensor_value_info("images", TensorProto.UINT8, ["n", "h", "w", 3])],
            [helper.make_tensor_value_info(head, TensorProto.FLOAT, [None] * 4) for head in heads],
            graph.constants,
        ),
        opset_imports=[helper.make_opsetid("", 17)],
        ir_version=8,
    )
    return bytes(model.SerializeToString())


def published_weights(model: bytes) -> Weights:
    """Read the weights out of `face_detection_yunet_2023mar.onnx`."""
    graph = onnx.load_from_string(model).graph
    arrays = {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}
    convolutions = [node for node in graph.node if node.op_type == "Conv"]
    return {
        name: (arrays[node.input[1]], arrays[node.input[2]])
        for name, node in zip(LAYERS, convolutions, strict=True)
    }
