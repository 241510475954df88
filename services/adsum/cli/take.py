"""`adsum take`: the gateway's own services, on a database that lasts as long as the command."""

import secrets
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import count
from pathlib import Path
from uuid import UUID

import typer
from pydantic import SecretStr
from sqlalchemy import select
from tqdm import tqdm

from adsum.errors import AdsumError
from adsum.gateway.attendance.rules import ATTENDED
from adsum.gateway.attendance.schemas import RecordReply
from adsum.gateway.attendance.service import read_register
from adsum.gateway.courses.tables import Course
from adsum.gateway.kit.database import now
from adsum.gateway.kit.spreadsheets import csv_chunks
from adsum.gateway.kit.work import Work
from adsum.gateway.photos.replies import photo_reply
from adsum.gateway.photos.schemas import FaceReply
from adsum.gateway.photos.service import add_photo
from adsum.gateway.photos.views import stored_file
from adsum.gateway.roster.files.sheet import ChoiceError
from adsum.gateway.roster.importer import import_roster
from adsum.gateway.roster.reader import read_roster
from adsum.gateway.sessions.schemas import SessionCreate
from adsum.gateway.sessions.service import create_session
from adsum.gateway.sessions.tables import ClassSession
from adsum.gateway.settings import GatewaySettings
from adsum.gateway.startup import opened
from adsum.gateway.students.consent import set_consent
from adsum.gateway.students.tables import Student
from adsum.gateway.templates import archives
from adsum.gateway.templates.bulk import enrol_portraits
from adsum.gateway.templates.lookalikes import find_lookalikes
from adsum.inference.server import serving
from adsum.inference.settings import InferenceSettings
from adsum.vision.annotate import Label, annotated
from adsum.vision.decode import encode_jpeg
from adsum.vision.matching import Decision

NO_PORTRAIT, SUGGESTED = "no portrait", "suggested: check the photo"


def take_attendance(
    roster: Path, portraits: Path, photos: Sequence[Path], out: Path
) -> list[RecordReply]:
    with _scratch_gateway() as work:
        course = work.add(Course(code="class", name="class", timezone="UTC"))
        _import(work, course, roster)
        enrolled = _enrol(work, course, portraits)
        _warn_of_lookalikes(work, course)
        session = create_session(work, course, SessionCreate(starts_at=now()))
        pictures: dict[str, bytes] = {}
        faces: dict[UUID, FaceReply] = {}
        for number, path in enumerate(tqdm(photos, "Class photos", disable=None, leave=False), 1):
            picture, found = _read_class_photo(work, session, path)
            pictures[f"{number}-{path.stem}.annotated.jpg"] = picture
            faces |= {face.id: face for face in found}
        records = read_register(work, session).records

    suggested = {face.student_id for face in faces.values() if face.decision == Decision.SUGGESTED}
    rows = [
        [record.student_id, record.name, record.status, _note(record, enrolled, suggested)]
        for record in records
    ]
    register = b"".join(csv_chunks([["student_id", "name", "status", "note"], *rows]))
    with about(out):
        out.mkdir(parents=True, exist_ok=True)
        _keep_earlier(out / "register.csv", register)
        for name, data in {"register.csv": register, **pictures}.items():
            (out / name).write_bytes(data)
    _summarise(rows, len(faces), out)
    return records


def _keep_earlier(path: Path, new: bytes) -> None:
    """It may be another day's register, or one corrected by hand."""
    if path.exists() and path.read_bytes() != new:
        names = (path.with_stem(f"{path.stem}.earlier-{number}") for number in count(1))
        kept = path.rename(next(name for name in names if not name.exists()))
        typer.echo(f"The earlier {path} is kept as {kept.name}.", err=True)


@contextmanager
def _scratch_gateway() -> Iterator[Work]:
    token = SecretStr(secrets.token_hex())
    with (
        tempfile.TemporaryDirectory() as folder,
        serving(InferenceSettings.read(inference_token=token), "127.0.0.1:0") as (_, port),
    ):
        # Not read from the environment, which may name a real installation's database.
        settings = GatewaySettings.model_construct(
            data_dir=Path(folder), inference_address=f"127.0.0.1:{port}", inference_token=token
        )
        with opened(settings, announce=lambda _: None) as runtime, runtime.work() as work:
            yield work


@contextmanager
def about(path: Path) -> Iterator[None]:
    """Puts the file's name before any error."""
    try:
        yield
    except (AdsumError, OSError) as error:
        raise AdsumError(f"{path}: {getattr(error, 'strerror', error)}") from error


def _import(work: Work, course: Course, roster: Path) -> None:
    with about(roster):
        try:
            listed = read_roster(roster.read_bytes(), filename=roster.name)
        except ChoiceError as error:
            cure = (
                "Put a header above the students, with `student_id` and `name` in it."
                if "columns" in error.extensions
                else "Save the one that you want as a file of its own."
            )
            raise AdsumError(f"{error.cause} {cure}") from error
        imported = import_roster(work, course, listed)
    for kind, remarks in ("skipped", imported.skipped), ("note", imported.notes):
        for remark in remarks:
            line = f", line {remark.line}" if remark.line else ""
            typer.echo(f"{roster}{line}, {kind}: {remark.reason}", err=True)


def _enrol(work: Work, course: Course, portraits: Path) -> set[str | None]:
    for student in work.db.scalars(select(Student)).all():
        set_consent(work, student, True)
    with ExitStack() as stack, about(portraits):
        if portraits.is_dir():
            files = archives.files_under(portraits)
        else:
            files = archives.files_in(portraits.name, stack.enter_context(portraits.open("rb")))
        with tqdm(desc="Portraits", total=len(files), disable=None, leave=False) as progress:
            outcomes = enrol_portraits(work, course, files, progress.update).files
    for outcome in outcomes:
        if outcome.problem:
            typer.echo(f"{outcome.file}, not enrolled: {outcome.problem}", err=True)
    if all(outcome.problem for outcome in outcomes):
        raise AdsumError(f"{portraits}: no portrait could be enrolled.")
    return {outcome.student_id for outcome in outcomes if not outcome.problem}


def _warn_of_lookalikes(work: Work, course: Course) -> None:
    for pair in find_lookalikes(work, course):
        ids = " and ".join(student.student_id for student in pair.students)
        typer.echo(f"The portraits of {ids} may show the same person.", err=True)


def _read_class_photo(
    work: Work, session: ClassSession, path: Path
) -> tuple[bytes, list[FaceReply]]:
    with about(path):
        photo, _ = add_photo(work, session, path.read_bytes())
    faces = photo_reply(work, photo).faces
    if not faces:
        typer.echo(f"{path}: no face was found.", err=True)
    labels = [Label(face.box, face.student_id, face.decision) for face in faces]
    return encode_jpeg(annotated(stored_file(work.runtime, photo).pixels(), labels)), faces


def _note(record: RecordReply, enrolled: set[str | None], suggested: set[str | None]) -> str:
    if record.student_id not in enrolled:
        return NO_PORTRAIT
    return SUGGESTED if record.status not in ATTENDED and record.student_id in suggested else ""


def _summarise(rows: list[list[str]], faces: int, out: Path) -> None:
    unconfirmed = [row for row in rows if row[2] not in ATTENDED]
    typer.echo(f"{faces} faces; {len(rows) - len(unconfirmed)} of {len(rows)} students present.")
    if unconfirmed:
        typer.echo("Unconfirmed:")
    for student_id, name, _, note in unconfirmed:
        typer.echo(f"  {student_id}  {name}" + (f"  ({note})" if note else ""))
    typer.echo(f"The register and the annotated photos are in {out}")
