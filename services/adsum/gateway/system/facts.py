"""What the first gateway decides, and every later one reads."""

from sqlalchemy import orm

from adsum.gateway.kit.database import insert_new
from adsum.gateway.system.tables import Fact

ADMIN_KEY = "admin_key_digest"
# One fact for each key that something may still be sealed under.
KEY_IN_USE = "encryption_key/"
# Names this database's part of the store, so that it never sweeps away another's files.
STORE_ID = "store_id"
# Goes with the data through a restore, so that a backup of the same records is known as one.
ORIGIN = "origin"


def first_written(db: orm.Session, name: str, value: str) -> str:
    insert_new(db, Fact, [{"name": name, "value": value}])
    return db.get_one(Fact, name).value
