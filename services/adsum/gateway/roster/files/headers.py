"""Finds the header, and which column holds what."""

import re
from dataclasses import dataclass
from enum import StrEnum

from adsum.gateway.roster.files.sheet import MAX_COLUMNS, ChoiceError, Line, listed
from adsum.gateway.roster.schemas import ReadOptions
from adsum.gateway.students.names import folded


class Format(StrEnum):
    CANVAS = "canvas"
    MOODLE = "moodle"
    BLACKBOARD = "blackboard"
    BRIGHTSPACE = "brightspace"
    ONEROSTER = "oneroster"
    TABLE = "table"


# Headers without case, accents, spaces or punctuation. Where a file has several, the first wins.
_SPELLINGS = {
    "student_id": """sisuserid studentsisid sisstudentid sisid orgdefinedid studentid idnumber
        studentidnumber studentnumber studentno studentnr studentnum studentcode universityid
        campusid emplid bannerid matriculationnumber matricnumber matricno registrationnumber
        registrationno regno enrollmentnumber enrolmentnumber enrollmentno enrolmentno
        admissionnumber admissionno rollnumber rollno candidatenumber learnerid pupilid sid
        matrikelnummer matrikelnr idnummer studentnummer numerodidentification numeroetudiant
        numerodetudiant numeroid numerodeid numerodeidentificacion numerodeidentificacao
        matricula matricola codiceidentificativo
        学号 學號 学籍番号 idナンバー 학번 id идентификатор userid identifier""",
    "name": """studentname fullname studentfullname name student nameofstudent nameofthestudent
        studentsname learnername pupilname lastfirst lastnamefirstname sortablename displayname
        nombrecompleto nomecompleto nomcomplet nombre nome nom naam namn navn 姓名 氏名 名前 이름
        фио""",
    "first_name": """firstname first givenname givennames firstnames forename forenames
        studentfirstname fname vorname prenom voornaam fornamn fornavn imie имя 名""",
    "last_name": """lastname last surname familyname studentlastname lname nachname familienname
        nomdefamille apellido apellidos sobrenome apelido cognome achternaam efternamn etternavn
        efternavn nazwisko фамилия 姓""",
    "email": """email emailaddress studentemail studentemailaddress universityemail schoolemail
        emailid mail emailadresse emailadres adressedecourriel adresseemail courriel
        direcciondecorreo direccionemail correo correoelectronico enderecodeemail indirizzoemail
        epost epostadress epostadresse адресэлектроннойпочты メールアドレス 邮箱""",
    "username": """sisloginid username login loginid netid anmeldename benutzername
        nomdutilisateur nombredeusuario gebruikersnaam""",
    "section": "section sections sectionname sectionnumber classsection seccion",
    "groups": "groups gruppen groupes grupos gruppi groepen",
    "role": "role courserole",
    "status": "enrollmentstatus enrolmentstatus availability status",
    # Known not to be an id or a name.
    "other": """no sno srno slno serialno phone mobilephone department institution citytown country
        timezone middlename pronouns gender notes note comments grade major year group""",
}
_MAPPED = ("student_id", "name", "first_name", "last_name", "email", "section")
_MOODLE_FILE = re.compile(r"courseid_\d+_participants")
_NAMES = ("name", "first_name", "last_name")


def key(header: str) -> str:
    # A remark in brackets is dropped, but not the number that Canvas gives each assignment.
    plain = re.sub(r"\(\D*\)", "", folded(header[:100]))
    return re.sub(r"[\W_]", "", re.sub(r"(?<=\w)\s*#", "no", plain))


_MEANINGS = {
    key(spelling): (field, rank)
    for field, spellings in _SPELLINGS.items()
    for rank, spelling in enumerate(spellings.split())
}


@dataclass(frozen=True)
class Layout:
    format: Format
    headers: list[str]
    # The index of each field's column.
    columns: dict[str, int]
    # Further columns with the same header as a field's.
    twins: dict[int, int]


def merit(cells: list[str], options: ReadOptions) -> int:
    """How much a row looks like the header. 0 if not at all."""
    keys = {key(cell) for cell in cells[:MAX_COLUMNS]}
    named = {key(header) for header in _mapping(options).values() if not header.isdigit()}
    mapped = len(keys & named - {""})
    fields = {_MEANINGS[each][0] for each in keys & _MEANINGS.keys()}
    known = len(fields) + 10 * mapped
    # A line above the header may give the teacher's name and email, but seldom an id.
    return known + ("student_id" in fields) if known > 1 else 0


def find_header(early: list[Line], options: ReadOptions) -> Line:
    if options.no_header:
        return Line(0, [""] * max(len(line.cells) for line in early))
    best = max(early, key=lambda line: merit(line.cells, options))
    if merit(best.cells, options):
        return best
    return max(early, key=lambda line: sum(map(bool, line.cells)))


