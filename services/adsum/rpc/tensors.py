"""Arrays to messages and back."""

import numpy as np

from adsum.rpc import inference_pb2 as messages
from adsum.vision.arrays import Floats, Pixels

# Clients split larger jobs into several calls.
MAX_MESSAGE_BYTES = 32 * 2**20


def pack_images(images: Pixels) -> messages.Images:
    count, height, width, _ = images.shape
    return messages.Images(count=count, height=height, width=width, rgb=images.tobytes())


def unpack_images(images: messages.Images) -> Pixels:
    """Raises ValueError if the bytes do not fill the stated shape."""
    return np.frombuffer(images.rgb, np.uint8).reshape(images.count, images.height, images.width, 3)


def pack_matrix(matrix: Floats) -> messages.Matrix:
    rows, columns = matrix.shape
    return messages.Matrix(rows=rows, columns=columns, values=matrix.astype("<f4").tobytes())


def unpack_matrix(matrix: messages.Matrix) -> Floats:
    return np.frombuffer(matrix.values, "<f4").reshape(matrix.rows, matrix.columns)
