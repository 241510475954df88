"""The features that act on events. Each registers from its `tasks.py`."""

from collections.abc import Callable, Sequence

from sqlalchemy import ColumnElement, exists, false, or_

from adsum.gateway.feed.tables import Event
from adsum.gateway.kit.database import Table
from adsum.gateway.kit.work import Work

Listener = Callable[[Work, Sequence[Event]], None]

_listeners: dict[type[Table], Listener] = {}


def listens_while(table: type[Table]) -> Callable[[Listener], Listener]:
    """The listener gets each event once, in the transaction that numbers it.

    While no such table has a row, writers queue no job and events wait for a reader or the hour.
    """

    def register(listener: Listener) -> Listener:
        _listeners[table] = listener
        return listener

    return register


def anyone_listens() -> ColumnElement[bool]:
    return or_(false(), *(exists().select_from(table) for table in _listeners))


def tell_listeners(work: Work, events: Sequence[Event]) -> None:
    for listener in _listeners.values():
        listener(work, events)
