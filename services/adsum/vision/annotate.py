"""Draws labelled boxes on a photo."""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from adsum.vision.arrays import Pixels
from adsum.vision.matching import Decision

_COLOURS = {Decision.MATCHED: "#0b7a3b", Decision.SUGGESTED: "#b45f06", Decision.UNKNOWN: "#555555"}
_font = cache(ImageFont.load_default)


class Label(NamedTuple):
    box: Sequence[int]
    student_id: str | None
    decision: Decision


def annotated(photo: Pixels, labels: Iterable[Label]) -> Pixels:
    image = Image.fromarray(photo)
    draw = ImageDraw.Draw(image)
    for (x, y, width, height), student_id, decision in labels:
        colour, size = _COLOURS[decision], max(14, width // 4)
        draw.rectangle((x, y, x + width, y + height), outline=colour, width=max(2, width // 30))
        # The question mark tells a suggestion from a match without relying on colour.
        text = (student_id or "") + ("" if decision == Decision.MATCHED else "?")
        place = (x + width / 2, min(y + height + 4, image.height - size))
        left, top, right, bottom = draw.textbbox(place, text, _font(size), anchor="mt")
        draw.rectangle((left - 4, top - 4, right + 4, bottom + 4), colour)
        draw.text(place, text, "white", _font(size), anchor="mt")
    return np.asarray(image)
