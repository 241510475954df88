"""What a platform sends: the claims of a launch, and the members of a course."""

import re
from enum import Enum, auto
from typing import Annotated

from pydantic import AliasPath, BaseModel, BeforeValidator, ConfigDict, Field

from adsum.gateway.roster.rows import AliasValue

SPEC = "https://purl.imsglobal.org/spec"
_CORE = f"{SPEC}/lti/claim"
_MEMBERS = f"{SPEC}/lti-nrps/claim/namesroleservice"
_GRADES = f"{SPEC}/lti-ags/claim/endpoint"

# A role in the course. Roles in the institution or the system give nothing here.
_COURSE_ROLE = re.compile(
    r"(?:https?://purl\.imsglobal\.org/vocab/lis/v2/membership[#/])?(\w+)(?:#(\w+))?"
)

Text = Annotated[
    str, BeforeValidator(lambda value: " ".join(str(value or "").replace("\0", " ").split()))
]


class Role(Enum):
    TEACHER = auto()
    ASSISTANT = auto()
    STUDENT = auto()
    # The stand-in that an LMS makes for its "student view".
    PREVIEW = auto()
    NONE = auto()


class Message(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)


class Member(Message):
    user_id: AliasValue
    roles: list[str]
    status: Text = "Active"
    name: Text = ""
    given_name: Text = ""
    family_name: Text = ""
    email: Text = ""
    lis_person_sourcedid: Text = ""

    @property
    def full_name(self) -> str:
        return (self.name or f"{self.given_name} {self.family_name}".strip())[:200]

    @property
    def role(self) -> Role:
        if self.status.lower() not in ("active", ""):
            return Role.NONE
        if any(role.endswith("#TestUser") for role in self.roles):
            return Role.PREVIEW
        found = [match.groups() for match in map(_COURSE_ROLE.fullmatch, self.roles) if match]
        # An assistant is sent as an Instructor too.
        if any(part and part.startswith("TeachingAssistant") for each in found for part in each):
            return Role.ASSISTANT
        principal = {name.lower() for name, _ in found}
        if "instructor" in principal:
            return Role.TEACHER
        return Role.STUDENT if "learner" in principal else Role.NONE


class Membership(Message):
    members: list[Member]


class LineItem(Message):
    id: str
    tag: str | None = None


class Launch(Member):
    user_id: AliasValue = Field(validation_alias="sub")
    roles: list[str] = Field(validation_alias=f"{_CORE}/roles")
    lis_person_sourcedid: Text = Field(
        "", validation_alias=AliasPath(f"{_CORE}/lis", "person_sourcedid")
    )
    version: Text = Field(validation_alias=f"{_CORE}/version")
    message_type: Text = Field(validation_alias=f"{_CORE}/message_type")
    deployment_id: Text = Field(validation_alias=f"{_CORE}/deployment_id")
    context_id: Text = Field("", validation_alias=AliasPath(f"{_CORE}/context", "id"))
    label: Text = Field("", validation_alias=AliasPath(f"{_CORE}/context", "label"))
    title: Text = Field("", validation_alias=AliasPath(f"{_CORE}/context", "title"))
    members_url: Text = Field("", validation_alias=AliasPath(_MEMBERS, "context_memberships_url"))
    grade_scopes: list[str] = Field([], validation_alias=AliasPath(_GRADES, "scope"))
    line_items_url: Text = Field("", validation_alias=AliasPath(_GRADES, "lineitems"))
    line_item_url: Text = Field("", validation_alias=AliasPath(_GRADES, "lineitem"))
