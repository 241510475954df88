import os
import shutil
import uuid
import zipfile

import pytest
import sqlalchemy as sa

from adsum.errors import AdsumError
from adsum.gateway.migrations.schema import metadata
from adsum.gateway.operations.backup import back_up
from adsum.gateway.operations.existing import existing
from adsum.gateway.operations.restore import restore
from adsum.gateway.students.tables import Student
from adsum.gateway.system.keys import held_keys
from tests.support import accounts
from tests.support.api import Course
from tests.support.faces import class_photo
from tests.support.processes import run_adsum, started

# What each installation keeps to itself, and what a restore adds to or ends.
NOT_COPIED = {"installation", "replicas", "audit_events", "sign_ins", "sign_in_codes"}


def rows(runtime):
    """Sealed values differ from key to key, so only their length is compared."""
    with runtime.engine.connect() as db:
        return {
            table.name: sorted(
                repr([len(each) if isinstance(each, bytes) else each for each in row])
                for row in db.execute(sa.select(table))
            )
            for table in metadata().sorted_tables
            if table.name not in NOT_COPIED
        }


def matches(course, *persons):
    faces = course.session("2027-03-01T09:00").photograph(*persons)["faces"]
    return [(face["student_id"], face["decision"], face["score"]) for face in faces]


def portraits(course, person):
    return course.api.items(f"/students/{course.ids[person]}/photos")


def consent(course, person, granted):
    course.api.call("PUT", f"/students/{course.ids[person]}/consent", {"granted": granted})


def test_a_move_to_postgres_and_s3_and_back_changes_nothing(install, postgres, seaweed, tmp_path):
    source = install()
    with source.served() as api:
        course = Course(api)
        accounts.teacher(course)
        session = course.session()
        photo = session.photograph(0, 1, 5)
        session.name(photo["faces"][2], 2)
        session.mark(3, "late")
        session.do("close")
        paths = [f"{course.path}/attendance.csv", f"/photos/{photo['id']}/image"]
        exports = [api.get(path).raise_for_status().content for path in paths]
        tables = rows(api.runtime)
        assert back_up(api.runtime, tmp_path / "0.zip") == (1, 0)
        expected = matches(course, 3, 1, 6)
    assert course.ids[0].encode() not in (tmp_path / "0.zip").read_bytes()

    targets = [install(database_url=postgres.new_database(), **seaweed.settings), install()]
    for step, target in enumerate(targets):
        restore(target.settings, tmp_path / f"{step}.zip", held_keys(source.settings), False)
        with target.served() as course.api:
            assert rows(course.api.runtime) == tables
            back_up(course.api.runtime, tmp_path / f"{step + 1}.zip")
            assert [course.api.get(path).content for path in paths] == exports
            assert matches(course, 3, 1, 6) == expected
            Course(course.api, 1).session().photograph(0)
        source = target


def test_a_restore_over_a_live_installation_keeps_what_was_taken_back(install, database, tmp_path):
    live = install(database_url=database())
    with live.served() as api:
        course = Course(api, 5)
        teacher, key = accounts.teacher(course), accounts.key(api, ["read"], [course])
        back_up(api.runtime, tmp_path / "backup")
        consent(course, 0, False)
        api.call("DELETE", f"/students/{course.ids[1]}")
        consent(course, 2, False)
        consent(course, 2, True)
        consent(course, 3, False)
        api.call("PATCH", f"/students/{course.ids[3]}", {"student_id": "renamed"})
        api.call("DELETE", f"/keys/{api.items('/keys')[0]['id']}")
        api.call("PATCH", f"/accounts/{teacher.me['id']}", {"disabled": True})
        later = course.session()

        with pytest.raises(AdsumError, match="--replace"):
            restore(live.settings, tmp_path / "backup", [], False)
        done = restore(live.settings, tmp_path / "backup", [], True)

        assert (done.withdrawn, done.deleted) == (3, 1)
        api.refusal(404, "GET", later.path)
        assert [len(portraits(course, person)) for person in range(5)] == [0, 0, 0, 0, 1]
        assert [each[0] for each in matches(course, 0, 1, 2, 3, 4)][:4] == [None] * 4
        key.refusal(401, "GET", course.path)
        assert [each["disabled"] for each in api.items("/accounts")] == [True]
        with pytest.raises(sa.exc.DBAPIError, match="append-only"), api.runtime.work() as work:
            work.db.execute(sa.text("DELETE FROM record_changes"))


def test_a_withdrawal_outlives_a_restore_from_before_the_consent(install, tmp_path):
    live = install()
    with live.served() as api:
        course = Course(api, 1, enrol=False)
        back_up(api.runtime, tmp_path / "before")
        course.enrol(0)
        back_up(api.runtime, tmp_path / "during")
        consent(course, 0, False)
        for name in ("before", "during"):
            restore(live.settings, tmp_path / name, [], True)
        assert portraits(course, 0) == []


