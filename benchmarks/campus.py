"""Times a photo, lists, reports, exports and a roster import, over HTTP, at the size of a campus.

python -m benchmarks.campus. It needs Postgres, and about 2 GB of disk.
"""

import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from typing import NamedTuple

import httpx
import psycopg

from benchmarks.installation import Class, enrol_classes, installation, write_orl_classes
from tests.support import rosters
from tests.support.api import Api

STUDENTS = 50_000

# Each student takes four courses of 100, which have met 25 times: 100 records a student.
# The first 1,000 also take a lecture course that has met 40 times.
_FILL = """
SET LOCAL session_replication_role = replica;
SET LOCAL work_mem = '256MB';
SET LOCAL maintenance_work_mem = '512MB';
SELECT setseed(0);
INSERT INTO students (student_id, name, email, consents)
    SELECT 'c' || lpad(n::text, 6, '0'), 'Student ' || n, 'c' || n || '@example.edu', false
    FROM generate_series(0, {students} - 1) n;
CREATE TEMP TABLE seats ON COMMIT DROP AS
    WITH own AS (SELECT id, substr(student_id, 2)::int n FROM students WHERE student_id ~ '^c\\d+$')
    SELECT id student_pk, 'C' || term || '-' || row_number() OVER (
        PARTITION BY term ORDER BY md5(n || '/' || term)) % ({students} / 100) code
    FROM own, generate_series(1, 4) term
    UNION ALL SELECT id, 'LECTURE' FROM own WHERE n < 1000;
INSERT INTO courses (id, code, name, timezone, created_at)
    SELECT md5(code)::uuid, code, 'Course ' || code, 'UTC', now() FROM seats GROUP BY code;
INSERT INTO memberships (id, course_id, student_pk, created_at)
    SELECT gen_random_uuid(), md5(code)::uuid, student_pk, now() - interval '1 year' FROM seats;
INSERT INTO sessions (id, course_id, starts_at, minutes, held_on, state, first_closed_at, edited)
    SELECT gen_random_uuid(), md5(code)::uuid, held, 60, held::date, 'closed', held, false
    FROM (SELECT DISTINCT code FROM seats) codes,
        generate_series(1, CASE code WHEN 'LECTURE' THEN 40 ELSE 25 END) n,
        LATERAL (SELECT date_trunc('hour', now()) - (30 + 3 * n) * interval '1 day' held) times
    ORDER BY times.held;
DO $$ DECLARE session record; BEGIN
    -- A session at a time, so that a course's records lie scattered as a term leaves them.
    FOR session IN SELECT id, course_id FROM sessions
        WHERE course_id IN (SELECT md5(code)::uuid FROM seats) ORDER BY starts_at, id
    LOOP
        INSERT INTO records (session_id, student_pk, status, source)
        SELECT session.id, student_pk,
            CASE WHEN luck < 0.8 THEN 'present' WHEN luck < 0.87 THEN 'late' ELSE 'absent' END,
            CASE WHEN luck < 0.87 THEN 'photo' ELSE 'closing' END
        FROM (SELECT student_pk, random() luck FROM memberships
            WHERE course_id = session.course_id) present;
    END LOOP;
END $$;
"""


class Campus(NamedTuple):
    records: int
    # The ids of a course of 100, and of the one of 1,000.
    course: str
    lecture: str


def fill_campus(database_url: str, students: int = STUDENTS) -> Campus:
    """Adds a campus to a migrated database, as its superuser. It makes no photos and no log."""
    with psycopg.connect(database_url, autocommit=True) as db:
        with db.transaction():
            # Building these afterwards is several times faster than keeping them up.
            indexes = db.execute(
                "SELECT indexname, indexdef FROM pg_indexes "
                "WHERE tablename = 'records' AND indexname LIKE '%_ix'"
            ).fetchall()
            drops = "".join(f"DROP INDEX {name};" for name, _ in indexes)
            builds = "".join(f"{definition};" for _, definition in indexes)
            db.execute(drops + _FILL.format(students=students) + builds)
        db.execute("VACUUM ANALYZE")
        # Otherwise the timings that follow share the disk with the fill's own writes.
        db.execute("CHECKPOINT")
        ((*found,),) = db.execute(
            "SELECT count(*), md5('C1-1')::uuid::text, md5('LECTURE')::uuid::text FROM records"
        )
    return Campus(*found)


