from uuid import UUID

from sqlalchemy import select

from adsum.gateway.kit.access import Permission
from adsum.gateway.kit.problems import InvalidError, NotFoundError
from adsum.gateway.kit.routing import WorkDep, api_router
from adsum.gateway.photos.replies import face_replies, face_reply
from adsum.gateway.photos.schemas import DrawBody, FaceReply, FacesReply, NameBody, NamesBody
from adsum.gateway.photos.tables import Face, Photo
from adsum.gateway.review.steps import step
from adsum.gateway.roster.service import find_member
from adsum.gateway.sessions.tables import ClassSession

router = api_router("Faces")


@router.put("/faces/{face_id}/student")
def name_face(work: WorkDep, face_id: UUID, body: NameBody) -> FaceReply:
    """Names, confirms or clears a face. A named face becomes a template if its student consents."""
    face = work.reach(Face, face_id, Permission.ATTEND)
    student_pk = _member(work, face.course_id, body.student_id)
    with step(work, face.photo.session, "Name a face" if student_pk else "Clear a face") as editing:
        faces = editing.faces(face.photo_id)
        faces.name(faces.face(face_id), student_pk)
    return face_reply(work, face)


@router.put("/sessions/{session_id}/faces")
def name_faces(work: WorkDep, session_id: UUID, body: NamesBody) -> FacesReply:
    """Names, confirms or clears many faces as one step: all of them, or none."""
    session = work.reach(ClassSession, session_id, Permission.ATTEND)
    names = {f.id: _member(work, session.course_id, f.student_id) for f in body.faces}
    in_session = select(Face.id, Face.photo_id).join(Face.photo).filter_by(session_id=session.id)
    photos = dict(work.db.execute(in_session.where(Face.id.in_(names))).all())
    if missing := names.keys() - photos.keys():
        raise NotFoundError(f"This session has no face {missing.pop()}.")
    named = [(photos[face_id], student_pk) for face_id, student_pk in names.items() if student_pk]
    if len(names) < len(body.faces) or len(set(named)) < len(named):
        raise InvalidError("faces: a face is listed twice, or a student is twice in one photo.")
    with step(work, session, "Name faces") as editing:
        for face_id, student_pk in names.items():
            faces = editing.faces(photos[face_id])
            faces.name(faces.face(face_id), student_pk)
    return FacesReply(faces=face_replies(work, Face.id.in_(names)))


@router.delete("/faces/{face_id}/student")
def undo_face_decision(work: WorkDep, face_id: UUID) -> FaceReply:
    """Takes back people's decisions about a face, and shows what the model said."""
    face = work.reach(Face, face_id, Permission.ATTEND)
    with step(work, face.photo.session, "Reset a face") as editing:
        faces = editing.faces(face.photo_id)
        faces.revert(faces.face(face_id))
    return face_reply(work, face)


@router.post("/photos/{photo_id}/faces", status_code=201)
def draw_face(work: WorkDep, photo_id: UUID, body: DrawBody) -> FaceReply:
    """Adds a face that was missed. A box on a face that is there already gives that face."""
    photo = work.reach(Photo, photo_id, Permission.ATTEND)
    student_pk = _member(work, photo.course_id, body.student_id)
    with step(work, photo.session, "Draw a face") as editing:
        faces = editing.faces(photo_id)
        face = faces.draw(body.box)
        if student_pk:
            faces.name(face, student_pk)
    return face_reply(work, face)


@router.delete("/faces/{face_id}", status_code=204)
def delete_face(work: WorkDep, face_id: UUID) -> None:
    """Deletes a drawn face."""
    face = work.reach(Face, face_id, Permission.ATTEND)
    with step(work, face.photo.session, "Delete a drawn face") as editing:
        faces = editing.faces(face.photo_id)
        faces.remove(faces.face(face_id))


def _member(work: WorkDep, course_id: UUID, student_id: str | None) -> int | None:
    return find_member(work, course_id, student_id).id if student_id else None
