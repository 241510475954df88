"""Hands one message to the mail server, or to the data folder."""

import smtplib
import ssl
from base64 import b64encode
from collections.abc import Iterator
from contextlib import contextmanager
from email.errors import MessageError
from email.headerregistry import Address
from email.message import EmailMessage
from email.policy import SMTPUTF8
from email.utils import format_datetime, parseaddr
from pathlib import Path
from urllib.parse import urlsplit

from adsum.errors import AdsumError
from adsum.gateway.kit.problems import UnavailableError
from adsum.gateway.mail.tables import Letter
from adsum.gateway.settings import GatewaySettings

_PORTS = {"starttls": 587, "tls": 465, "none": 25}
_TIMEOUT = 20


class UndeliverableError(AdsumError):
    """Trying again would not help."""


class MailDelayedError(UnavailableError):
    """Its text holds no address, so it may be logged."""


def mail_folder(settings: GatewaySettings) -> Path:
    return settings.data_dir / "mail"


def deliver(settings: GatewaySettings, letter: Letter, to: str, subject: str, text: str) -> None:
    message = _compose(settings, letter, to, subject, text)
    try:
        if settings.smtp_host:
            _send(settings, message)
        else:
            mail_folder(settings).mkdir(mode=0o700, exist_ok=True)
            path = mail_folder(settings) / f"{letter.created_at:%Y%m%d-%H%M%S-%f}-{letter.id}.eml"
            path.with_suffix(".part").write_bytes(message.as_bytes(policy=SMTPUTF8))
            path.with_suffix(".part").replace(path)
    except smtplib.SMTPRecipientsRefused as error:
        ((code, _),) = error.recipients.values()
        refusal = UndeliverableError if code >= 500 else MailDelayedError
        raise refusal(f"the mail server refused the recipient ({code})") from None
    except smtplib.SMTPAuthenticationError:
        raise MailDelayedError("the mail server refused ADSUM_SMTP_USER or its password") from None
    except smtplib.SMTPResponseException as error:
        raise MailDelayedError(f"the mail server answered {error.smtp_code}") from None
    except OSError as error:
        raise MailDelayedError(f"{settings.smtp_host or 'the data folder'}: {error}") from None


def _compose(
    settings: GatewaySettings, letter: Letter, to: str, subject: str, text: str
) -> EmailMessage:
    sender = settings.mail_from or f"Adsum <adsum@{urlsplit(settings.public_url).hostname}>"
    user, _, domain = to.rpartition("@")
    message = EmailMessage()
    try:
        message["To"] = str(Address(username=user, domain=domain))
        # A link must reach the address that it signs in, and no other that the text could spell.
        if [(each.username, each.domain) for each in message["To"].addresses] != [(user, domain)]:
            raise ValueError(to)
    except ValueError, IndexError, AttributeError, MessageError:
        raise UndeliverableError("the address is malformed") from None
    message["From"] = sender
    message["Subject"] = " ".join(subject.split())
    message["Date"] = format_datetime(letter.created_at)
    # The same on every try, so that a mailbox can drop a repeat.
    message["Message-ID"] = f"<{letter.id}@{parseaddr(sender)[1].rpartition('@')[2]}>"
    message["Auto-Submitted"] = "auto-generated"
    # Quoted-printable would break a link across lines for whoever reads the file.
    message.set_content(text, cte="quoted-printable" if settings.smtp_host else "8bit")
    return message


def try_server(settings: GatewaySettings) -> None:
    """Connects and logs in, and sends nothing."""
    with _connected(settings):
        pass


def _send(settings: GatewaySettings, message: EmailMessage) -> None:
    with _connected(settings) as server:
        try:
            server.send_message(message)
        except smtplib.SMTPNotSupportedError:
            raise UndeliverableError("the mail server takes only ASCII addresses") from None


@contextmanager
def _connected(settings: GatewaySettings) -> Iterator[smtplib.SMTP]:
    host, port = settings.smtp_host or "", settings.smtp_port or _PORTS[settings.smtp_security]
    if settings.smtp_security == "tls":
        context = ssl.create_default_context()
        server: smtplib.SMTP = smtplib.SMTP_SSL(host, port, timeout=_TIMEOUT, context=context)
    else:
        server = smtplib.SMTP(host, port, timeout=_TIMEOUT)
    with server:
        if settings.smtp_security == "starttls":
            server.starttls(context=ssl.create_default_context())
        if settings.smtp_user:
            _log_in(server, settings.smtp_user, settings.smtp_password.get_secret_value())
        yield server


def _log_in(server: smtplib.SMTP, user: str, password: str) -> None:
    if (user + password).isascii():
        server.login(user, password)
        return
    # smtplib sends only ASCII, though PLAIN is defined on UTF-8 (RFC 4616).
    server.ehlo_or_helo_if_needed()
    secret = b64encode(f"\0{user}\0{password}".encode()).decode()
    code, reply = server.docmd("AUTH", f"PLAIN {secret}")
    if code != 235:
        raise smtplib.SMTPAuthenticationError(code, reply)