def layout_of(header: Line, early: list[Line], options: ReadOptions, filename: str) -> Layout:
    labels = [" ".join(cell.split()) for cell in header.cells[:MAX_COLUMNS]]
    keys = [key(label) for label in labels]
    headers = [label or str(number) for number, label in enumerate(labels, 1)]
    columns = _recognised(keys)
    kind = _format(keys, columns, filename)
    if kind == Format.CANVAS:
        columns["lms_id"] = keys.index("id")
        if columns["student_id"] == columns["lms_id"]:
            del columns["student_id"]
    elif kind == Format.MOODLE:
        columns = _moodle(columns, early)
    elif kind == Format.TABLE and "student_id" not in columns and "username" in columns:
        columns["student_id"] = columns["username"]
    if "groups" in columns:
        columns.setdefault("section", columns["groups"])
    columns = _as_mapped(columns, headers, options)

    unknown = any(each and each not in _MEANINGS for each in keys) or not any(keys)
    surely_moodle = _MOODLE_FILE.search(filename) or (
        kind == Format.MOODLE and ("groups" in columns or {"institution", "department"} <= {*keys})
    )
    # An email may stand in for the id, and a name be left out, only if no column could be it.
    has_id = columns.keys() & {"student_id", "lms_id", "username"} or (
        "email" in columns and (surely_moodle or not unknown)
    )
    has_name = (
        has_whole_names(columns)
        or _mapping(options).keys() & _NAMES
        or kind == Format.BRIGHTSPACE
        or not unknown
    )
    if not (has_id and has_name):
        missing = " or ".join(["the students' ids"] * (not has_id) + ["names"] * (not has_name))
        raise ChoiceError(
            f"No column was recognised as {missing}. The columns found are {listed(headers)}.",
            "Say which is which, as in ?student_id=COLUMN&name=COLUMN.",
            columns=headers,
            recognised={field: headers[columns[field]] for field in _MAPPED if field in columns},
        )
    used = {keys[i]: i for field, i in columns.items() if field in _MAPPED and keys[i]}
    twins = {i: used[each] for i, each in enumerate(keys) if used.get(each, i) != i}
    return Layout(kind, headers, columns, {} if _mapping(options) else twins)


def has_whole_names(columns: dict[str, int]) -> bool:
    return "name" in columns or {"first_name", "last_name"} <= columns.keys()


def _recognised(keys: list[str]) -> dict[str, int]:
    ranked = sorted((*_MEANINGS[each], i) for i, each in enumerate(keys) if each in _MEANINGS)
    columns = {field: index for field, _, index in reversed(ranked) if field != "other"}
    # Beside `Vorname` or `Apellidos`, `Name` and `Nombre` are the other half.
    halves = [half for half in ("first_name", "last_name") if half not in columns]
    if "name" in columns and len(halves) < 2:
        name = columns.pop("name")
        columns |= dict.fromkeys(halves, name)
    return columns


def _format(keys: list[str], columns: dict[str, int], filename: str) -> Format:
    order = [field for field, _ in sorted(columns.items(), key=lambda item: item[1])]
    if "id" in keys and {"sisloginid", "sisuserid"} & set(keys):
        return Format.CANVAS
    if {"orgdefinedid", "endoflineindicator"} & set(keys):
        return Format.BRIGHTSPACE
    if _MOODLE_FILE.search(filename):
        return Format.MOODLE
    if "username" in columns and (
        order[:3] == ["last_name", "first_name", "username"] or "lastaccess" in keys
    ):
        return Format.BLACKBOARD
    moodles = "groups" in columns or {"idnumber", "emailaddress"} & set(keys)
    if order[:2] == ["first_name", "last_name"] and moodles and "studentid" not in keys:
        return Format.MOODLE
    return Format.TABLE


def _moodle(columns: dict[str, int], early: list[Line]) -> dict[str, int]:
    """Moodle translates its headers, but the names always come first."""
    if not {"first_name", "last_name"} <= columns.keys():
        columns = {field: i for field, i in columns.items() if i > 1 and field not in _NAMES}
        columns |= {"first_name": 0, "last_name": 1}
    addresses = (
        i for line in early for i, cell in enumerate(line.cells[:MAX_COLUMNS]) if "@" in cell
    )
    if "email" not in columns and (index := next(addresses, None)) is not None:
        columns["email"] = index
    return columns


def _mapping(options: ReadOptions) -> dict[str, str]:
    return options.model_dump(include=set(_MAPPED), exclude_none=True)


def _as_mapped(columns: dict[str, int], headers: list[str], options: ReadOptions) -> dict[str, int]:
    mapping = _mapping(options)
    dropped = set(mapping)
    if mapping.get("name"):
        dropped |= set(_NAMES)
    elif mapping.get("first_name") or mapping.get("last_name"):
        dropped.add("name")
    kept = {field: index for field, index in columns.items() if field not in dropped}
    return kept | {field: _index(name, headers) for field, name in mapping.items() if name}


def _index(name: str, headers: list[str]) -> int:
    if name in map(str, range(1, len(headers) + 1)):
        return int(name) - 1
    for same in (str.strip, key):
        for index, header in enumerate(headers):
            if same(header) == same(name) != "":
                return index
    raise ChoiceError(
        f"There is no column {name!r}. The columns found are {listed(headers)}.", columns=headers
    )
