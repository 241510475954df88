"""When another photo would help."""

from collections.abc import Sequence

from adsum.gateway.photos.schemas import Advice, AdviceCode, FaceReply
from adsum.gateway.photos.tables import Photo
from adsum.vision.matching import Decision
from adsum.vision.quality import SMALL_FACE

# Fewer are named by hand sooner than another photo is taken.
WORTH_A_RETAKE = 3

_MESSAGES = {
    AdviceCode.NO_FACES: "No faces were found. Take another photo, facing the class.",
    AdviceCode.FACES_TOO_SMALL: (
        "The back rows are too small. Move closer or zoom in, and add a photo of them."
    ),
    AdviceCode.BLURRED: "The photo is blurred. Tap a face to focus, hold still and take another.",
}


def advise(photo: Photo, faces: Sequence[FaceReply]) -> list[Advice]:
    """Only while the photo leaves faces in doubt."""
    doubtful = [f for f in faces if f.decision != Decision.MATCHED and not f.reviewed]
    applies = {
        AdviceCode.NO_FACES: photo.viewable and not faces,
        AdviceCode.FACES_TOO_SMALL: sum(f.box[2] < SMALL_FACE for f in doubtful) >= WORTH_A_RETAKE,
        AdviceCode.BLURRED: photo.blurred and bool(doubtful),
    }
    return [Advice(code=code, message=_MESSAGES[code]) for code in AdviceCode if applies[code]]
