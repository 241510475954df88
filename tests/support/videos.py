"""Real videos of real faces, encoded as phones do."""

import io

import av
import cv2
import numpy as np

from adsum.cli.orl import compose_class
from tests.support.faces import people

FAST = {
    "libx264": {"preset": "ultrafast", "crf": "18"},
    "libx265": {"preset": "ultrafast", "crf": "18", "x265-params": "log-level=none:pools=none"},
    "libvpx": {"deadline": "realtime", "b": "2M"},
}


def video_of(frames, codec="libx264", form="mp4", rate=10, rotation=0, tags=None, pixels="yuv420p"):
    """With `rotation`, frames are stored on their side, with a note to turn them anticlockwise."""
    file, frames = io.BytesIO(), [np.rot90(frame, -rotation // 90) for frame in frames]
    options = {} if form == "webm" else {"movflags": "use_metadata_tags"}
    with av.open(file, "w", form, container_options=options) as container:
        container.metadata.update(tags or {})
        stream = container.add_stream(codec, rate, options=FAST.get(codec))
        encoder = stream.codec_context
        encoder.height, encoder.width, _ = frames[0].shape
        encoder.pix_fmt = pixels
        if rotation:
            stream.set_display_rotation(rotation)
        if form == "mov":  # Phones record sound too.
            sound = container.add_stream("aac", 8000, layout="mono")
            silence = av.AudioFrame.from_ndarray(np.zeros((1, 4096), np.float32), "fltp", "mono")
            silence.sample_rate = 8000
            container.mux([*sound.encode(silence), *sound.encode()])
        for frame in frames:
            picture = av.VideoFrame.from_ndarray(np.ascontiguousarray(frame), "rgb24")
            container.mux(stream.encode(picture))
        container.mux(stream.encode())
    return file.getvalue()


def row_of(*persons):
    pictures = [people()[person][0] for person in persons]
    row = compose_class(pictures, columns=len(persons), front=100, back=100)[0]
    return row[: len(row) // 2 * 2, : row.shape[1] // 2 * 2]


def pan_across(*persons, frames=24, width=480):
    """Three of them are in view at a time."""
    row = np.pad(row_of(*persons), [(0, 0), (120, 120), (0, 0)], "edge")
    return [row[:, x : x + width] for x in np.linspace(0, row.shape[1] - width, frames).astype(int)]


def close_up(picture, blur=0):
    frame = np.pad(cv2.resize(picture, None, fx=2, fy=2), [(48, 48), (28, 28), (0, 0)], "edge")
    return cv2.GaussianBlur(frame, (0, 0), blur) if blur else frame
