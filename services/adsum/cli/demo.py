"""`adsum demo`: a class whose attendance is known, taken by `adsum take`."""

from pathlib import Path

import typer

from adsum.cli.orl import compose_class, load_orl
from adsum.cli.take import about, take_attendance
from adsum.errors import AdsumError
from adsum.gateway.attendance.rules import ATTENDED
from adsum.gateway.kit.spreadsheets import csv_chunks
from adsum.vision.decode import encode_jpeg

AWAY, VISITORS = 4, 2


def run_demo(out: Path) -> None:
    with about(out):
        here = write_demo_class(out)
    typer.echo(
        "A class composed from the ORL database (Olivetti Research Laboratory):\n"
        f"{len(here)} students came, {AWAY} stayed away, and {VISITORS} strangers sat in.\n"
        f"adsum take {out / 'roster.csv'} {out / 'portraits'} {out / 'class.jpg'} --out {out}\n"
    )
    records = take_attendance(out / "roster.csv", out / "portraits", [out / "class.jpg"], out)
    marked = {record.student_id for record in records if record.status in ATTENDED}
    typer.echo(
        f"\nAgainst the truth: {len(marked & here)} of the {len(here)} who came were found, and "
        f"{len(marked - here)} of the {AWAY} who were away were marked present."
    )


def write_demo_class(folder: Path) -> set[str]:
    """Writes a roster, portraits and a class photo; gives the ids of the students in it."""
    subjects = {f"{number:03}": own for number, own in load_orl().items() if len(own) > 1}
    roster = list(subjects)[:-VISITORS]
    rows = [[student_id, f"ORL subject {int(student_id)}"] for student_id in roster]
    listing = b"".join(csv_chunks([["student_id", "name"], *rows]))
    _check_free(folder, listing)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "roster.csv").write_bytes(listing)
    (folder / "portraits").mkdir(exist_ok=True)
    for student_id in roster:
        (folder / "portraits" / f"{student_id}.jpg").write_bytes(
            encode_jpeg(subjects[student_id][0])
        )
    # Nobody appears in the picture that they were enrolled from.
    photo, _ = compose_class([own[-1] for own in list(subjects.values())[AWAY:]])
    (folder / "class.jpg").write_bytes(encode_jpeg(photo))
    return set(roster[AWAY:])


def _check_free(folder: Path, listing: bytes) -> None:
    """A teacher's own files may well have these names. An earlier demo's can go."""
    taken = [name for name in ("roster.csv", "portraits", "class.jpg") if (folder / name).exists()]
    if taken and not ("roster.csv" in taken and (folder / "roster.csv").read_bytes() == listing):
        raise AdsumError(f"The demo would overwrite {', '.join(taken)}. Give --out a new folder.")
