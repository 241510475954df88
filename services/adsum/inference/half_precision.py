"""Converts a graph to fp16 for the GPU."""

import onnx
from onnxruntime.transformers.float16 import convert_float_to_float16
from onnxruntime.transformers.onnx_model import OnnxModel

# Sums of squares and quotients overflow or lose too much in fp16, so only these are converted.
_CONVERTED = {"Conv", "Relu", "PRelu", "MaxPool", "BatchNormalization", "Concat"}


def to_half(model: bytes) -> bytes:
    graph = onnx.load_from_string(model)
    convolved = {node.output[0] for node in graph.graph.node if node.op_type in _CONVERTED}
    kept = []
    for number, node in enumerate(graph.graph.node):
        node.name = f"{node.op_type}_{number}"
        is_residual = node.op_type == "Add" and not convolved.isdisjoint(node.input)
        if node.op_type not in _CONVERTED and not is_residual:
            kept.append(node.name)
    half = OnnxModel(convert_float_to_float16(graph, keep_io_types=True, node_block_list=kept))
    # The converter passes through fp16 even between two nodes that it keeps in fp32.
    half.remove_cascaded_cast_nodes()
    return bytes(half.model.SerializeToString())
