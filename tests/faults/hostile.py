"""Uploads that would exhaust a gateway, sent to one that may hold no more than 2 GB."""

import copy
import io
import re
import time
import zipfile
from contextlib import ExitStack, closing
from pathlib import Path

from PIL import Image

from tests.support.faces import class_photo, encoded
from tests.support.uploads import HalfUpload

STALLED = 50


def try_uploads(cluster, course):
    """Gives (passed, what was found) for each."""
    api, photos = course.api, f"{course.session().path}/photos"
    bomb = _zip_bomb(course.ids[0])
    for name, path, data in (
        ("a 200 MB photo", photos, bytes(200 * 2**20)),
        ("a PNG of 900 megapixels", photos, encoded(Image.new("1", (30_000, 30_000)), "PNG")),
        ("a zip of 60 GB as portraits", f"{course.path}/portraits", bomb),
        ("a zip of 60 GB as a roster", f"{course.path}/roster", bomb),
    ):
        status, seconds = _timed(api, path, data)
        yield status in (413, 422) and seconds < 1, f"{name}: {status} in {seconds:.2f} s"
    # The store's first write of a photo makes its volumes, which takes seconds.
    _timed(api, photos, class_photo(1))
    _, alone = _timed(api, photos, class_photo(2))
    with ExitStack() as stack:
        for _ in range(STALLED):
            stack.enter_context(closing(HalfUpload(api, photos, bytes(2**20))))
        status, seconds = _timed(api, photos, class_photo(0))
    found = f"a photo behind {STALLED} stalled uploads: {status} in {seconds:.2f} s"
    yield status == 201 and seconds < alone + 1, f"{found}, and {alone:.2f} s alone"
    process = cluster.gateways[0].process
    peak = int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1])
    yield peak < 2**21, f"the gateway held at most {peak // 1024} MB meanwhile"


def _timed(api, path, data):
    """Until the reply comes, which may be while the file is still being sent."""
    with closing(HalfUpload(api, path, data, first=0)) as upload:
        began = time.perf_counter()
        return upload.finish().status_code, time.perf_counter() - began


def _zip_bomb(student_id):
    """A thousand entries that all point at the same 60 MB of zeros."""
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/workbook.xml", bytes(60 * 10**6))
        for number in range(999):
            entry = copy.copy(archive.filelist[0])
            entry.filename = f"{student_id}/{number}.jpg"
            archive.filelist.append(entry)
    return file.getvalue()
