"""Reports, grades, and the files that go back to an LMS."""

import csv
import io

import openpyxl
import pytest

from tests.support.api import Course

P, L, E, A = "present", "late", "excused", "absent"


@pytest.fixture
def course(api):
    """Student 0 has one of each status, 1 is always present, and 2 always absent."""
    course = Course(api, students=3, enrol=False)
    for day, status in enumerate([P, L, E, A], 11):
        session = course.session(f"2027-01-{day}T09:00", title="=2+2")
        session.mark(0, status)
        session.mark(1, P)
        session.do("close")
    course.last = session
    return course


def download(course, path, **params):
    reply = course.api.get(path if path.startswith("/") else f"{course.path}/{path}", params=params)
    assert reply.status_code == 200, reply.text
    if path.endswith(".xlsx"):
        sheet = openpyxl.load_workbook(io.BytesIO(reply.content)).active
        assert not any(cell.data_type == "f" for row in sheet for cell in row)
        return [list(row) for row in sheet.values]
    return list(csv.reader(io.StringIO(reply.content.decode("utf-8-sig"))))


def report(course, **params):
    return course.api.call("GET", f"{course.path}/report", **params)


def import_from(course, header, row):
    rows = [row.format(id=student_id, n=n) for n, student_id in enumerate(course.ids)]
    course.api.call("POST", f"{course.path}/roster", file="\n".join([header, *rows]).encode())


def test_the_report_has_each_students_rate_and_the_trend(course):
    whole = report(course)
    assert [each["rate"] for each in whole["students"]] == [66.7, 100, 0]
    assert [each["rate"] for each in whole["sessions"]] == [66.7, 66.7, 50, 33.3]
    assert whole["overall"] == {P: 5, L: 1, E: 1, A: 5, "rate": 54.5}


def test_a_threshold_lists_those_on_the_roster_under_it_lowest_first(api, course):
    def under(rate):
        return [each["student_id"] for each in report(course, below=rate)["students"]]

    assert under(100) == [course.ids[2], course.ids[0]]
    assert [row[0] for row in download(course, "report.xlsx", below=50)[1:]] == under(50)
    api.call("DELETE", f"{course.path}/students/{course.ids[2]}")
    assert under(100) == [course.ids[0]]


def test_the_grid_reads_alike_as_json_csv_and_xlsx(api, course):
    course.session("2027-01-15T09:00")
    grid = api.items(f"{course.path}/report/grid", limit=2)
    assert grid[0]["statuses"] == [P, L, E, A, "unconfirmed"]
    rows = [[row["student_id"], row["name"], row["email"], *row["statuses"]] for row in grid]
    assert [row[:8] for row in download(course, "attendance.csv")[1:]] == rows
    sheet = download(course, "attendance.xlsx")
    assert [row[:8] for row in sheet[1:]] == rows
    assert sheet[1][8:] == [1, 1, 1, 1, 66.7]


@pytest.mark.parametrize(
    ("weights", "grade"),
    [({}, 66.67), ({"late": 0.8}, 60), ({"late": 0.5, "excused": 0.5}, 50), ({"excused": 0}, 50)],
)
def test_the_grade_follows_the_courses_weights(api, course, weights, grade):
    api.call("PUT", f"{course.path}/grading", {"late": 0, "excused": 1})
    saved = api.call("PUT", f"{course.path}/grading", weights)
    assert api.call("GET", f"{course.path}/grading") == saved
    assert [each["grade"] for each in report(course)["students"]] == [grade, 100, 0]
    assert float(download(course, "gradebook/moodle")[1][-1]) == grade


