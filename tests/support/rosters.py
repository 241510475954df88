"""The same three students, as each LMS exports them and each spreadsheet saves them."""

import io
import zipfile

import openpyxl
import xlwt
from odf import table, text
from odf.opendocument import OpenDocumentSpreadsheet

IDS = ["00123", "00456", "10789"]
NAMES = ["Zoë Student", "José Élève Muñoz", "Third O'Pupil"]
EMAILS = ["one@example.edu", "two@example.edu", "three@example.edu"]
CLEAN = list(zip(IDS, NAMES, EMAILS, strict=True))
TABLE = [["student_id", "name", "email"], *map(list, CLEAN)]

CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Name (71),Current Score
,,,,,Manual Posting,
    Points Possible,,,,,10.00,(read only)
"Student, Zoë",4021,00123,one,BIO101 Lecture and Lab 1,9.50,95.00
"Élève Muñoz, José",4022,00456,two,BIO101 Lecture,,
"O'Pupil, Third",4023,10789,three,"BIO101 Lecture, Lab 2, and Seminar",EX,
"Student, Test",4999,,5f3c1e0b9a7d4c2e8f6a1b3d5c7e9f0a2b4c6d8e,BIO101 Lecture,,
""".encode()

MOODLE = """\
"First name","Last name","ID number","Email address",Groups
Zoë,Student,00123,one@example.edu,"Group A, Group B"
José,"Élève Muñoz",00456,two@example.edu,"Group A"
Third,O'Pupil,10789,three@example.edu,
""".encode("utf-8-sig")

BLACKBOARD = """\
"Last Name"\t"First Name"\t"Username"\t"Student ID"\t"Last Access"\t"Availability"\t"Quiz |664617"
"Student"\t"Zoë"\t"one"\t"00123"\t"2027-01-04 09:12:00"\t"Yes"\t"9.00"
"Élève Muñoz"\t"José"\t"two"\t"00456"\t""\t"Yes"\t""
"O'Pupil"\t"Third"\t"three"\t"10789"\t""\t"Yes"\t""
"Teacher_PreviewUser"\t"A"\t"teacher_previewuser"\t""\t""\t"Yes"\t""
"Gone"\t"Student"\t"gone"\t"00999"\t""\t"No"\t""
""".encode("utf-16")

BRIGHTSPACE = """\
OrgDefinedId,Username,Last Name,First Name,Email,Quiz Points Grade <Numeric>,End-of-Line Indicator
#00123,#one,Student,Zoë,one@example.edu,9,#
#00456,#two,Élève Muñoz,José,two@example.edu,,#
#10789,#three,O'Pupil,Third,three@example.edu,,#
""".encode("utf-8-sig")

_ONEROSTER_USERS = {
    "1.1": "sourcedId,status,dateLastModified,enabledUser,orgSourcedIds,role,username,userIds,"
    "givenName,familyName,middleName,identifier,email,sms,phone,agentSourcedIds,grades,password",
    "1.2": "sourcedId,status,dateLastModified,enabledUser,username,userIds,givenName,familyName,"
    "middleName,identifier,email,sms,phone,agentSourcedIds,grades,password,userMasterIdentifier,"
    "preferredGivenName,preferredMiddleName,preferredFamilyName,primaryOrgSourcedId,pronouns",
}


def csv_of(rows, separator=","):
    return "".join(separator.join(row) + "\n" for row in rows)


def zip_of(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return data.getvalue()


def files_of(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def oneroster(version="1.1", mode="bulk", classes=("k1", "k1", "k1"), folder=""):
    header = _ONEROSTER_USERS[version].split(",")
    users = [{"sourcedId": "t", "givenName": "A", "familyName": "Teacher", "identifier": "T1"}]
    for number, (student_id, name, email) in enumerate(CLEAN):
        given, family = name.split(" ", 1)
        details = {"givenName": given, "familyName": family, "identifier": student_id}
        users.append({"sourcedId": f"u{number}", "email": email} | details)
    enrollments = [f"e{n},,,{each},s,u{n},student,false,,\n" for n, each in enumerate(classes)]
    files = {
        "manifest.csv": f"propertyName,value\noneroster.version,{version}\n"
        f"file.enrollments,{mode}\nfile.users,{mode}\n",
        "users.csv": csv_of([header, *([user.get(c, "") for c in header] for user in users)]),
        "classes.csv": "sourcedId,status,dateLastModified,title,grades,courseSourcedId,classCode\n"
        + "".join(f"{k},,,Class {k},,c,CODE-{k}\n" for k in sorted(set(classes))),
        "enrollments.csv": "sourcedId,status,dateLastModified,classSourcedId,schoolSourcedId,"
        "userSourcedId,role,primary,beginDate,endDate\net,,,k1,s,t,teacher,true,,\n"
        + "".join(enrollments),
    }
    return zip_of({folder + name: content for name, content in files.items()})


def xlsx(*sheets, id_format=None):
    """With `id_format`, the first column holds numbers that are shown in it."""
    book, data = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for number, rows in enumerate(sheets, 1):
        sheet = book.create_sheet(f"Sheet {number}")
        for row in rows:
            sheet.append(row)
        for cell in sheet["A"][1:] if id_format else []:
            cell.value, cell.number_format = int(cell.value), id_format
    book.save(data)
    return data.getvalue()


def xls(rows):
    """The ids are numbers, shown with five digits."""
    book, data = xlwt.Workbook(), io.BytesIO()
    sheet, padded = book.add_sheet("Roster"), xlwt.easyxf(num_format_str="00000")
    for down, row in enumerate(rows):
        for across, cell in enumerate(row):
            sheet.write(down, across, *((int(cell), padded) if cell.isdigit() else (cell,)))
    book.save(data)
    return data.getvalue()


def ods(rows, repeats=1):
    """As LibreOffice saves it: the ids are numbers, and the empty rest of the sheet is declared."""
    book, sheet, data = OpenDocumentSpreadsheet(), table.Table(name="Roster"), io.BytesIO()
    for number, row in enumerate(rows):
        line = table.TableRow(numberrowsrepeated=repeats if number else 1)
        for value in row:
            numeric = {"valuetype": "float", "value": int(value)} if value.isdigit() else {}
            cell = table.TableCell(**numeric)
            cell.addElement(text.P(text=value))
            line.addElement(cell)
        line.addElement(table.TableCell(numbercolumnsrepeated=16_381))
        sheet.addElement(line)
    rest = table.TableRow(numberrowsrepeated=1_048_572)
    rest.addElement(table.TableCell(numbercolumnsrepeated=16_384))
    sheet.addElement(rest)
    book.spreadsheet.addElement(sheet)
    book.save(data)
    return data.getvalue()


def samples():
    return {
        "table.csv": csv_of(TABLE).encode(),
        "canvas.csv": CANVAS,
        "moodle.csv": MOODLE,
        "blackboard.xls": BLACKBOARD,
        "brightspace.csv": BRIGHTSPACE,
        "oneroster-1.1.zip": oneroster("1.1"),
        "oneroster-1.2.zip": oneroster("1.2", folder="export/"),
        "table.xlsx": xlsx(TABLE),
        "table-numbers.xlsx": xlsx(TABLE, id_format="00000"),
        "table.xls": xls(TABLE),
        "table.ods": ods(TABLE),
    }
