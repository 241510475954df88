"""Writes a trained network as ONNX, and checks that it still computes the same."""

import logging
import warnings
from collections.abc import Callable

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper
from torch import nn

from adsum.errors import AdsumError
from adsum.vision.arrays import Floats, Pixels

# Makes a callable of an ONNX graph, on the runtime that will serve it.
Load = Callable[[bytes], Callable[[Pixels], Floats]]

# The largest error allowed in any output, as a share of that output's length.
EXPORT_TOLERANCE = 0.01


def export(network: nn.Module, crops: Pixels, load: Load) -> bytes:
    """`crops` are real inputs, on which ONNX Runtime must agree with PyTorch."""
    network = network.cpu().eval().to(memory_format=torch.contiguous_format)
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            network,
            (torch.from_numpy(crops[:2]),),
            input_names=["crops"],
            output_names=["output"],
            dynamic_shapes=({0: "n"},),
            opset_version=18,
            verbose=False,
        )
    assert program is not None
    model = _compacted(program.model_proto).SerializeToString()
    with torch.no_grad():
        expected = network(torch.from_numpy(crops)).numpy()
    if (error := relative_errors(load(model)(crops), expected).max()) > EXPORT_TOLERANCE:
        raise AdsumError(f"The ONNX graph differs from the PyTorch network by {error:.1%}.")
    return bytes(model)


def relative_errors(found: Floats, expected: Floats) -> Floats:
    found, expected = found.reshape(len(found), -1), expected.reshape(len(found), -1)
    return np.asarray(np.linalg.norm(found - expected, axis=1) / np.linalg.norm(expected, axis=1))


def _compacted(model: onnx.ModelProto) -> onnx.ModelProto:
    """Store matrices as fp16, which halves the file, and drop the exporter's notes and paths."""
    graph = model.graph
    for tensor in graph.initializer:
        if tensor.data_type == TensorProto.FLOAT and len(tensor.dims) > 1:
            name = tensor.name
            half = numpy_helper.to_array(tensor).astype(np.float16)
            tensor.CopyFrom(numpy_helper.from_array(half, f"{name}.half"))
            graph.node.insert(
                0, helper.make_node("Cast", [tensor.name], [name], to=TensorProto.FLOAT)
            )
    del graph.value_info[:]
    for part in (model, graph, *graph.node, *graph.input, *graph.output, *graph.initializer):
        part.ClearField("metadata_props")
        part.ClearField("doc_string")
    return model
