from pydantic import Field

from adsum.gateway.kit.fields import Body, Email, Name, Reply, StudentId, unchanged


class StudentCreate(Body):
    student_id: StudentId
    name: Name
    email: Email | None = None


class StudentUpdate(Body):
    student_id: StudentId = unchanged()
    name: Name = unchanged()
    email: Email | None = unchanged()


class StudentReply(Reply):
    student_id: str
    name: str
    email: str | None
    consents: bool = Field(description="Whether their face may be enrolled and matched.")


class MergeBody(Body):
    duplicate_id: StudentId


class AliasReply(Reply):
    id: int
    system: str = Field(examples=["canvas", "blackboard", "merged"])
    value: str


class ConsentBody(Body):
    granted: bool


class ConsentReply(Reply):
    student_id: str
    granted: bool
