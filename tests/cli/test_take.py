import csv
import shutil

import pytest
from PIL import Image

from adsum.cli.demo import write_demo_class
from adsum.errors import AdsumError
from tests.support.faces import class_photo, portrait
from tests.support.processes import run_adsum


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "roster.csv").write_text("student_id,name\n001,=1+1\n002,B\n003,C\n004,D\n")
    (tmp_path / "portraits").mkdir()
    for person in range(3):
        (tmp_path / "portraits" / f"00{person + 1}.jpg").write_bytes(portrait(person))
    (tmp_path / "class.jpg").write_bytes(class_photo(0, 1, 9))
    return tmp_path


def take(folder, portraits="portraits", *more, **settings):
    files = (folder / name for name in ("roster.csv", portraits, "class.jpg", *more))
    return run_adsum("take", *files, "--out", folder / "out", **settings)


def test_take_writes_a_register_and_a_picture_and_leaves_a_real_database_alone(folder):
    (folder / "portraits/4.jpg").write_bytes(portrait(3))
    with (folder / "roster.csv").open("ab") as roster:
        roster.write("005,Zoë Müller\n".encode("cp1252"))
    shutil.make_archive(folder / "portraits", "zip", folder / "portraits")
    (folder / "out").mkdir()
    (folder / "out/register.csv").write_text("Monday's")
    result = take(folder, "portraits.zip", ADSUM_DATA_DIR=folder / "real")
    assert result.returncode == 0, result.stderr
    assert "The roster has '004': check the leading zeros" in result.stderr
    assert "line 6, note: The file is not Unicode" in result.stderr
    with (folder / "out/register.csv").open(encoding="utf-8-sig") as file:
        rows = {row["student_id"]: row for row in csv.DictReader(file)}
    assert {key: (row["status"], row["note"]) for key, row in rows.items()} == {
        "001": ("present", ""),
        "002": ("present", ""),
        "003": ("unconfirmed", ""),
        "004": ("unconfirmed", "no portrait"),
        "005": ("unconfirmed", "no portrait"),
    }
    assert not rows["001"]["name"].startswith("=")
    with Image.open(folder / "out/1-class.annotated.jpg") as picture:
        assert picture.width > 1000
    assert not (folder / "real").exists()
    assert (folder / "out/register.earlier-1.csv").read_text() == "Monday's"


def test_take_warns_of_one_face_under_two_ids_and_of_a_photo_of_nobody(folder):
    shutil.copy(folder / "portraits/003.jpg", folder / "portraits/004.jpg")
    Image.new("RGB", (640, 480), "white").save(folder / "wall.jpg")
    result = take(folder, "portraits", "wall.jpg")
    assert "003 and 004 may show the same person" in result.stderr
    assert "wall.jpg: no face was found" in result.stderr


def test_take_names_the_file_that_it_cannot_read_and_writes_nothing(folder):
    (folder / "class.jpg").write_bytes(class_photo(0)[:2000])
    result = take(folder)
    assert result.returncode == 1
    assert "class.jpg: The image is cut short" in result.stderr
    assert not (folder / "out").exists()


def test_the_demo_overwrites_only_its_own_files(folder):
    roster = (folder / "roster.csv").read_bytes()
    with pytest.raises(AdsumError, match=r"would overwrite roster\.csv"):
        write_demo_class(folder)
    assert (folder / "roster.csv").read_bytes() == roster
    assert write_demo_class(folder / "demo") == write_demo_class(folder / "demo")


def test_the_demo_finds_most_of_its_class_and_nobody_who_stayed_away(tmp_path):
    result = run_adsum("demo", "--out", tmp_path)
    with (tmp_path / "register.csv").open(encoding="utf-8-sig") as file:
        present = [row["status"] == "present" for row in csv.DictReader(file)]
    assert sum(present) > 0.7 * len(present)
    assert "0 of the 4 who were away" in result.stdout
