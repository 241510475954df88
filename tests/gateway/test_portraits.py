import io
import zipfile

import numpy as np
import pytest
from PIL import Image
from sqlalchemy import select, update

from adsum.gateway.students.tables import Student
from adsum.gateway.templates.tables import Template
from adsum.gateway.templates.tasks import embed_stale_templates
from tests.support.api import Course
from tests.support.faces import class_photo, encoded, people, portrait
from tests.support.processes import wait_until


@pytest.fixture
def consenting(api):
    course = Course(api, enrol=False)
    for student_id in course.ids[:3]:
        api.call("PUT", f"/students/{student_id}/consent", {"granted": True})
    return course


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def templates_of(course):
    return Template.student_pk.in_(select(Student.id).where(Student.student_id.in_(course.ids)))


def test_a_portrait_needs_consent(api, consenting):
    path = f"/students/{consenting.ids[3]}/photos"
    assert "consent" in api.refusal(409, "POST", path, file=portrait(0))


@pytest.mark.parametrize(
    ("make", "cause"),
    [(lambda: encoded(np.full((300, 300, 3), 128, np.uint8)), "No face"),
     (lambda: encoded(np.hstack([people()[0][0], people()[1][0]])), "equally prominent")],
)  # fmt: skip
def test_a_portrait_without_one_clear_subject_is_refused(api, consenting, make, cause):
    path = f"/students/{consenting.ids[0]}/photos"
    assert cause in api.refusal(422, "POST", path, file=make())
    assert api.items(path) == []


def with_bystander():
    frame = np.full((200, 330, 3), 90, np.uint8)
    frame[44:156, 119:211], frame[50:162, 250:] = people()[0][0], people()[1][0][:, :80]
    return frame


@pytest.mark.one_database
@pytest.mark.parametrize(
    "make",
    [with_bystander, lambda: Image.fromarray(people()[0][0][22:108, 6:86]).resize((74, 80)),
     lambda: Image.fromarray(people()[0][0]).resize((2760, 3360), Image.BICUBIC),
     lambda: np.pad(people()[0][0], [(1400, 1400), (1400, 1400), (0, 0)], constant_values=90),
     lambda: np.rot90(people()[0][0])],
    ids=["bystander", "tight thumbnail", "fills a large frame", "far away", "sideways"],
)  # fmt: skip
def test_an_awkward_portrait_enrols_its_subject(api, consenting, make):
    api.call("POST", f"/students/{consenting.ids[0]}/photos", file=encoded(make()))
    faces = consenting.session().photograph(0, 1)["faces"]
    assert [face["student_id"] for face in faces] == [consenting.ids[0], None]


def test_a_zip_enrols_what_it_can_and_says_why_not_for_the_rest(api, consenting):
    ids, path = consenting.ids, f"{consenting.path}/portraits"
    archive = zipped({
        f"class/{ids[0].upper()}.JPG": portrait(0), f"class/{ids[0]} (2).jpg": portrait(0, 1),
        f"class/{ids[1]}/front.png": portrait(1), f"class/{ids[2]}.jpg": b"text",
        f"class/{ids[3]}.jpg": portrait(3), "class/nobody.jpg": portrait(4),
        f"__MACOSX/class/._{ids[0]}.jpg": b"", "class/Thumbs.db": b"",
    })  # fmt: skip
    reply = api.call("POST", path, file=archive)
    assert (reply["enrolled"], reply["refused"]) == (3, 3)
    for outcome, cause in zip(reply["files"][3:], ["not a JPEG", "consent", "roster"], strict=True):
        assert cause in outcome["problem"]
    assert api.call("POST", path, file=archive) == reply
    assert len(api.items(f"/students/{ids[0]}/photos")) == 2
    assert [each["has_portrait"] for each in api.items(f"{consenting.path}/students")] == [
        True,
        True,
        False,
        False,
    ]
    assert "cut short" in api.refusal(422, "POST", path, file=archive[:-50])


def test_a_folder_of_files_can_be_sent_as_it_is(api, consenting):
    files = [("file", (f"{each}.jpg", portrait(n))) for n, each in enumerate(consenting.ids[:2])]
    assert api.post(f"{consenting.path}/portraits", files=files).json()["enrolled"] == 2


def test_withdrawal_erases_templates_and_leaves_attendance(api, course):
    session = course.session()
    session.name(session.photograph(0)["faces"][0], 0)
    api.call("PUT", f"/students/{course.ids[0]}/consent", {"granted": False})
    assert api.items(f"/students/{course.ids[0]}/photos") == []
    assert session.statuses()[0] == "present"
    assert course.session().photograph(0)["faces"][0]["student_id"] is None


def test_photos_crops_and_embeddings_are_encrypted_at_rest(api, course, gateway):
    photo = class_photo(0)
    course.session().upload(photo)
    for path in gateway.runtime.store.folder.iterdir():
        assert photo[-300:-200] not in path.read_bytes()
    with gateway.runtime.work() as work:
        rows = work.db.execute(
            select(Template.crop, Template.embedding).where(templates_of(course))
        ).all()
    assert len(rows) == 4
    for crop, embedding in rows:
        assert b"JFIF" not in crop
        # Read as floats at any offset, ciphertext holds huge values, and an embedding does not.
        assert not any(
            (abs(np.frombuffer(embedding, "<f4", 100, start)) < 100).all() for start in range(40)
        )


def test_a_change_of_model_embeds_the_kept_crops_again(course, gateway):
    runtime, stale = gateway.runtime, select(Template.id).filter_by(model_id="another")
    with runtime.work() as work:
        work.db.execute(
            update(Template).where(templates_of(course)).values(model_id="another", embedding=b"")
        )
    assert course.session().photograph(1)["faces"][0]["student_id"] == course.ids[1]

    def is_done():
        with runtime.work() as work:
            return not work.db.scalar(stale)

    with runtime.work() as work:
        runtime.jobs.enqueue(work, embed_stale_templates)
    wait_until(is_done)
    assert course.session().photograph(1)["faces"][0]["student_id"] == course.ids[1]
