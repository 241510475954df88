"""The augmentation paper's eight augmentations at three levels, and policies made of them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

import cv2
from numpy.random import Generator
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from adsum.errors import AdsumError
from adsum.vision.align import resize
from adsum.vision.arrays import Pixels

# The paper's shifts and windows are in the pixels of a picture this high.
PAPER_SIDE = 224

Name = Literal[
    "zoom", "translation", "rotation", "brightness", "mean", "median", "gaussian", "bilateral"
]
Levels = Mapping[Name, int]


class Augmentation(NamedTuple):
    apply: Callable[[Pixels, Any], Pixels]
    levels: tuple[Any, Any, Any]


def _warped(
    picture: Pixels, angle: float = 0, scale: float = 1, shift: tuple[int, int] = (0, 0)
) -> Pixels:
    height, width, _ = picture.shape
    matrix = cv2.getRotationMatrix2D(((width - 1) / 2, (height - 1) / 2), angle, scale)
    matrix[:, 2] -= shift
    return cv2.warpAffine(picture, matrix, (width, height), borderMode=cv2.BORDER_REPLICATE)


# The paper's Table 1. It gives no sigmas for the bilateral filter; these are OpenCV's example.
AUGMENTATIONS: dict[Name, Augmentation] = {
    "zoom": Augmentation(lambda p, scale: _warped(p, scale=scale), (1.2, 1.5, 1.8)),
    "translation": Augmentation(lambda p, by: _warped(p, shift=by), ((12, 10), (18, 15), (24, 20))),
    "rotation": Augmentation(_warped, (10, 25, 40)),
    "brightness": Augmentation(lambda p, by: cv2.convertScaleAbs(p, alpha=by), (1.2, 1.5, 1.8)),
    "mean": Augmentation(lambda p, side: cv2.blur(p, (side, side)), (3, 4, 5)),
    "median": Augmentation(cv2.medianBlur, (3, 5, 7)),
    "gaussian": Augmentation(lambda p, side: cv2.GaussianBlur(p, (side, side), 0), (3, 5, 7)),
    "bilateral": Augmentation(lambda p, side: cv2.bilateralFilter(p, side, 75, 75), (3, 5, 7)),
}
GEOMETRY: tuple[Name, ...] = ("zoom", "translation", "rotation", "brightness")
FILTERS: tuple[Name, ...] = ("mean", "median", "gaussian", "bilateral")
PAPERS_BEST: Levels = {"zoom": 3, "translation": 1, "rotation": 1, "brightness": 3}


class PolicyFile(BaseModel):
    model_config = ConfigDict(extra="forbid")

    levels: dict[Name, Annotated[int, Field(ge=1, le=3)]]


def augmented(picture: Pixels, name: Name, level: int) -> Pixels:
    height, width, _ = picture.shape
    enlarged = resize(picture, round(width * PAPER_SIDE / height), PAPER_SIDE)
    apply, levels = AUGMENTATIONS[name]
    return resize(apply(enlarged, levels[level - 1]), width, height)


def write_levels(path: Path, levels: Levels) -> None:
    path.write_text(PolicyFile(levels=dict(levels)).model_dump_json(indent=1) + "\n")


def read_levels(path: Path) -> Levels:
    try:
        return PolicyFile.model_validate_json(path.read_bytes()).levels
    except OSError as error:
        raise AdsumError(f"{path}: {error.strerror}.") from error
    except ValidationError as error:
        first = error.errors()[0]
        cause = ": ".join([*map(str, first["loc"][:2]), first["msg"]])
        raise AdsumError(f"{path} is not a policy of `adsum augment-search`: {cause}.") from error


@dataclass(frozen=True)
class Policy:
    """Draws from the paper's enlarged set: a picture, and one copy for each augmentation."""

    choices: tuple[tuple[Name, int], ...]

    def __call__(self, crop: Pixels, rng: Generator) -> Pixels:
        drawn = int(rng.integers(len(self.choices) + 1))
        return augmented(crop, *self.choices[drawn - 1]) if drawn else crop


def load_policy(path: Path) -> Policy:
    return Policy(tuple(read_levels(path).items()))
