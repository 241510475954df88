"""Process-wide settings for a service, made before its libraries load."""

import ctypes
import gc
import os
import platform

_TRIM_THRESHOLD, _MMAP_THRESHOLD, _ARENA_MAX = -1, -3, -8
_MEGABYTE = 2**20


def tune_for_serving() -> None:
    # The matrices are small, and idle BLAS threads spin on the cores that the networks need.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # By default the collector walks every module again and again, in start-up and large imports.
    gc.set_threshold(50_000, 10, 10)
    if platform.libc_ver()[0] == "glibc":
        # Tiles and messages reuse one heap instead of faulting in fresh pages, and whole photos
        # go back to the system at once.
        options = {_MMAP_THRESHOLD: 16 * _MEGABYTE, _TRIM_THRESHOLD: 64 * _MEGABYTE, _ARENA_MAX: 1}
        for option, value in options.items():
            ctypes.CDLL(None).mallopt(option, value)
