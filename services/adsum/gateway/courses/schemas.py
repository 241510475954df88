from typing import Annotated
from uuid import UUID

from pydantic import Field

from adsum.gateway.kit.fields import Body, Minutes, Name, Reply, TimeZone, unchanged

Grace = Annotated[
    Minutes | None,
    Field(
        description="A student first photographed this long after the start is late. Null: never."
    ),
]


class CourseCreate(Body):
    code: Name
    name: Name
    timezone: TimeZone
    grace_minutes: Grace = None


class CourseUpdate(Body):
    code: Name = unchanged()
    name: Name = unchanged()
    timezone: TimeZone = unchanged()
    grace_minutes: Grace = unchanged()


class CourseReply(Reply):
    id: UUID
    code: str
    name: str
    timezone: str
    grace_minutes: Grace


class SectionBody(Body):
    name: Name


class SectionReply(Reply):
    id: UUID
    course_id: UUID
    name: str
