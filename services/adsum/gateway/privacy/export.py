"""All that is held about one student, as a zip."""

import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import sqlalchemy as sa
from pydantic_core import to_json

from adsum.gateway.accounts.tables import Account
from adsum.gateway.claims.own import own_attendance
from adsum.gateway.kit.database import Table
from adsum.gateway.kit.problems import NotFoundError
from adsum.gateway.kit.work import Work
from adsum.gateway.photos.tables import Face, Photo
from adsum.gateway.photos.views import face_tile, pixels_of
from adsum.gateway.privacy.schemas import NoticeReply
from adsum.gateway.privacy.tables import Notice
from adsum.gateway.selfies.tables import Selfie
from adsum.gateway.students.tables import Student
from adsum.gateway.templates import vault
from adsum.gateway.templates.tables import Template
from adsum.vision.decode import encode_jpeg
from adsum.vision.matching import Decision

# Secrets, and the model's guess at a face, which may name a classmate.
_WITHHELD = re.compile("hash|digest|secret|token|^proposed_")

_README = """\
attendance.json  Your courses, and your status in each session.
stored/          Every row that the database holds about you, a file for each table.
notices.json     The versions of the notice, to which stored/consents.json refers.
templates/       The pictures of your face that are kept, and the numbers measured from each.
selfies/         Your selfies that wait for a teacher.
class-photos/    Your face in each class photo that is still kept. The rest shows other people.
"""


def export_student(work: Work, student: Student) -> bytes:
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as files:
        for name, content in _files(work, student):
            is_ready = isinstance(content, bytes | str)
            files.writestr(name, content if is_ready else to_json(content, indent=1))
    return archive.getvalue()


def _files(work: Work, student: Student) -> Iterator[tuple[str, Any]]:
    notices = work.db.scalars(sa.select(Notice).order_by(Notice.version))
    yield "README.txt", _README
    yield "attendance.json", own_attendance(work, student)
    yield "notices.json", [NoticeReply.model_validate(notice) for notice in notices]
    yield from _rows(work, student)
    yield from _face_data(work, student)
    yield from _in_class_photos(work, student)


def _rows(work: Work, student: Student) -> Iterator[tuple[str, Any]]:
    """Goes by the tables themselves, so that no new feature's data can be forgotten."""
    accounts = sa.select(Account.id).filter_by(student_pk=student.id)
    for table in Table.metadata.sorted_tables:
        owner = table.c.id if table is Student.__table__ else table.c.get("student_pk")
        if owner is not None:
            owned = owner == student.id
        elif "account_id" in table.c:
            owned = table.c.account_id.in_(accounts)
        else:
            continue
        columns = [
            column
            for column in table.c
            if not isinstance(column.type, sa.LargeBinary) and not _WITHHELD.search(column.name)
        ]
        theirs = sa.select(*columns).where(owned).order_by(*table.primary_key)
        if rows := work.db.execute(theirs).mappings().all():
            yield f"stored/{table.name}.json", [dict(row) for row in rows]


def _face_data(work: Work, student: Student) -> Iterator[tuple[str, Any]]:
    runtime = work.runtime
    templates = sa.select(Template.id, Template.crop, Template.embedding)
    for key, crop, embedding in work.db.execute(templates.filter_by(student_pk=student.id)):
        yield f"templates/{key}.jpg", vault.open_crop(runtime, key, crop)
        yield f"templates/{key}.json", vault.open_embedding(runtime, key, embedding).tolist()
    selfies = sa.select(Selfie.id, Selfie.crop).filter_by(student_pk=student.id)
    for key, crop in work.db.execute(selfies):
        yield f"selfies/{key}.jpg", vault.open_crop(runtime, key, crop)


def _in_class_photos(work: Work, student: Student) -> Iterator[tuple[str, bytes]]:
    """A face that is only suggested may well be a classmate's, so it is left out."""
    matched = sa.select(Face).filter_by(student_pk=student.id, decision=Decision.MATCHED)
    for face in work.db.scalars(matched.join(Face.photo).where(Photo.purged_at.is_(None))).all():
        with suppress(NotFoundError), pixels_of(work.runtime, face.photo) as pixels:
            yield f"class-photos/{face.id}.jpg", encode_jpeg(face_tile(pixels, face.box))
