from datetime import date, datetime
from uuid import UUID
from zoneinfo import ZoneInfo

from sqlalchemy import UniqueConstraint
from sqlalchemy.orm import Mapped

from adsum.gateway.kit.database import Created, Id, Table, belongs_to


class Course(Table):
    __tablename__ = "courses"

    id: Mapped[Id]
    code: Mapped[str]
    name: Mapped[str]
    timezone: Mapped[str]
    grace_minutes: Mapped[int | None]
    created_at: Mapped[Created]

    @property
    def course_id(self) -> UUID:
        return self.id

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)

    def day_of(self, moment: datetime) -> date:
        return moment.astimezone(self.zone).date()


class Section(Table):
    __tablename__ = "sections"
    __table_args__ = (UniqueConstraint("course_id", "name"),)

    id: Mapped[Id]
    course_id: Mapped[UUID] = belongs_to("courses", index=False)
    name: Mapped[str]
