"""Lays out the public sets behind the shipped weights as the folders that `adsum train` takes.

Usage: python scripts/arrange_faces.py CLONES OUT

CLONES holds a git clone of each repository below, named OWNER+NAME. Read the sets' terms in
docs/model-card.md first.
"""

import csv
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple


class Copy(NamedTuple):
    repository: str
    commit: str
    folder: str = "."


IDENTITIES = Copy("Nikhil4902/CelebA_Dataset", "a2b156ca", "identity_CelebA.txt")
# Sharpest first: a photo is taken from the first copy that has it.
CELEBA = [
    Copy("Nikhil4902/CelebA_Dataset", "22ed0908", "Datasets"),
    Copy("ShaharKSegal/CelebA_Samples", "HEAD", "celeba_identity_samples"),
    Copy("Trung-Jeager-2019/validation", "HEAD"),
    Copy("laxmimerit/male-female-face-dataset", "HEAD"),
    Copy("Osamakhedr123/face-generation-DCGAN", "47a3d01a", "processed_celeba_small/celeba"),
]
FAMILIES = Copy(
    "S-Samiksha/CZ4041_SMILE_LABS", "03ddb12b", "recognizing-faces-in-the-wild/test-public-faces"
)
UNLABELLED = {
    "aaf": Copy(
        "middleyuan/All-Age-Faces-Dataset", "HEAD", "All-Age-Faces Dataset/original images"
    ),
    "utk": Copy("sashahar/CS231N_race_and_facial_recognition", "HEAD", "UTKFace"),
    "celeba-256": Copy("1148030615/pretrain_CelebA", "HEAD"),
}

# The sets' own labels, which serve only to measure accuracy by group.
UTK_GROUPS = ("White", "Black", "Asian", "Indian", "other")


def arrange(clones: Path, out: Path) -> None:
    table = _git(clones, IDENTITIES, "show", f"{IDENTITIES.commit}:{IDENTITIES.folder}")
    people = dict(line.split() for line in table.decode().splitlines())
    groups = {}
    for copy in CELEBA:
        for path, data in _photos(clones, copy):
            (name,) = re.findall(r"\d{6}\.jpg", path.name)
            _write_once(out / "celeba" / people[name] / name, data)
            if path.parent.name in ("female", "male"):
                groups[f"celeba/{people[name]}"] = f"CelebA, {path.parent.name}"
    for path, data in _photos(clones, FAMILIES):
        _write_once(out / "fiw" / path.relative_to(FAMILIES.folder), data)
    for name, copy in UNLABELLED.items():
        for path, data in _photos(clones, copy):
            _write_once(out / name / path.name, data)
            if name == "aaf":
                groups[f"aaf/{path.name}"] = "All-Age-Faces"
            elif name == "utk" and (label := re.match(r"\d+_\d_(\d)_", path.name)):
                groups[f"utk/{path.name}"] = f"UTKFace, {UTK_GROUPS[int(label[1])]}"
    with (out / "groups.csv").open("w", newline="") as file:
        csv.writer(file).writerows(groups.items())


def _photos(clones: Path, copy: Copy) -> Iterator[tuple[PurePosixPath, bytes]]:
    listing = _git(clones, copy, "ls-tree", "-rz", copy.commit, copy.folder).decode()
    blobs = dict(re.findall(r"blob (\w+)\t([^\0]+\.jpg)\0", listing))
    batch = _git(clones, copy, "cat-file", "--batch", given="\n".join(blobs).encode())
    at = 0
    for path in blobs.values():
        start = batch.index(b"\n", at) + 1
        end = start + int(batch[at:start].split()[2])
        yield PurePosixPath(path), batch[start:end]
        at = end + 1


def _git(clones: Path, copy: Copy, *arguments: str, given: bytes | None = None) -> bytes:
    command = ["git", "-C", str(clones / copy.repository.replace("/", "+")), *arguments]
    return subprocess.run(command, input=given, check=True, stdout=subprocess.PIPE).stdout


def _write_once(path: Path, data: bytes) -> None:
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)


if __name__ == "__main__":
    arrange(Path(sys.argv[1]), Path(sys.argv[2]))
