"""Compares what the deployment holds after the faults with what it acknowledged."""

import io
import time
from collections import Counter, defaultdict
from datetime import timedelta
from itertools import pairwise

from PIL import Image

from adsum.gateway.kit.cipher import digest
from adsum.gateway.operations.existing import existing
from adsum.gateway.system.files import files_in_use, sweep
from tests.faults.load import CONTESTED, LEFT_TO_THE_MODEL, NEVER_THERE, WITHOUT_CONSENT

RECOVERY_SECONDS = 300
_UNFINISHED = """
    SELECT id::text FROM photos WHERE state = 'pending' UNION ALL
    SELECT workflow_uuid FROM dbos.workflow_status WHERE status IN ('ENQUEUED', 'PENDING')
"""
_CHANGES = """
    SELECT students.student_id, previous, status, source
    FROM record_changes JOIN students ON students.id = student_pk
    WHERE session_id = %s ORDER BY record_changes.id
"""


def check_everything(cluster, load):
    """Gives (passed, what was found) for each promise."""
    yield _recovers(cluster)
    yield not load.replies[500], f"{load.replies[500]} replies were unexpected errors (500)"
    wrong = defaultdict(list)
    for noted in load.sessions:
        photos = [
            load.course.api.call("GET", f"/photos/{each['id']}")
            for each in load.course.api.items(f"{noted.session.path}/photos")
        ]
        changes = defaultdict(list)
        for student_id, *change in cluster.query(_CHANGES, noted.session.id):
            changes[student_id].append(change)
        wrong["photos"] += _photo_faults(noted, photos)
        wrong["corrections"] += _correction_faults(noted, photos, changes)
        wrong["registers"] += _register_faults(noted, photos, changes)
    counts = {
        "photos": sum(len(noted.photos) + len(noted.deleted) for noted in load.sessions),
        "corrections": sum(len(n.names) + sum(map(len, n.marks.values())) for n in load.sessions),
        "registers": len(load.sessions),
    }
    for what, count in counts.items():
        found = "; ".join(wrong[what][:5])
        yield count and not found, f"{len(wrong[what])} faults in {count} {what} {found}".strip()
    yield _store_matches(cluster)


def _recovers(cluster):
    began = time.monotonic()
    while (left := cluster.query(_UNFINISHED)) and time.monotonic() - began < RECOVERY_SECONDS:
        time.sleep(0.5)
    return (
        not left,
        f"{len(left)} photos and jobs unfinished after {time.monotonic() - began:.0f} s",
    )


def _photo_faults(noted, photos):
    api = noted.session.api
    held = {each["id"]: _pixels(api.get(f"/photos/{each['id']}/image").content) for each in photos}
    for photo_id, data in noted.photos.items():
        if held.get(photo_id) != _pixels(data):
            yield f"photo {photo_id} is lost"
    for photo_id in noted.deleted & held.keys():
        yield f"photo {photo_id} was deleted, and is back"
    sent = Counter(map(_pixels, [*noted.photos.values(), *noted.abandoned]))
    for _ in Counter(held.values()) - sent:
        yield "a photo is doubled, or has no image"
    for photo in photos:
        if (photo["state"], len(photo["faces"])) != ("done", 3):
            yield f"photo {photo['id']} is {photo['state']} with {len(photo['faces'])} faces of 3"


def _pixels(data):
    return digest(Image.open(io.BytesIO(data)).tobytes()) if data.startswith(b"\xff\xd8") else None


def _correction_faults(noted, photos, changes):
    ids, statuses = noted.session.course.ids, noted.session.statuses()
    names = {face["id"]: face["student_id"] for photo in photos for face in photo["faces"]}
    for face, name in noted.names.items():
        if names.get(face, "gone") != name:
            yield f"the name of face {face} is lost"
    for (_, student), marks in noted.marks.items():
        logged = [status for _, status, source in changes[ids[student]] if source == "manual"]
        if student != CONTESTED and (logged != marks or statuses[student] != marks[-1]):
            yield f"student {student} was marked {marks}, and the log has {logged}"
    last = [marks[-1] for (_, student), marks in noted.marks.items() if student == CONTESTED]
    if last and statuses[CONTESTED] not in last:
        yield "the contested student has neither teacher's last mark"


def _register_faults(noted, photos, changes):
    ids, statuses = noted.session.course.ids, noted.session.statuses()
    matched = set()
    for photo in photos:
        named = [face["student_id"] for face in photo["faces"] if face["student_id"]]
        if len(set(named)) < len(named):
            yield f"a student is two faces of photo {photo['id']}"
        matched |= {face["student_id"] for face in photo["faces"] if face["decision"] == "matched"}
    for student in (LEFT_TO_THE_MODEL, WITHOUT_CONSENT, NEVER_THERE):
        if statuses[student] != ("present" if ids[student] in matched else "unconfirmed"):
            yield f"student {student} is {statuses[student]}, against the photos"
    if (ids[WITHOUT_CONSENT] in matched) != any(noted.names.values()):
        yield "a student without consent was matched by the model"
    for student_id, status in zip(ids, statuses, strict=True):
        log = [(None, "unconfirmed", None), *changes[student_id]]
        if log[-1][1] != status or any(one[1] != after[0] for one, after in pairwise(log)):
            yield f"the log of {student_id} has a gap"
        if any(one[2] == "manual" and after[2] == "photo" for one, after in pairwise(log)):
            yield f"a photo undid a teacher's mark of {student_id}"


def _store_matches(cluster):
    """The gateways' own sweep would wait two hours."""
    with existing(cluster.installation.settings) as runtime, runtime.work() as work:
        swept = sweep(runtime, timedelta(0))
        stored, wanted = runtime.store.listing().keys(), files_in_use(work.db)
    found = f"{len(stored - wanted)} orphaned and {len(wanted - stored)} missing"
    return stored == wanted, f"{found} of {len(wanted)} stored files, after sweeping {swept}"
