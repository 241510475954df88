"""From a photo to the faces in it, and the marks that they make."""

from typing import NamedTuple

from sqlalchemy import func, insert, select

from adsum.gateway.attendance.register import settle
from adsum.gateway.kit.metrics import count_faces, stage
from adsum.gateway.kit.networks import Model
from adsum.gateway.kit.work import Runtime, Work
from adsum.gateway.photos.scan import Scan, scan_photo
from adsum.gateway.photos.tables import Face, Photo, PhotoState
from adsum.gateway.roster.expected import expected_at
from adsum.gateway.sessions.tables import ClassSession
from adsum.gateway.students.tables import Student
from adsum.gateway.templates.gallery import load_gallery
from adsum.vision.decode import PhotoFile
from adsum.vision.matching import NOBODY, Decision, Match, match_faces
from adsum.vision.retakes import Earlier, given_earlier

# An inference service that has not named its model by then is taken to be down.
PATIENCE_SECONDS = 10


class Analysis(NamedTuple):
    scan: Scan
    matches: list[Match]
    model: Model


def current_model(runtime: Runtime) -> Model:
    return runtime.networks.model(deadline=PATIENCE_SECONDS)


def analyse(work: Work, session: ClassSession, file: PhotoFile, model: Model) -> Analysis:
    """The slow part, which writes nothing and so needs no lock."""
    scan = scan_photo(work.runtime, file, model)
    with stage("gallery"):
        gallery = load_gallery(work, expected_at(session), model)
    with stage("match"):
        return Analysis(scan, match_faces(scan.embeddings, gallery, model.calibration), model)


@stage("register")
def record(work: Work, photo: Photo, analysis: Analysis) -> None:
    """Writes the photo, its faces and their marks. The session must be locked."""
    scan, matches, model = analysis
    photo.state, photo.model_id, photo.blurred = PhotoState.DONE, model.id, scan.blurred
    photo.turns, photo.width, photo.height = (photo.turns + scan.turns) % 4, scan.width, scan.height
    work.add(photo)
    matches = given_earlier(matches, _earlier(work, photo.session), model.calibration)
    matches = _allowed(work, photo.session, matches)
    landmarks = scan.landmarks.astype(float).round(1).tolist()
    faces = [
        {"photo_id": photo.id, "tile": tile, "box": scan.boxes[tile], "landmarks": landmarks[tile]}
        | {"student_pk": student, "decision": decision, "score": score}
        | {"proposed_pk": student, "proposed_decision": decision, "proposed_score": score}
        for tile, (student, decision, score) in enumerate(matches)
    ]
    if faces:
        work.db.execute(insert(Face).execution_options(render_nulls=True), faces)
    settle(work, photo.session, {match.student for match in matches if match.student}, photo)
    count_faces(match.decision for match in matches)


def _earlier(work: Work, session: ClassSession) -> Earlier:
    counts = work.db.execute(
        select(Face.student_pk, Face.decision, func.count())
        .join(Face.photo)
        .where(Photo.session_id == session.id)
        .group_by(Face.student_pk, Face.decision)
    )
    return Earlier({(student, decision): count for student, decision, count in counts})


def _allowed(work: Work, session: ClassSession, matches: list[Match]) -> list[Match]:
    named = {match.student for match in matches if match.student}
    if not named:
        return matches
    # Asked again, as a student may have withdrawn while the photo was being scanned.
    still = set(work.db.scalars(select(Student.id).where(Student.id.in_(named), Student.consents)))
    to_confirm = named if work.runtime.settings.confirmations_needed else _overruled(work, session)
    matches = [match if match.student in still else NOBODY for match in matches]
    return [
        match._replace(decision=Decision.SUGGESTED) if match.student in to_confirm else match
        for match in matches
    ]


def _overruled(work: Work, session: ClassSession) -> set[int]:
    """Students whom a person has said the model mistook; a second photo may hold the same face."""
    decided = work.db.execute(
        select(Face.proposed_pk, Face.student_pk)
        .join(Face.photo)
        .where(Photo.session_id == session.id, Face.decided_at.is_not(None))
    ).all()
    named = {student for _, student in decided}
    return {proposed for proposed, _ in decided if proposed and proposed not in named}