def test_each_lms_gets_its_own_columns_and_its_own_ids(course):
    import_from(course, "Student,ID,SIS User ID,SIS Login ID", "Student {n},c{id},{id},l{id}")
    import_from(course, "Last Name,First Name,Username,Student ID", "{n},Student,b{id},{id}")
    import_from(course, "OrgDefinedId,Username,End-of-Line Indicator", "#{id},#d{id},#")
    key = course.ids[0]
    assert download(course, "gradebook/canvas")[:3] == [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Attendance"],
        ["Points Possible", "", "", "", "", "100"],
        ["Student 0", f"c{key}", key, f"l{key}", "", "66.67"],
    ]
    assert download(course, "gradebook/moodle")[:2] == [
        ["Name", "ID number", "Username", "Email address", "Attendance"],
        ["Student 0", key, "", f"{key}@example.edu", "66.67"],
    ]
    assert download(course, "gradebook/blackboard", item="Attendance |77")[:2] == [
        ["Username", "Attendance |77"],
        [f"b{key}", "66.67"],
    ]
    assert download(course, "gradebook/brightspace")[:2] == [
        ["OrgDefinedId", "Username", "Attendance Points Grade", "End-of-Line Indicator"],
        [f"#{key}", f"#d{key}", "66.67", "#"],
    ]


def test_a_student_whom_the_lms_could_not_find_is_not_left_out_in_silence(api, course):
    assert course.ids[0] in api.refusal(409, "GET", f"{course.path}/gradebook/blackboard")
    assert len(download(course, "gradebook/blackboard", skip_unknown=True)) == 1


def test_a_newcomer_has_no_grade_and_a_stand_in_id_is_not_sent_as_the_institutions(api, course):
    roster = f"Student,ID,SIS Login ID\nStudent 9,{course.id},\n".encode()
    api.call("POST", f"{course.path}/roster", file=roster)
    assert download(course, "gradebook/canvas")[-1] == ["Student 9", course.id, "", "", "", ""]


def test_the_roll_call_report_has_a_row_for_each_student_at_each_session(course):
    header, *rows = download(course, "roll-call.csv")
    assert (len(rows), {len(row) for row in [header, *rows]}) == (12, {14})
    own = [dict(zip(header, row, strict=True)) for row in rows[::3]]
    assert {row["Student ID"] for row in own} == {course.ids[0]}
    assert [row["Attendance"] for row in own] == [P, L, "unmarked", A]
    assert (own[0]["Class Date"], own[0]["Course Code"]) == ("2027-01-11", "BIO101")


def test_a_session_is_exported_as_mod_attendance_imports_it(course):
    path = f"{course.last.path}/moodle.csv"
    rows = [[key, status] for key, status in zip(course.ids, "APA", strict=True)]
    assert download(course, path) == [["idnumber", "status"], *rows]
    translated = download(course, path, by="email", absent="F")
    assert translated[:2] == [["email", "status"], [f"{course.ids[0]}@example.edu", "F"]]


def test_a_formula_stays_text_in_every_export(api, course):
    import_from(course, "Last Name,First Name,Username,Student ID", "{n},Student,=b{id},{id}")
    import_from(course, "id,name,section", "{id},=1+1,@SUM(1)")
    api.call("PATCH", course.path, {"code": "+1", "name": "-1+1"})
    api.call("PATCH", f"/students/{course.ids[0]}", {"student_id": f"={course.ids[0]}"})
    books = [f"gradebook/{lms}" for lms in ("canvas", "moodle", "blackboard", "brightspace")]
    others = ["attendance.csv", "report.csv", "roll-call.csv", f"{course.last.path}/moodle.csv"]
    for path in books + others:
        cells = [cell for row in download(course, path, item="=item") for cell in row]
        assert any(cell.startswith("'=") for cell in cells), path
        assert not any(cell.startswith(("=", "+", "-", "@")) for cell in cells), path
    for path in ("attendance.xlsx", "report.xlsx"):
        assert [row[1] for row in download(course, path)[1:]] == ["=1+1"] * 3
    exported = api.get(f"{course.path}/attendance.csv").content
    assert api.call("POST", f"{course.path}/roster", file=exported)["unchanged"] == 3


def test_a_guest_from_another_section_is_shown_and_not_counted(api, course):
    lab = api.call("POST", f"{course.path}/sections", {"name": "Lab"})["id"]
    session = course.session("2027-01-15T09:00", section_id=lab)
    session.mark(2, P)
    session.do("close")
    grid = api.items(f"{course.path}/report/grid")
    assert [row["statuses"][-1] for row in grid] == [None, None, P]
    assert grid[2]["rate"] == 0
