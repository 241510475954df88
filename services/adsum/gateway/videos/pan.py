"""From a pan's frames to the few that a teacher reviews, with each person's pooled match."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import timedelta
from math import ceil
from typing import IO, Any, NamedTuple

import numpy as np

from adsum.gateway.kit.networks import Model
from adsum.gateway.kit.problems import InvalidError
from adsum.gateway.kit.work import Runtime
from adsum.gateway.photos.scan import Scan, scan_photo
from adsum.vision.decode import PhotoFile, encode_jpeg
from adsum.vision.evidence import Gallery
from adsum.vision.matching import Match

MAX_SECONDS = 120
FRAMES_A_SECOND, MIN_FRAMES, MAX_FRAMES = 4, 6, 180
# A box this near the frame's edge, in its own widths, may be cut by it.
EDGE = 0.05


class Shot(NamedTuple):
    seconds: float
    file: PhotoFile
    scan: Scan


def scan_pan(
    runtime: Runtime, file: IO[bytes], model: Model, advance: Callable[[float], object]
) -> list[Shot]:
    """Each frame is scanned as the JPEG that would be kept of it, just as a photo is."""
    from adsum.vision.video import read_video  # Slow to import.

    video, shots = read_video(file, MAX_SECONDS), []
    count = min(max(ceil(video.seconds * FRAMES_A_SECOND), MIN_FRAMES), MAX_FRAMES)
    for seconds, pixels in video.frames(count):
        taken_at = video.taken_at and video.taken_at + timedelta(seconds=seconds)
        photo = PhotoFile(encode_jpeg(pixels), taken_at=taken_at)
        scan = scan_photo(runtime, photo, model)
        if whole := _whole_faces(scan):
            shots.append(_with_only(Shot(seconds, photo, scan), whole))
        advance(seconds / video.seconds)
    # A frame too blurred to read may seem to be another way up.
    faces: Counter[int] = Counter(shot.scan.turns for shot in shots for _ in shot.scan.boxes)
    usual = max(faces, key=faces.__getitem__, default=0)
    return [shot for shot in shots if shot.scan.turns == usual]


def frames_to_review(
    shots: Sequence[Shot], gallery: Gallery, model: Model
) -> list[tuple[Shot, list[Match]]]:
    """Each person is boxed in one of them only."""
    from adsum.vision.pooling import Seen, pool  # Slow to import.

    seen = [Seen(s.seconds, np.array(s.scan.boxes, np.float32), s.scan.embeddings) for s in shots]
    shown: defaultdict[int, dict[int, Match]] = defaultdict(dict)
    for look, match in sorted(pool(seen, gallery, model.calibration).items()):
        shown[look.frame][look.face] = match
    if not shown:
        raise InvalidError(
            "No face was found in the video. Pan slowly, with the class looking at the camera."
        )
    return [(_with_only(shots[at], [*faces]), [*faces.values()]) for at, faces in shown.items()]


def _whole_faces(scan: Scan) -> list[int]:
    """Half a face, on its way into the frame, would be tracked as someone else."""
    return [
        face
        for face, (x, y, width, height) in enumerate(scan.boxes)
        if min(x, y, scan.width - x - width, scan.height - y - height) > EDGE * width
    ]


def _with_only(shot: Shot, faces: list[int]) -> Shot:
    scan = shot.scan
    arrays: dict[str, Any] = {
        name: rows[faces] for name, rows in vars(scan).items() if isinstance(rows, np.ndarray)
    }
    return shot._replace(scan=replace(scan, boxes=[scan.boxes[face] for face in faces], **arrays))
