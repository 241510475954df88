"""A unit of work: one caller, one transaction, committed once at its end."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Protocol
from uuid import UUID

import sqlalchemy as sa
from sqlalchemy import orm

from adsum.gateway.kit.access import SYSTEM, Caller, Permission
from adsum.gateway.kit.cipher import Cipher
from adsum.gateway.kit.database import Table, empty_journal, lock
from adsum.gateway.kit.memory import PixelBudget
from adsum.gateway.kit.networks import Networks
from adsum.gateway.kit.problems import NotFoundError
from adsum.gateway.kit.store import PhotoStore
from adsum.gateway.settings import GatewaySettings

if TYPE_CHECKING:
    from adsum.gateway.kit.jobs import Jobs


class InCourse(Protocol):
    @property
    def course_id(self) -> UUID | None: ...


@dataclass
class Runtime:
    """What a running gateway holds. None of it is state that a replica would miss."""

    settings: GatewaySettings
    engine: sa.Engine
    cipher: Cipher
    store: PhotoStore
    networks: Networks
    jobs: Jobs
    admin_key_digest: str
    pixels: PixelBudget = field(default_factory=PixelBudget)
    # For the parts of one request that run side by side.
    threads: ThreadPoolExecutor = field(default_factory=ThreadPoolExecutor)

    def empty_journal(self) -> None:
        empty_journal(self.engine)

    @contextmanager
    def work(self, caller: Caller = SYSTEM) -> Iterator[Work]:
        with orm.Session(self.engine, expire_on_commit=False) as db:
            work = Work(self, db, caller)
            try:
                yield work
                db.flush()
            except BaseException:
                db.rollback()
                for undo in work.after_rollback:
                    undo()
                raise
            # A commit that raises may still have happened, so nothing is undone for it.
            db.commit()
        for finish in work.after_commit:
            finish()


@dataclass
class Work:
    runtime: Runtime
    db: orm.Session
    caller: Caller
    after_commit: list[Callable[[], object]] = field(default_factory=list)
    after_rollback: list[Callable[[], object]] = field(default_factory=list)

    def reach[Owned: InCourse](
        self, table: type[Owned], key: UUID, permission: Permission
    ) -> Owned:
        """A row that the caller may use. Another course's row looks as if it were not there."""
        row = self.db.get(table, key)
        if row is None or not any(self.caller.may(any_, row.course_id) for any_ in Permission):
            raise _missing(table)
        self.caller.require(permission, row.course_id)
        return row

    def add[Row: Table](self, row: Row) -> Row:
        """Insert a row now, so that it has its id."""
        self.db.add(row)
        self.db.flush()
        return row

    def leave_no_trace(self) -> None:
        """Once this commits, what it erased leaves the database's files too."""
        if self.runtime.empty_journal not in self.after_commit:
            self.after_commit.append(self.runtime.empty_journal)

    def lock(self, row: Table) -> None:
        if not lock(self.db, row):
            raise _missing(type(row))


def _missing(table: type) -> NotFoundError:
    return NotFoundError(f"There is no such {table.__name__.removeprefix('Class').lower()}.")
