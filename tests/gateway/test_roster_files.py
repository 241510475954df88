"""A roster as people really export, save and type it gives the clean file's result."""

import csv
import io
import random
import struct
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from adsum.gateway.kit.problems import InvalidError, RefusalError, TooLargeError
from adsum.gateway.roster.files.sections import split_prose
from adsum.gateway.roster.reader import read_roster
from adsum.gateway.roster.schemas import ReadOptions
from tests.support import rosters
from tests.support.rosters import CLEAN, IDS, NAMES, TABLE, csv_of, files_of, xlsx, zip_of

SAMPLES = rosters.samples()
TEXT = csv_of(TABLE)
BODY = TEXT.partition("\n")[2]
LAST_FIRST = ["Student, Zoë", "Élève Muñoz, José", "O'Pupil, Third"]


def read(data, filename="", course_code="", **options):
    data = data.encode() if isinstance(data, str) else data
    return read_roster(data, ReadOptions(**options), filename=filename, course_code=course_code)


def students(data, **options):
    return [(row.key, row.name, row.email) for row in read(data, **options).rows]


def refusal(data, kind=InvalidError, **options):
    with pytest.raises(kind) as caught:
        read(data, **options)
    return caught.value


@pytest.mark.parametrize("name", SAMPLES)
def test_every_kind_of_file_gives_the_same_students(name):
    roster = read(SAMPLES[name])
    assert name.startswith(roster.format)
    has_emails = roster.format not in ("canvas", "blackboard")
    expected = [(key, who, email if has_emails else None) for key, who, email in CLEAN]
    assert [(row.student_id, row.name, row.email) for row in roster.rows] == expected
    assert roster.notes == []


@pytest.mark.parametrize(
    ("name", "aliases", "skipped"),
    [
        ("canvas.csv", {"canvas": "4021", "canvas-login": "one"}, [2, 3, 7]),
        ("blackboard.xls", {"blackboard": "one"}, [5, 6]),
        ("brightspace.csv", {"brightspace": "one"}, []),
        ("oneroster-1.2.zip", {"oneroster": "u0"}, [2]),
    ],
)
def test_an_lms_gives_aliases_and_rows_that_are_not_students(name, aliases, skipped):
    roster = read(SAMPLES[name])
    assert roster.rows[0].aliases == aliases
    assert [remark.line for remark in roster.skipped] == skipped


@given(
    separator=st.sampled_from(",;\t|"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"]),
    ending=st.sampled_from(["\n", "\r\n", "\r"]),
    case=st.sampled_from([str.upper, str.title, lambda header: header.replace("_", " ")]),
    above=st.sampled_from([[], [["Biology, autumn; room 4"], []], [["Section:", "A"], ["", ""]]]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    order=st.permutations([0, 1, 2]),
    names=st.sampled_from([NAMES, LAST_FIRST]),
    gap=st.sampled_from([[], [[]], [["", "", ""]]]),
)
def test_any_mix_of_ways_to_save_a_table_reads_alike(
    separator, encoding, ending, case, above, quoting, order, names, gap
):
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, lineterminator=ending, quoting=quoting)
    writer.writerows([*above, [case(TABLE[0][index]) for index in order]])
    for (student_id, _, email), name in zip(CLEAN, names, strict=True):
        writer.writerows([[(student_id, name, email)[index] for index in order], *gap])
    assert students(text.getvalue().encode(encoding)) == CLEAN


@pytest.mark.parametrize(
    "text",
    [
        f"sep=,\n{TEXT}",
        f"Student #,Name (full),E-mail\n{BODY}",
        f"{TEXT}Total,3,\n# exported today\n",
        TEXT + TEXT,
        TEXT.replace(",", " ,\u00a0"),
        TEXT.replace("\n", ",,\n"),
        TEXT.replace("'", "\u2019"),
        TEXT.replace("00123", '"=""00123"""').replace("00456", "'00456"),
        TEXT.replace("10789", "10789.0").replace("ë", "e\u0308\u200b"),
        TEXT.replace("Zoë Student", '"Zoë\nStudent"'),
        TEXT.replace("Zoë Student", '\x1b[01;32m\x1b[K"Student, Zoë"\x1b[0m'),
        "".join(f"\x1b[1m{line}\x1b[0m\n" for line in TEXT.splitlines()),
        TEXT.replace("10789", '"10,789.00"'),
        TEXT.replace("\n", "\n---,---,---\n", 1) + "#REF!,#REF!,#REF!\n",
        "id,name,email,status\n" + BODY.replace("\n", ",Enrolled\n") + "9,A B,,Not enrolled\n",
        TEXT.replace("one@example.edu", "Zoë <one@example.edu>"),
        "ID,Student ID,Name,Email\n" + csv_of([["7", *row] for row in CLEAN]),
        "Matrikelnummer;Vorname;Name;E-Mail\n"
        + csv_of([[key, *name.split(" ", 1), email] for key, name, email in CLEAN], ";"),
        "id,name,email,role\n" + BODY.replace("\n", ",Student\n") + "9,A Teacher,,Instructor\n",
    ],
)
def test_what_people_type_and_spreadsheets_add_changes_nothing(text):
    assert students(text) == CLEAN


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("student_id,name\n", "no students"),
        (TEXT.replace("00456", "1.23457E+11"), "Line 3: a spreadsheet has turned the id"),
        (TEXT.replace("00456", "04-May"), "Line 3: a spreadsheet has turned the id"),
        (TEXT.replace("00456", "00123"), "Lines 2 and 3 give the id '00123' to both"),
        (TEXT.replace("Zoë Student", "Student, Zoë"), "Line 2 has 4 cells"),
        (TEXT.replace("José", '"José'), "Line 3 opens a quote"),
        ("id,name,name\n1,A,B\n", "both named 'name'"),
        ("<html><table><tr><td>id</td></tr></table>", "web page"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "not a roster"),
        (SAMPLES["table.xlsx"][:900], "damaged"),
        (SAMPLES["table.xls"][:900], "damaged"),
        (zip_of({"roster.csv": TEXT}), "send that file itself"),
    ],
    ids=range(13),
)
def test_what_is_ambiguous_or_broken_is_refused_with_its_cause(text, cause):
    assert cause in str(refusal(text))


