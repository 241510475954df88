import io
import socket
import struct
from contextlib import suppress
from datetime import UTC, datetime

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from adsum.errors import AdsumError
from adsum.vision.video import read_video
from tests.support.faces import encoded, portrait
from tests.support.videos import video_of

MARKED = np.zeros((64, 96, 3), np.uint8)
MARKED[:32, :32] = (220, 40, 40)
CLIP = video_of([MARKED] * 20)


def frames_of(data, count=4):
    return list(read_video(io.BytesIO(data), 60).frames(count))


@pytest.mark.parametrize(
    "how",
    [
        *({"rotation": rotation} for rotation in (0, 90, -90, 180)),
        {"codec": "libx265", "form": "mov", "rotation": -90, "pixels": "yuv420p10le"},
        {"codec": "libvpx", "form": "webm"},
    ],
    ids=str,
)
def test_frames_come_upright(how):
    for _, pixels in frames_of(video_of([MARKED] * 8, **how)):
        assert abs(pixels - MARKED.astype(int)).mean() < 5


def test_frames_are_spread_over_the_video():
    assert [round(seconds, 1) for seconds, _ in frames_of(CLIP)][:4] == [0, 0.5, 1, 1.5]


@pytest.mark.parametrize(
    ("tags", "expected"),
    [
        ({"com.apple.quicktime.creationdate": "2027-01-11T10:00:00+0100"}, 9),
        ({"com.android.version": "15", "creation_time": "2027-01-11T09:00:02Z"}, 9),
        ({"creation_time": "2027-01-11T21:00:00Z"}, None),
        ({"com.apple.quicktime.creationdate": "soon"}, None),
    ],
)
def test_only_a_cameras_own_time_is_believed(tags, expected):
    video = read_video(io.BytesIO(video_of([MARKED] * 3, rate=1, tags=tags)), 60)
    assert video.taken_at == (expected and datetime(2027, 1, 11, expected, tzinfo=UTC))


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (lambda: b"", "not an MP4"),
        (lambda: portrait(0), "not an MP4"),
        (lambda: encoded(MARKED, "HEIF"), "still picture"),
        (lambda: video_of([MARKED] * 3, "mjpeg", "mov", pixels="yuvj420p"), "not H.264"),
        (lambda: video_of([np.zeros((2400, 4096, 3), np.uint8)] * 2), "limit is 4K"),
    ],
)
def test_a_refusal_names_its_cause(data, cause):
    with pytest.raises(AdsumError, match=cause):
        frames_of(data())


@given(st.lists(st.tuples(st.integers(0, len(CLIP) - 1), st.integers(0, 255)), max_size=12))
def test_a_damaged_file_is_read_or_refused(damage):
    data = bytearray(CLIP)
    for place, value in damage:
        data[place] = value
    with suppress(AdsumError):
        assert all(pixels.ndim == 3 for _, pixels in frames_of(data))


@pytest.mark.parametrize(
    "text",
    [
        "#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXT-X-MEDIA-SEQUENCE:0\n#EXTINF:2,\n{}\n#EXT-X-ENDLIST\n",
        "ffconcat version 1.0\nfile {}\n",
    ],
    ids=["playlist", "list of files"],
)
def test_a_file_that_names_another_opens_nothing(text, tmp_path, monkeypatch):
    (tmp_path / "other.mp4").write_bytes(CLIP)
    monkeypatch.chdir(tmp_path)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        for target in ("other.mp4", f"http://127.0.0.1:{listener.getsockname()[1]}/other.mp4"):
            with pytest.raises(AdsumError, match="not an MP4"):
                frames_of(text.format(target).encode())
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


def test_a_reference_movie_does_not_bring_in_the_file_that_it_names(tmp_path):
    whole = video_of([MARKED] * 20, form="mov")
    (tmp_path / "other.mov").write_bytes(whole)
    name = str(tmp_path / "other.mov").encode().ljust(200, b"\0")
    record = bytes(150) + struct.pack(">HH", 2, len(name)) + name + struct.pack(">hH", -1, 0)
    alias = struct.pack(">I4sI", 12 + len(record), b"alis", 0) + record
    start = whole.index(b"url ", whole.index(b"dref", whole.rindex(b"moov"))) - 4
    data = bytearray(whole[:start] + alias + whole[start + 12 :])
    for box in (b"moov", b"trak", b"mdia", b"minf", b"dinf", b"dref"):
        place = data.rindex(box, 0, start) - 4
        struct.pack_into(
            ">I", data, place, struct.unpack_from(">I", data, place)[0] + len(alias) - 12
        )
    with pytest.raises(AdsumError):
        frames_of(data)
