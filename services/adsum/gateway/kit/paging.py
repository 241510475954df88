"""Cursor paging. A page starts after the last key of the one before, so none is skipped."""

from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Annotated, Any

import sqlalchemy as sa
from fastapi import Depends, Query
from pydantic import BaseModel, Field, TypeAdapter
from pydantic_core import to_json
from sqlalchemy import orm

from adsum.gateway.kit.problems import InvalidError

Key = orm.InstrumentedAttribute[Any]
Limit = Annotated[int, Query(ge=1, le=1000)]


class Page[Item](BaseModel):
    items: list[Item]
    next: str | None = Field(description="Pass as `cursor` for the next page; null on the last.")


@dataclass(frozen=True)
class Paging:
    cursor: str | None = None
    limit: int = 100

    def page[Item](
        self,
        db: orm.Session,
        rows: sa.Select[Any],
        keys: Sequence[Key],
        reply: Callable[[Any], Item],
        *,
        descending: bool = False,
    ) -> Page[Item]:
        """`keys` are attributes of the rows, and together are unique."""
        if self.cursor:
            row, seen = sa.tuple_(*keys), _decode(self.cursor, keys)
            rows = rows.where(row < seen if descending else row > seen)
        order = [key.desc() if descending else key.asc() for key in keys]
        found = db.scalars(rows.order_by(*order).limit(self.limit + 1)).all()
        cursor = None
        if len(found) > self.limit:
            last = [getattr(found[-2], key.key) for key in keys]
            cursor = urlsafe_b64encode(to_json(last)).decode().rstrip("=")
        return Page(items=[reply(row) for row in found[: self.limit]], next=cursor)


def _decode(cursor: str, keys: Sequence[Key]) -> tuple[Any, ...]:
    types = tuple(getattr(key.type, "impl_instance", key.type).python_type for key in keys)
    try:
        text = urlsafe_b64decode(cursor + "==")
        values: tuple[Any, ...] = TypeAdapter(tuple[types]).validate_json(text)  # type: ignore[valid-type]
        if b"\\u0000" in text or any(isinstance(v, int) and abs(v) >= 2**63 for v in values):
            raise ValueError("no database could have given this")
    except ValueError as error:
        raise InvalidError("cursor: this is not a `next` that this list gave") from error
    return values


async def _paging(
    cursor: Annotated[str | None, Query(description="The page before's `next`.")] = None,
    limit: Limit = 100,
) -> Paging:
    return Paging(cursor, limit)


PagingDep = Annotated[Paging, Depends(_paging)]
