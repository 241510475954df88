"""Makes the int8 copy of a graph that CPUs serve."""

import tempfile
from pathlib import Path

import numpy as np
import onnx
from onnxruntime import InferenceSession, SessionOptions, quantization
from onnxruntime.capi.onnxruntime_pybind11_state import GraphOptimizationLevel

from adsum.training.export import Load
from adsum.training.rounding import prepare_for_int8
from adsum.vision.arrays import Pixels, unit

# The least mean cosine between the two graphs' embeddings.
AGREEMENT = 0.99


class _Crops(quantization.CalibrationDataReader):  # type: ignore[misc]
    def __init__(self, crops: Pixels) -> None:
        self._batches = iter(np.array_split(crops, len(crops) // 16 + 1))

    def get_next(self) -> dict[str, Pixels] | None:
        return next(({"crops": batch} for batch in self._batches), None)


def quantised(model: bytes, crops: Pixels, load: Load) -> bytes | None:
    """None if int8 would change the embeddings; the ranges come from half of `crops`."""
    with tempfile.TemporaryDirectory() as folder:
        plain, small = Path(folder, "plain.onnx"), Path(folder, "small.onnx")
        # Folds the casts of the fp16 weights, which would hide them from the quantiser.
        options = SessionOptions()
        options.graph_optimization_level = GraphOptimizationLevel.ORT_ENABLE_BASIC
        options.optimized_model_filepath = str(plain)
        InferenceSession(model, options, providers=["CPUExecutionProvider"])
        folded = onnx.load(plain)
        prepare_for_int8(folded, crops[::2])
        # Tells the quantiser so; it would otherwise advise doing it.
        quantization.quant_utils.add_pre_process_metadata(folded)
        quantization.quantize_static(
            folded,
            small,
            _Crops(crops[::2]),
            op_types_to_quantize=["Conv", "Relu", "Add", "MaxPool"],
            nodes_to_exclude=_outside_the_blocks(folded),
            per_channel=True,
            # Full-range weights overflow on processors without VNNI.
            reduce_range=True,
            activation_type=quantization.QuantType.QUInt8,
            extra_options={"CalibMovingAverage": True},
        )
        result = small.read_bytes()
    exact, rough = (unit(load(graph)(crops[1::2])) for graph in (model, result))
    return result if (exact * rough).sum(axis=1).mean() >= AGREEMENT else None


def _outside_the_blocks(model: onnx.ModelProto) -> list[str]:
    """Up to the first convolution, and the head: they are cheap, and need their precision."""
    nodes = model.graph.node
    kinds = [node.op_type for node in nodes]
    first = kinds.index("Conv", kinds.index("Conv") + 1)
    last = kinds.index("Relu", len(kinds) - kinds[::-1].index("Conv"))
    return [node.name for node in (*nodes[:first], *nodes[last + 1 :])]
