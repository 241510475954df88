from typing import Literal

from pydantic import Field, SecretStr

from adsum.settings import Settings


class MailSettings(Settings):
    # Without one, mail is written to the data folder.
    smtp_host: str | None = None
    # By default the usual one for `smtp_security`.
    smtp_port: int | None = Field(None, ge=1, le=65535)
    smtp_security: Literal["starttls", "tls", "none"] = "starttls"
    smtp_user: str | None = None
    smtp_password: SecretStr = SecretStr("")
    # By default adsum@ the host of the public URL.
    mail_from: str | None = Field(None, pattern=r"^[^\r\n]+@[^\r\n]+$")
