"""The emails about accounts."""

from datetime import timedelta

from adsum.gateway.accounts.codes import emailed_link
from adsum.gateway.kit.work import Work
from adsum.gateway.mail.outbox import send_mail

LINK_MINUTES = 30


def mail_link(work: Work, email: str, next: str | None) -> None:
    link = emailed_link(work, email, next, timedelta(minutes=LINK_MINUTES))
    text = (
        f"Open this link to sign in to Adsum:\n\n{link}\n\n"
        f"It works once, for {LINK_MINUTES} minutes. If you did not ask for it, ignore this email."
    )
    send_mail(work, email, "Sign in to Adsum", text)


def mail_invitation(work: Work, email: str, news: str, next: str | None = None) -> None:
    text = (
        f"{news}\n\nOpen this link to sign in:\n\n{emailed_link(work, email, next)}\n\n"
        "It works once, for three days. After that, the same page will send you a new one."
    )
    send_mail(work, email, "Your access to Adsum", text)


def mail_password_changed(work: Work, email: str) -> None:
    text = (
        "The password of your Adsum account was changed, and your other devices were signed out."
        "\n\nIf this was not you, sign in by emailed link, set a new password and tell your admin."
    )
    send_mail(work, email, "Your Adsum password was changed", text)
