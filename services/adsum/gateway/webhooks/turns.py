"""Gives a row one job at a time, so that its calls go out in order and hold one worker at most."""

from datetime import datetime, timedelta
from uuid import UUID

from sqlalchemy import BigInteger, ColumnElement
from sqlalchemy.orm import Mapped, mapped_column

from adsum.gateway.kit.database import Id, Table, lock_all, now
from adsum.gateway.kit.jobs import Task
from adsum.gateway.kit.work import Work

# A job with more to do than this queues again, so that other jobs get their turn.
TURN_SECONDS = 20
_OVERDUE = timedelta(minutes=10)


class TakesTurns(Table):
    __abstract__ = True

    id: Mapped[Id]
    # When its job is due. It stays set while the job runs, and the job looks for more at its end.
    wake_at: Mapped[datetime | None]
    # Only the job that carries this number may act.
    turn: Mapped[int] = mapped_column(BigInteger, default=0)

    @classmethod
    def at_turn(cls, key: str, turn: int) -> ColumnElement[bool]:
        return (cls.id == UUID(key)) & (cls.turn == turn)

    def wake(self, work: Work, job: Task[[str, int]], at: datetime) -> None:
        """Has the job look at this row by then. The row must be locked."""
        if self.wake_at is None or at < self.wake_at:
            self.wake_at, self.turn = at, self.turn + 1
            delay = max((at - now()).total_seconds(), 0)
            work.runtime.jobs.enqueue(work, job, str(self.id), self.turn, delay=delay)


def replace_lost_jobs(work: Work, table: type[TakesTurns], job: Task[[str, int]]) -> None:
    """A restored backup has the rows and not their jobs."""
    for row in lock_all(work.db, table, table.wake_at < now() - _OVERDUE):
        row.wake_at = None
        row.wake(work, job, now())
