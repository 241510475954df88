"""Email, against `aiosmtpd`."""

import email
import email.policy
import os
import smtplib
import ssl
from contextlib import ExitStack

import pytest
import trustme
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult
from pydantic import SecretStr
from sqlalchemy import select

from adsum.gateway.mail.delivery import mail_folder, try_server
from adsum.gateway.mail.outbox import send_mail
from adsum.gateway.mail.settings import MailSettings
from adsum.gateway.mail.tables import Letter
from adsum.gateway.mail.tasks import sweep_mail
from tests.support import accounts
from tests.support.processes import free_port, wait_until

pytestmark = pytest.mark.one_database


class Inbox:
    def __init__(self):
        self.envelopes, self.refusals = [], {}

    async def handle_RCPT(self, server, session, envelope, address, options):  # noqa: N802
        envelope.rcpt_tos.append(address)
        return self.refusals.get(address, "250 OK")

    async def handle_DATA(self, server, session, envelope):  # noqa: N802
        self.envelopes.append(envelope)
        return "250 OK"

    def mail_to(self, address):
        (envelope,) = wait_until(lambda: [e for e in self.envelopes if e.rcpt_tos == [address]])
        return email.message_from_bytes(envelope.content, policy=email.policy.default)


@pytest.fixture
def smtp(configure, monkeypatch, tmp_path):
    def log_in(server, session, envelope, mechanism, given):
        known = [(b"adsum", password.encode()) for password in ("a password", "pä£s $'#")]
        return AuthResult(success=tuple(given) in known, handled=False)

    def start(security="none", trusted=True):
        options, inbox, port = {}, Inbox(), free_port()
        if security != "none":
            authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
            authority.issue_cert("127.0.0.1").configure_cert(context)
            (authority if trusted else trustme.CA()).cert_pem.write_to_path(tmp_path / "ca.pem")
            monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
            options = {"ssl_context": context}
        if security == "starttls":
            options = {"tls_context": context, "authenticator": log_in, "auth_required": True}
            configure(smtp_user="adsum", smtp_password=SecretStr("a password"))
        server = Controller(inbox, "127.0.0.1", port, ready_timeout=60, **options)
        server.start()
        stack.callback(server.stop)
        configure(smtp_host="127.0.0.1", smtp_port=port, smtp_security=security)
        return inbox

    with ExitStack() as stack:
        yield start


def send(gateway, to, subject="A subject", text="A text"):
    with gateway.runtime.work() as work:
        send_mail(work, to, subject, text)


def told(admin, words):
    return wait_until(lambda: any(words in each for each in admin.call("GET", "/me")["notices"]))


@pytest.mark.parametrize("security", ["none", "starttls", "tls"])
def test_a_link_arrives_by_smtp_and_signs_in(course, gateway, smtp, stranger, security):
    inbox, address = smtp(security), f"{course.ids[0]}@example.edu"
    try_server(gateway.runtime.settings)
    stranger.call("POST", "/auth/link", {"email": address})
    student = accounts.follow(gateway.url, inbox.mail_to(address).get_content())
    assert student.me["student_id"] == course.ids[0]


def test_nothing_is_sent_to_a_server_with_a_bad_certificate(gateway, smtp):
    smtp("starttls", trusted=False)
    with pytest.raises(ssl.SSLCertVerificationError):
        try_server(gateway.runtime.settings)


def test_a_password_and_a_senders_name_may_hold_any_letter(configure, gateway, smtp):
    inbox, address = smtp("starttls"), accounts.address()
    configure(smtp_password=SecretStr("wröng"))
    with pytest.raises(smtplib.SMTPAuthenticationError):
        try_server(gateway.runtime.settings)
    sender = MailSettings.read(mail_from='"Présence, Biología" <roll@example.edu>').mail_from
    configure(smtp_password=SecretStr("pä£s $'#"), mail_from=sender)
    send(gateway, address)
    assert inbox.mail_to(address)["From"] == sender


def test_text_stays_text(gateway, smtp):
    inbox, address = smtp(), accounts.address()
    send(gateway, address, "Biología\r\nBcc: spy@example.edu", "学号\n.\nQUIT")
    mail = inbox.mail_to(address)
    assert (mail["Subject"], mail["Bcc"]) == ("Biología Bcc: spy@example.edu", None)
    assert mail.get_content().splitlines() == ["学号", ".", "QUIT"]


def test_a_busy_server_is_tried_again_and_the_queue_holds_no_secret(api, gateway, smtp):
    admin, inbox, address = accounts.admin(api), smtp(), accounts.address()
    inbox.refusals[address] = "451 Try later"
    send(gateway, address, text="a secret link")
    told(admin, "451")
    jobs = gateway.runtime.jobs._client.list_workflows(name="job", sort_desc=True, limit=50)
    with gateway.runtime.work() as work:
        kept = repr([work.db.execute(select(Letter.__table__)).all(), [vars(job) for job in jobs]])
    assert "deliver_mail" in kept
    assert address not in kept
    assert "a secret link" not in kept
    inbox.refusals.clear()
    assert inbox.mail_to(address).get_content().strip() == "a secret link"


def test_the_admin_is_told_of_mail_that_can_never_be_sent(api, gateway, smtp):
    admin, inbox, address = accounts.admin(api), smtp(), accounts.address()
    inbox.refusals[address] = "550 No such mailbox"
    send(gateway, address)
    send(gateway, "a@example.edu,spy")
    assert told(admin, "550")
    assert told(admin, "malformed")


def test_work_that_fails_sends_nothing(gateway):
    unsent, sent = accounts.address(), accounts.address()

    def fail():
        with gateway.runtime.work() as work:
            send_mail(work, unsent, "A subject", "A text")
            raise KeyError

    with pytest.raises(KeyError):
        fail()
    send(gateway, sent)
    accounts.mails_to(gateway, sent)
    assert accounts.written_mail(gateway, unsent) == []


def test_without_smtp_mail_is_kept_a_while_in_the_data_folder_and_admins_are_told(api, gateway):
    folder, admin = mail_folder(gateway.runtime.settings), accounts.admin(api)
    assert str(folder) in admin.me["notices"][0]
    assert any(str(folder) in line for line in gateway.announced)
    assert accounts.person(api, "teacher").me["notices"] == []
    accounts.mails_to(gateway, admin.me["email"])
    old = folder / "old.eml"
    old.touch()
    os.utime(old, (0, 0))
    sweep_mail(gateway.runtime)
    assert not old.exists()
    assert accounts.written_mail(gateway, admin.me["email"])