def test_unknown_headers_are_listed_and_can_be_mapped():
    text = f"My class\nCode;Who;Email\n{BODY.replace(',', ';')}"
    error = refusal(text)
    assert "'Code', 'Who', 'Email'" in str(error)
    assert error.extensions == {
        "columns": ["Code", "Who", "Email"],
        "recognised": {"email": "Email"},
    }
    assert students(text, student_id="code", name="Who") == CLEAN
    assert students(text, student_id="1", name="2") == CLEAN
    assert students(text, student_id="1", name="2", email="")[0][2] is None
    assert students(BODY, no_header=True, student_id="1", name="2", email="3") == CLEAN
    assert "no column 'Nope'" in str(refusal(text, student_id="Nope"))


def test_an_email_stands_in_for_the_id_only_if_no_column_could_be_it():
    assert students("Name,Email\nStudent 1,One@example.edu")[0][0] == "one@example.edu"
    text = "Seat code,Name,Email\n77,Student 1,One@example.edu"
    assert "ids" in str(refusal(text))
    assert students(text, student_id="Email")[0][0] == "one@example.edu"


def test_moodle_is_read_in_any_language():
    german = "Vorname,Nachname,ID-Nummer,E-Mail-Adresse,Gruppen\nA,B,007,a@example.edu,\n"
    assert students(german) == [("007", "A B", "a@example.edu")]
    finnish = "Etunimi,Sukunimi,Sähköpostiosoite,Ryhmät\nA,B,a@example.edu,\n"
    named = students(finnish, filename="courseid_7_participants.csv")
    assert named == [("a@example.edu", "A B", "a@example.edu")]


def test_an_lms_id_is_never_taken_for_the_institutions():
    canvas = "LastName;FirstName;ID;SIS Login ID;Section\nB;A;4021;ab;S\n"
    assert students(canvas) == [("canvas-4021", "A B", None)]
    assert students("Username,End-of-Line Indicator\n#ab,#\n") == [("brightspace-ab", None, None)]


def test_sections_are_split_out_of_their_cell():
    assert [sorted(row.sections) for row in read(rosters.CANVAS).rows] == [
        ["BIO101 Lecture", "Lab 1"],
        ["BIO101 Lecture"],
        ["BIO101 Lecture", "Lab 2", "Seminar"],
    ]
    assert read(rosters.MOODLE).rows[0].sections == {"Group A", "Group B"}
    assert read("id,name,section\n1,A,X\n1,A,Y").rows[0].sections == {"X", "Y"}
    assert split_prose("Research and Writing 01", []) == ["Research and Writing 01"]
    assert split_prose("Art and Law 1 and Art and Law 2", []) == ["Art and Law 1", "Art and Law 2"]


def test_a_bad_email_costs_the_email_and_not_the_student():
    roster = read(TEXT.replace("two@example.edu", "ask him").replace("one@example.edu", "N/A"))
    assert [row.email for row in roster.rows] == [None, None, "three@example.edu"]
    assert [note.line for note in roster.notes] == [3]


def test_a_guessed_encoding_is_reported_and_can_be_named():
    assert "CSV UTF-8" in read(TEXT.encode("cp1252")).notes[0].reason
    assert students("id,name\n1,王伟".encode("gb18030"), encoding="gb18030")[0][1] == "王伟"
    assert "not rot13 text" in str(refusal(TEXT, encoding="rot13"))


