"""Tells a student at once why a selfie will not do."""

from adsum.gateway.kit.problems import InvalidError
from adsum.gateway.templates.tables import Pose
from adsum.vision import quality
from adsum.vision.arrays import Floats, Pixels

MIN_EYE_DISTANCE = 24
# The nose stands about half an eye distance out, so these are about 22, 11 and 55 degrees.
MOST_FOR_FRONT, LEAST_FOR_SIDE, MOST_FOR_SIDE = 0.2, 0.1, 0.7


def check_selfie(pose: Pose, crop: Pixels, landmarks: Floats, other_side: float | None) -> None:
    """Some front cameras mirror and some do not, so the two sides need only be opposite."""
    turn, side = quality.turn(landmarks), pose != Pose.FRONT
    faults = {
        "Your face is too small in the picture. Hold the phone closer.": (
            quality.eye_distance(landmarks) < MIN_EYE_DISTANCE
        ),
        "The picture is too dark. Face a window or a lamp.": quality.is_dark(crop),
        "The picture is blurred. Hold still, and wipe the lens.": (
            quality.sharpness(crop) < quality.BLURRED
        ),
        "Look straight at the camera.": not side and abs(turn) > MOST_FOR_FRONT,
        f"Turn your head a little further to your {pose}.": side and abs(turn) < LEAST_FOR_SIDE,
        "Turn your head less, so that both eyes show.": side and abs(turn) > MOST_FOR_SIDE,
        "This is the same side as your other selfie. Turn your head the other way.": (
            other_side is not None and other_side * turn > 0
        ),
    }
    if advice := next((advice for advice, applies in faults.items() if applies), None):
        raise InvalidError(advice)
