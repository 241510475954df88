"""Process-wide settings for a service, made before its libraries load."""

import ctypes
import gc
import os
import platform

_TRIM_THRESHOLD, _MMAP_THRESHOLD, _ARENA_MAX = -1, -3, -8
_MALLOC = {_MMAP_THRESHOLD: 16 * 2**20, _TRIM_THRESHOLD: 192 * 2**20, _ARENA_MAX: 1}


def tune_for_serving() -> None:
    # Matrices and crops are small, and idle threads spin on the cores that the networks need.
    for library in ("OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"):
        os.environ.setdefault(library, "1")
    # By default the collector walks every module again and again, in start-up and large imports.
    gc.set_threshold(50_000, 10, 10)
    if platform.libc_ver()[0] == "glibc":
        # Tiles and messages reuse one heap instead of faulting in fresh pages, and whole photos
        # go back to the system at once.
        for option, value in _MALLOC.items():
            ctypes.CDLL(None).mallopt(option, value)
