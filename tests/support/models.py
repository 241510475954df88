"""Other people's kinds of model, made from the shipped one so that they really tell faces apart."""

import numpy as np
import onnx
from onnx import TensorProto, compose, helper, numpy_helper

from adsum.inference.packs import DEFAULT, load_pack


def write_arcface_style(path, batch="n"):
    """Takes float planes of 128 px in [-1, 1], and gives 256 numbers."""
    inner = onnx.load(load_pack(DEFAULT).folder / "embedder.onnx")
    graph = compose.add_prefix_graph(inner.graph, "inner/")
    before = [
        helper.make_node("AveragePool", ["data"], ["half"], kernel_shape=[2, 2], strides=[2, 2]),
        helper.make_node("Mul", ["half", "middle"], ["spread"]),
        helper.make_node("Add", ["spread", "middle"], ["levels"]),
        helper.make_node("Cast", ["levels"], ["bytes"], to=TensorProto.UINT8),
        helper.make_node("Transpose", ["bytes"], [graph.input[0].name], perm=[0, 2, 3, 1]),
    ]
    after = helper.make_node("MatMul", [graph.output[0].name, "wider"], ["embedding"])
    wider = np.linalg.qr(np.random.default_rng(0).normal(size=(256, 128)))[0].T
    constants = {"middle": np.array(127.5), "wider": wider}
    outer = helper.make_graph(
        [*before, *graph.node, after],
        "arcface",
        [helper.make_tensor_value_info("data", TensorProto.FLOAT, [batch, 3, 128, 128])],
        [helper.make_tensor_value_info("embedding", TensorProto.FLOAT, [batch, 256])],
        [
            *graph.initializer,
            *(numpy_helper.from_array(v.astype(np.float32), k) for k, v in constants.items()),
        ],
    )
    onnx.save(helper.make_model(outer, opset_imports=inner.opset_import, ir_version=10), path)
    return path
