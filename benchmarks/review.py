"""Times the calls of a hall's review page, and counts what the check for stand-ins finds.

python -m benchmarks.review [FOLDER], a class laid out as for `make bench`; by default from ORL.
"""

import sys
import tempfile
import time
from collections.abc import Callable
from itertools import combinations
from pathlib import Path
from statistics import median

from adsum.cli.orl import load_orl
from adsum.vision.decode import encode_jpeg
from benchmarks.installation import installation, new_course, write_orl_classes
from tests.support.api import Api

# Each of these ORL people is enrolled a second time, from another picture.
STAND_INS_AT_ONCE = 4


def time_review(api: Api, folder: Path) -> None:
    course = new_course(api, (folder / "roster.csv").read_bytes())
    for path in folder.glob("enrol/*.jpg"):
        api.send_file("POST", f"/students/{path.stem}/photos", file=path.read_bytes())
    made = api.call("POST", f"/courses/{course}/sessions", {"starts_at": "2027-01-11T09:00"})
    session = f"/sessions/{made['id']}"
    photo = api.call("POST", f"{session}/photos", file=(folder / "day1.jpg").read_bytes())
    students = api.call("GET", f"{session}/review")["students"]
    portrait = next(each for each in students if each["portrait_url"])
    print(f"{len(photo['faces'])} faces, {len(students)} students; advice: {photo['advice']}")
    for name, url in {
        "review": f"{session}/review",
        "preview": photo["preview_url"],
        "sheet of faces": photo["sheet_url"],
        "one portrait": portrait["portrait_url"],
        "lookalikes": f"/courses/{course}/lookalikes",
    }.items():
        _time(name, lambda url=url: api.get(url.removeprefix("/v1")).raise_for_status())
    flagged = api.call("GET", f"/courses/{course}/lookalikes")["items"]
    print(f"{len(flagged)} pairs flagged in this class")
    face, name = f"/faces/{photo['faces'][0]['id']}/student", {"student_id": portrait["student_id"]}
    _time("naming a face", lambda: api.call("PUT", face, name))


def count_stand_ins(api: Api) -> None:
    people = list(load_orl().values())
    portraits = {f"{n}-own": own[0] for n, own in enumerate(people)}
    portraits |= {f"{n}-other": own[-1] for n, own in enumerate(people) if len(own) > 1}
    new_course(api, _roster(list(portraits)))
    for student, picture in portraits.items():
        api.call("POST", f"/students/{student}/photos", file=encode_jpeg(picture))
    own = [student for student in portraits if student.endswith("own")]
    others = [student for student in portraits if student not in own]
    found, wrong = 0, set()
    for start in range(0, len(others), STAND_INS_AT_ONCE):
        course = new_course(api, _roster(own + others[start : start + STAND_INS_AT_ONCE]))
        for pair in api.call("GET", f"/courses/{course}/lookalikes")["items"]:
            persons = frozenset(each["student_id"].split("-")[0] for each in pair["students"])
            found += len(persons) == 1
            wrong |= {persons} if len(persons) == 2 else set()
    pairs = len(list(combinations(people, 2)))
    print(f"stand-ins: {found} of {len(others)} found; {len(wrong)} of {pairs} other pairs flagged")


def _roster(students: list[str]) -> bytes:
    return "\n".join(["student_id,name", *(f"{each},Student" for each in students)]).encode()


def _time(name: str, call: Callable[[], object]) -> None:
    times = []
    for _ in range(9):
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    print(f"{name}: {1000 * median(times):.0f} ms")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, installation() as server:
        if len(sys.argv) == 1:
            write_orl_classes(Path(folder))
        time_review(server.api, Path(sys.argv[1]) if sys.argv[1:] else Path(folder) / "hall")
        count_stand_ins(server.api)


if __name__ == "__main__":
    main()
