"""The one place that creates ONNX Runtime sessions and checks what they really run on."""

import ctypes
import sys
from functools import cache
from typing import Any, Literal

import onnxruntime
from numpy.typing import NDArray

from adsum.errors import AdsumError

Device = Literal["auto", "cpu", "cuda"]
CPU, CUDA = "CPUExecutionProvider", "CUDAExecutionProvider"

_CUDA_OPTIONS = {
    # The default, an exhaustive search, stalls for most of a second on each new shape.
    "cudnn_conv_algo_search": "HEURISTIC",
    "arena_extend_strategy": "kSameAsRequested",
    "gpu_mem_limit": 2 * 2**30,
}


class CudaMissingError(AdsumError):
    def __init__(self, cause: str) -> None:
        super().__init__(
            f"CUDA is not usable: {cause}. It needs an NVIDIA driver, CUDA 13 and cuDNN 9; the "
            "`cuda` extra installs the libraries. Set ADSUM_DEVICE=cpu to run without a GPU."
        )


class Session:
    """One network. On a CPU it uses one thread, since callers run a batch on each core."""

    def __init__(self, model: bytes, cuda: bool = False) -> None:
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 3
        options.intra_op_num_threads = 1
        # A plan for each input shape would pin memory for every size of photo ever seen.
        options.enable_mem_pattern = cuda
        if cuda:
            _load_cuda()
        self._session = onnxruntime.InferenceSession(
            model,
            options,
            providers=[(CUDA, _CUDA_OPTIONS)] if cuda else [CPU],
            enable_fallback=False,
        )
        self.provider: str = self._session.get_providers()[0]
        # ONNX Runtime only logs a provider that fails to load, and carries on with the CPU.
        if cuda and self.provider != CUDA:
            raise CudaMissingError("ONNX Runtime could not load its CUDA provider")
        (given,) = self._session.get_inputs()
        self._input = given.name
        self.input_shape: list[int | str | None] = given.shape
        self._outputs = [output.name for output in self._session.get_outputs()]

    def run(self, batch: NDArray[Any]) -> list[NDArray[Any]]:
        binding = self._session.io_binding()
        binding.bind_cpu_input(self._input, batch)
        for name in self._outputs:
            binding.bind_output(name)
        self._session.run_with_iobinding(binding)
        return list(binding.copy_outputs_to_cpu())


def has_gpu() -> bool:
    """Asks the driver, since ONNX Runtime's GPU build lists CUDA on any machine."""
    try:
        driver = ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return False
    return bool(driver.cuInit(0) == 0)


@cache
def _load_cuda() -> None:
    if CUDA not in onnxruntime.get_available_providers():
        raise CudaMissingError("this build of ONNX Runtime has no CUDA provider")
    if not has_gpu():
        raise CudaMissingError("no NVIDIA GPU was found")
    onnxruntime.preload_dlls()