def test_a_workbooks_numbers_are_read_as_they_are_shown():
    assert students(xlsx(TABLE, id_format='"S"00\\-000'))[0][0] == "S00-123"
    assert students(xlsx([["id", "name"], [202712345678, "A"]]))[0][0] == "202712345678"
    assert "turned the id" in str(refusal(xlsx([["id", "name"], [1.2345678901234e17, "A"]])))


def test_a_workbook_with_two_rosters_asks_which():
    assert students(xlsx([["Read me"]], TABLE)) == CLEAN
    two = xlsx(TABLE[:2], TABLE)
    assert refusal(two).extensions == {"parts": ["Sheet 1", "Sheet 2"]}
    assert students(two, part=["Sheet 2"]) == CLEAN


def test_a_oneroster_class_is_chosen_by_the_courses_code_or_by_the_caller():
    data = rosters.oneroster(classes=("k1", "k2", "k2"))
    assert refusal(data).extensions == {"parts": ["Class k1", "Class k2"]}
    assert students(data, course_code="code-k2") == students(data, part=["k2"]) == CLEAN[1:]
    both = read(data, part=["Class k1", "Class k2"]).rows
    assert [(row.key, *row.sections) for row in both[:2]] == [
        (IDS[0], "Class k1"),
        (IDS[1], "Class k2"),
    ]


def with_sheet(rows):
    sheet = '<worksheet xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main">'
    xml = f"{sheet}<sheetData>{rows}</sheetData></worksheet>"
    return zip_of(files_of(SAMPLES["table.xlsx"]) | {"xl/worksheets/sheet1.xml": xml})


def claiming(size, data):
    """The zip, with its last file said to unpack to this size."""
    at = data.rindex(b"PK\x01\x02") + 24
    return data[:at] + struct.pack("<I", size) + data[at + 4 :]


TOO_LARGE = {
    "rows": lambda: "id,name\n" + "1,A\n" * 100_200,
    "empty rows": lambda: TEXT + "\n" * 2_000_000,
    "cells": lambda: TEXT + "," * 11_000_000,
    "unpacked": lambda: claiming(2**31, SAMPLES["table.xlsx"]),
    "files": lambda: zip_of(dict.fromkeys(map(str, range(2100)), "")),
    "xlsx rows": lambda: with_sheet("<row><c><v>1</v></c></row>" * 100_200),
    "xlsx cells": lambda: with_sheet("<row>" + "<c/>" * 5_100_000 + "</row>"),
    "xlsx far row": lambda: with_sheet('<row r="99999999999"><c><v>1</v></c></row>'),
    "ods repeats": lambda: rosters.ods(TABLE, repeats=10**12),
}


@pytest.mark.parametrize("what", TOO_LARGE)
def test_a_file_past_a_limit_is_refused(what):
    refusal(TOO_LARGE[what](), TooLargeError)


def test_a_zip_that_understates_its_size_is_refused():
    data = zip_of(files_of(SAMPLES["table.xlsx"]) | {"xl/more.xml": "0" * 2**22})
    assert "damaged" in str(refusal(claiming(10, data)))


def damaged(data, chance):
    data = bytearray(data)
    for _ in range(chance.randint(1, 4)):
        at = chance.randrange(len(data) + 1)
        filler = chance.choice([b"", b'"', b"\n", b",", b"\0", b"-99", chance.randbytes(2)])
        data[at : at + chance.choice([0, 1, len(filler), 40])] = filler
    return bytes(data)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("name", SAMPLES)
def test_a_damaged_file_is_read_or_refused_and_never_crashes(name):
    chance, data = random.Random(name), SAMPLES[name]
    for _ in range(40):
        if data.startswith(b"PK") and chance.random() < 0.8:
            files = files_of(data)
            part = chance.choice(sorted(files))
            variant = zip_of(files | {part: damaged(files[part], chance)})
        else:
            variant = damaged(data, chance)
        with suppress(RefusalError):
            for row in read(variant).rows:
                assert row.key
                assert "\0" not in f"{row.key}{row.name}{row.email}"


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("id,first name,last name\n1,Li,Na", "Li Na"),
        ("id,first name,last name\n1,Sukarno,-", "Sukarno"),
        ('id,name,first name\n1,"Lee, Ann",Ann', "Ann Lee"),
        ("Name,A Teacher,Email,t@example.edu\nid,name\n1,Ann Lee", "Ann Lee"),
    ],
)
def test_a_name_is_read_whole_and_once(text, name):
    assert students(text) == [("1", name, None)]


def test_half_a_name_is_not_taken_for_the_whole_in_silence():
    assert "names" in str(refusal("id,Surname,Called\n1,B,A"))
    assert "one half" in read("id,Surname\n1,B").notes[0].reason
