import re
from typing import Literal

from pydantic import Field, SecretStr, field_validator

from adsum.settings import Settings

_ADDRESS = r'[^\s<>@,;"]+@[^\s<>@,;"]+'
_NAME = r'"[^"\r\n]*" *|[^<>@,;:"\r\n]*'


class MailSettings(Settings):
    # Without one, mail is written to the data folder.
    smtp_host: str | None = None
    # By default the usual one for `smtp_security`.
    smtp_port: int | None = Field(None, ge=1, le=65535)
    smtp_security: Literal["starttls", "tls", "none"] = "starttls"
    smtp_user: str | None = None
    smtp_password: SecretStr = SecretStr("")
    # By default adsum@ the host of the public URL.
    mail_from: str | None = None

    @field_validator("mail_from")
    @classmethod
    def _is_one_sender(cls, sender: str | None) -> str | None:
        # A bare comma would make two senders, and the first is no address.
        if sender and not re.fullmatch(rf"{_ADDRESS}|({_NAME})<{_ADDRESS}>", sender):
            raise ValueError('write it as roll@example.edu, or "Any, name" <roll@example.edu>')
        return sender