def time_photos(api: Api, room: Class, among: str) -> None:
    seconds = median(room.seconds_for(api, photo) for photo in room.photos * 10)
    print(f"a room's photo, with {among} in the database: {1000 * seconds:.0f} ms")


def time_reads(api: Api, campus: Campus) -> None:
    last_page = api.call("GET", "/students", search="c0499", limit=1)["next"]
    for path in ("/students", f"/students?cursor={last_page or ''}", "/students?search=4999"):
        _report(path.partition("=")[0], partial(api.get, path))
    _report("/courses", partial(api.get, "/courses"))
    for size, course in (100, campus.course), (1000, campus.lecture):
        path = f"/courses/{course}"
        for name in ("students", "memberships", "sessions", "report", "report/grid"):
            _report(f"course of {size}: {name}", partial(api.get, f"{path}/{name}"))
        session = api.call("GET", f"{path}/sessions")["items"][0]["id"]
        _report(f"course of {size}: register", partial(api.get, f"/sessions/{session}/attendance"))
        for name in ("attendance.csv", "attendance.xlsx", "roll-call.csv", "gradebook/canvas"):
            start = time.perf_counter()
            with api.stream("GET", f"{path}/{name}") as reply:
                times = [time.perf_counter() - start for _ in reply.raise_for_status().iter_raw()]
            first, last = 1000 * times[0], 1000 * times[-1]
            print(f"course of {size}: {name}: first byte {first:.0f} ms, last {last:.0f} ms")


def time_imports(api: Api, rows: int = STUDENTS) -> None:
    def table(prefix: str) -> list[list[str]]:
        students = ([f"{prefix}{n}", f"Student {n}", f"{n}@example.edu"] for n in range(rows))
        return [["student_id", "name", "email"], *students]

    canvas = (f'"{n}, Student",{n},k{n},login{n},Section {n % 50}\n' for n in range(rows))
    files = {
        "CSV": rosters.csv_of(table("i")).encode(),
        "Canvas": f"Student,ID,SIS User ID,SIS Login ID,Section\n{''.join(canvas)}".encode(),
        "XLSX": rosters.xlsx(table("x")),
    }
    for kind, data in files.items():
        course = api.call("POST", "/courses", {"code": kind, "name": kind, "timezone": "UTC"})["id"]
        for turn in ("new", "again"):
            start = time.perf_counter()
            reply = api.call("POST", f"/courses/{course}/roster", file=data)
            seconds, read = time.perf_counter() - start, len(reply["added"]) + reply["unchanged"]
            print(f"import of {read} rows of {kind}, {turn}: {seconds:.1f} s")


def _report(name: str, get: Callable[[], httpx.Response]) -> None:
    times = []
    for _ in range(9):
        start = time.perf_counter()
        get().raise_for_status()
        times.append(1000 * (time.perf_counter() - start))
    print(f"{name}: median {median(times):.0f} ms, slowest {max(times):.0f} ms")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, installation() as server:
        write_orl_classes(Path(folder))
        (room,) = enrol_classes(server.api, Path(folder))["room"]
        time_photos(server.api, room, "300 students")
        start = time.perf_counter()
        campus = fill_campus(server.database_url)
        print(f"{campus.records} records, filled in {time.perf_counter() - start:.0f} s")
        time_photos(server.api, room, "the campus")
        time_reads(server.api, campus)
        time_imports(server.api)


if __name__ == "__main__":
    main()