def test_a_students_own_refusal_and_a_new_notice_outlive_a_restore(install, tmp_path):
    live = install()
    with live.served() as api:
        course = Course(api, 2)
        back_up(api.runtime, tmp_path / "backup")
        accounts.student(course, 0).call("PUT", "/me/consent", {"granted": False})
        api.call("POST", "/notices", {"text": "A new purpose.", "needs_new_consent": True})
        restore(live.settings, tmp_path / "backup", [], True)
        path = f"/students/{course.ids[0]}/consent"
        assert "themselves" in api.refusal(409, "PUT", path, {"granted": True})
        assert api.call("GET", f"/students/{course.ids[1]}/consent")["state"] == "outdated"


def test_a_deleted_students_number_is_not_given_again(install, database, tmp_path):
    source, target = install(database_url=database()), install(database_url=database())
    with source.served() as api:
        api.call("DELETE", f"/students/{Course(api, 2, enrol=False).ids[1]}")
        back_up(api.runtime, tmp_path / "backup")
    restore(target.settings, tmp_path / "backup", held_keys(source.settings), False)
    with target.served() as api, api.runtime.work() as work:
        Course(api, 1, enrol=False)
        assert work.db.scalar(sa.select(sa.func.max(Student.id))) > 2


def test_a_backup_is_of_one_instant_while_photos_come_and_go(install, database, tmp_path):
    live, target = install(database_url=database()), install()
    with live.served() as api:
        session = Course(api, 2).session()
        doomed, added = [session.photograph(0)], []

        def delete_between_rows_and_files(file_id, read=api.runtime.store.read):
            if doomed:
                api.call("DELETE", f"/photos/{doomed.pop()['id']}")
            return read(file_id)

        @sa.event.listens_for(api.runtime.engine, "before_cursor_execute")
        def add_between_tables(connection, cursor, statement, *_):
            if not doomed and not added and statement.rstrip().endswith("FROM faces"):
                added.append(1)
                session.upload(class_photo(1))

        api.runtime.store.read = delete_between_rows_and_files
        assert back_up(api.runtime, tmp_path / "backup") == (0, 0)
        assert added
    restore(target.settings, tmp_path / "backup", held_keys(live.settings), False)
    with target.served() as api:
        tables = rows(api.runtime)
        assert tables["photos"] == tables["faces"] == []


def test_a_bad_backup_or_key_changes_nothing(install, tmp_path):
    live, backup = install(), tmp_path / "backup"
    with live.served() as api:
        course = Course(api, 1)
        photo = uuid.UUID(course.session().photograph(0)["id"])
        back_up(api.runtime, backup)
        with pytest.raises(AdsumError, match="already exists"):
            back_up(api.runtime, backup)
        api.runtime.store.delete(photo)
        assert back_up(api.runtime, tmp_path / "holed").missing == 1
        course.session("2027-02-01T09:00")
        before, data = rows(api.runtime), backup.read_bytes()
        with zipfile.ZipFile(backup) as file:
            places = [each.header_offset + 200 for each in file.infolist()[:2]]
        flipped = [data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :] for at in places]
        for damaged in (b"", data[:-100], *flipped):
            (tmp_path / "damaged").write_bytes(damaged)
            with pytest.raises(AdsumError, match="damaged"):
                restore(live.settings, tmp_path / "damaged", [], True)
        assert rows(api.runtime) == before
    elsewhere = install()
    with pytest.raises(AdsumError, match="another encryption key"):
        restore(elsewhere.settings, backup, [], False)
    with pytest.raises(AdsumError, match="no installation"), existing(elsewhere.settings):
        pass
    assert not elsewhere.folder.exists()


def test_the_commands_bring_back_a_lost_data_folder(install, tmp_path):
    lost, backup = install(), tmp_path / "backup.zip"
    with lost.served() as api:
        course = Course(api, 1)
    saved = run_adsum("backup", backup, "--data-dir", lost.folder)
    assert "encryption.key" in saved.stdout, saved.stderr
    key = shutil.copy(lost.folder / "encryption.key", tmp_path)
    shutil.rmtree(lost.folder)
    done = run_adsum("restore", backup, "--data-dir", lost.folder, "--key-file", key)
    assert done.returncode == 0, done.stderr
    with lost.served() as course.api:
        assert matches(course, 0)[0][:2] == (course.ids[0], "matched")


def test_a_damaged_stored_file_is_counted_and_spoils_no_backup(install, tmp_path):
    source = install()
    with source.served() as api:
        session = Course(api, 0).session()
        photo = uuid.UUID(session.photograph(0)["id"])
        session.photograph(1)
        api.runtime.store.write(photo, api.runtime.store.read(photo)[:-1])
        assert back_up(api.runtime, tmp_path / "backup") == (1, 1)
    done = restore(install().settings, tmp_path / "backup", held_keys(source.settings), False)
    assert (done.files, done.missing) == (1, 1)


def test_a_backup_that_is_stopped_fails_and_leaves_nothing(install, tmp_path):
    own, backups = install(), tmp_path / "backups"
    backups.mkdir()
    with own.served() as api:
        photo = uuid.UUID(Course(api, 0).session().photograph(0)["id"])
        path = api.runtime.store.folder / photo.hex
    # A pipe in the photo's place holds the backup half-way.
    path.unlink()
    os.mkfifo(path)
    with started("backup", backups / "backup", **own.environment) as run, path.open("wb"):
        run.terminate()
        assert run.wait(60) == 143
    assert [*backups.iterdir(), *own.folder.glob("scratch-*")] == []
