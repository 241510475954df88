from datetime import datetime
from typing import Annotated, Literal, Self
from uuid import UUID

from pydantic import AfterValidator, AwareDatetime, Field, model_validator

from adsum.gateway.accounts.addresses import folded
from adsum.gateway.accounts.tables import CourseRole, Role
from adsum.gateway.kit.access import Permission
from adsum.gateway.kit.database import now
from adsum.gateway.kit.fields import Body, Email, Name, Reply, in_range, unchanged

Address = Annotated[Email, AfterValidator(folded)]
Secret = Annotated[str, Field(min_length=1, max_length=512)]
NewPassword = Annotated[str, Field(min_length=12, max_length=512)]
Route = Annotated[
    str,
    Field(
        max_length=500,
        pattern=r"^/([A-Za-z0-9][A-Za-z0-9_.~%/?=&-]*)?$",
        description="The route of the web app to open afterwards.",
    ),
]
AccountRole = Annotated[
    Role,
    Field(description="A teacher may make courses. A member has only what courses give them."),
]


class SignInMethods(Reply):
    oidc: str | None = Field(description="What to call the OpenID provider; null without one.")
    mail: bool = Field(description="Whether email is really sent.")


class SignInBody(Body):
    cookie: bool = Field(False, description="Put the refresh token in an HttpOnly cookie.")


class PasswordSignIn(SignInBody):
    email: Address
    password: Secret


class CodeSignIn(SignInBody):
    code: Secret
    code_verifier: Secret | None = Field(None, description="If a `code_challenge` was given.")


class LinkRequest(Body):
    email: Address
    next: Route | None = None


class RefreshBody(Body):
    refresh_token: Secret | None = Field(None, description="Null: the one in the cookie.")


class Tokens(Reply):
    access_token: str
    token_type: Literal["Bearer"] = "Bearer"
    expires_in: int = Field(description="The access token's life, in seconds.")
    refresh_token: str | None = Field(description="Good once. Null when it is in the cookie.")


class AccountCreate(Body):
    email: Address
    name: Name
    role: AccountRole = Role.TEACHER
    password: NewPassword | None = Field(None, description="Null: they are emailed a link.")


class AccountUpdate(Body):
    email: Address = unchanged()
    name: Name = unchanged()
    role: AccountRole = unchanged()
    disabled: bool = unchanged()


class Person(Reply):
    id: UUID
    name: str
    email: str | None
    role: AccountRole
    has_password: bool


class AccountReply(Person):
    disabled: bool
    signed_in_at: datetime | None


class SignInLink(Reply):
    url: str = Field(description="Signs in as this account, once.")


class MyCourse(Reply):
    id: UUID
    code: str
    name: str
    role: Literal["teacher", "assistant", "student"]


class Me(Person):
    student_id: str | None
    may_create_courses: bool
    courses: list[MyCourse] = Field(description="One who has two roles in a course has it twice.")
    notices: list[str] = Field(description="What this person should be told.")


class PasswordChange(Body):
    password: NewPassword
    current_password: Secret | None = Field(
        None, description="Not needed within 15 minutes of signing in."
    )


class StaffRole(Body):
    role: CourseRole


class StaffCreate(StaffRole):
    email: Address
    name: Name | None = Field(None, description="Used if they have no account yet.")


class StaffReply(Reply):
    account_id: UUID
    name: str
    email: str | None
    role: CourseRole


class KeyCreate(Body):
    name: Name
    permissions: set[Permission] = Field(min_length=1, description="`admin` includes the others.")
    course_ids: set[UUID] | None = Field(
        None, min_length=1, max_length=1000, description="Null: all of its owner's courses."
    )
    expires_at: Annotated[AwareDatetime, AfterValidator(in_range)] | None = None

    @model_validator(mode="after")
    def _usable(self) -> Self:
        if self.course_ids and Permission.ADMIN in self.permissions:
            raise ValueError("the permission `admin` cannot be limited to courses")
        if self.expires_at and self.expires_at <= now():
            raise ValueError("expires_at is in the past")
        return self


class KeyReply(Reply):
    id: UUID
    name: str
    hint: str = Field(description="The key's last characters.")
    account_id: UUID | None = Field(description="Its owner; null if the admin key made it.")
    permissions: list[Permission]
    course_ids: list[UUID] | None
    created_at: datetime
    expires_at: datetime | None
    used_at: datetime | None = Field(description="Right to within an hour.")


class NewKey(KeyReply):
    key: str = Field(description="Shown only this once.")
