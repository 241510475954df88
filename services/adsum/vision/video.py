"""Reads frames from a video that a user sent. The decoder sees its bytes, and nothing else."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import IO, NamedTuple, NoReturn

import av
from av.container import InputContainer

from adsum.errors import AdsumError
from adsum.vision.arrays import Pixels
from adsum.vision.decode import OversizedPhotoError, turned

# 4K, at 60 frames a second or a little over.
MAX_FRAME_PIXELS = 4096 * 2304
MAX_FRAMES_A_SECOND = 65

_CODECS = ("h264", "hevc", "vp8", "vp9", "av1", "libdav1d", "mpeg4")
# Playlists and other formats that name further files are never parsed, and no protocol is allowed,
# not even `file`. The limit on pixels holds too for a stream that grows after its header.
_OPTIONS = {
    "format_whitelist": "mov,matroska",
    "protocol_whitelist": "none",
    "codec_whitelist": ",".join(_CODECS),
    "max_pixels": str(2 * MAX_FRAME_PIXELS),
}


class UnreadableVideoError(AdsumError):
    pass


class Frame(NamedTuple):
    seconds: float
    pixels: Pixels


@dataclass(frozen=True)
class VideoFile:
    file: IO[bytes]
    seconds: float
    key_frames: int
    # Of its first frame. None unless a phone's camera wrote it.
    taken_at: datetime | None

    def frames(self, count: int) -> Iterator[Frame]:
        """About this many upright frames, evenly spread."""
        with _opened(self.file) as container:
            stream = container.streams.video[0]
            stream.codec_context.thread_type = "AUTO"
            if self.key_frames >= count:
                stream.codec_context.skip_frame = "NONKEY"
            for seconds, frame in spaced(container.decode(stream), self.seconds / count):
                _check_size(frame.width, frame.height)
                yield Frame(seconds, upright(frame))


def read_video(file: IO[bytes], max_seconds: int) -> VideoFile:
    """Check a file from its packets, as a header may lie or, from a browser, give no length."""
    with _opened(file) as container:
        if not container.streams.video:
            raise UnreadableVideoError("The file holds no picture, only sound or data.")
        stream = container.streams.video[0]
        if stream.codec_context is None or stream.codec_context.name not in _CODECS:
            raise UnreadableVideoError("The video is not H.264, HEVC, VP8, VP9, AV1 or MPEG-4.")
        _check_size(stream.codec_context.width, stream.codec_context.height)
        times, key_frames = [], 0
        for packet in container.demux(stream):
            if packet.pts is not None and packet.time_base:
                times.append(float(packet.pts * packet.time_base))
                key_frames += packet.is_keyframe
            if len(times) > max_seconds * MAX_FRAMES_A_SECOND:
                raise _too_long(max_seconds)
        seconds = max(times, default=0) - max(min(times, default=0), 0)
        declared = float((stream.duration or 0) * (stream.time_base or 0))
        if seconds > max_seconds + 1:
            raise _too_long(max_seconds)
        if seconds < 0.9 * declared - 1:
            raise _damaged()
        if seconds <= 0:
            raise UnreadableVideoError("This is a still picture. Send it as a photo.")
        return VideoFile(file, seconds, key_frames, _capture_time(container.metadata, seconds))


def spaced(frames: Iterator[av.VideoFrame], gap: float) -> Iterator[tuple[float, av.VideoFrame]]:
    """The first frame of each `gap` seconds, and its time from the start."""
    start, due = None, 0.0
    for frame in frames:
        if frame.time is None:
            continue
        start = frame.time if start is None else start
        if (seconds := frame.time - start) >= due:
            due = (seconds // gap + 1) * gap
            yield seconds, frame


def upright(frame: av.VideoFrame) -> Pixels:
    """A phone stores its sensor's rows, and a note of how it was held."""
    return turned(frame.to_ndarray(format="rgb24"), round(-frame.rotation / 90))


@contextmanager
def _opened(file: IO[bytes]) -> Iterator[InputContainer]:
    file.seek(0)
    try:
        container = av.open(file, "r", options=_OPTIONS, io_open=_refuse)
    except (av.FFmpegError, ValueError, OSError) as error:
        raise UnreadableVideoError(
            "The file is not an MP4, MOV or WebM video, or it is cut short."
        ) from error
    try:
        with container:
            yield container
    except av.FFmpegError as error:
        raise _damaged() from error


def _refuse(*_: object) -> NoReturn:
    raise UnreadableVideoError("The video refers to another file. Send one that is whole.")


def _capture_time(tags: dict[str, str], seconds: float) -> datetime | None:
    """Any other `creation_time` is when a copy was made, which would mark a whole class late."""
    try:
        if started := tags.get("com.apple.quicktime.creationdate"):
            moment = datetime.fromisoformat(started)
        elif "com.android.version" in tags:  # Android notes when the recording ended.
            ended = tags["creation_time"].partition(";")[0]  # FFmpeg joins a tag's repeats.
            moment = datetime.fromisoformat(ended) - timedelta(seconds=seconds)
        else:
            return None
    except KeyError, ValueError, OverflowError:
        return None
    return moment if 2005 <= moment.year < 3000 else None


def _check_size(width: int, height: int) -> None:
    if width * height > MAX_FRAME_PIXELS:
        raise OversizedPhotoError(f"The video is {width} by {height} pixels, and the limit is 4K.")


def _too_long(seconds: int) -> OversizedPhotoError:
    return OversizedPhotoError(
        f"The video is longer than the limit of {seconds} seconds at 60 frames a second."
    )


def _damaged() -> UnreadableVideoError:
    return UnreadableVideoError("The video is cut short or damaged. Send the original file again.")
