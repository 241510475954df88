from pydantic import Field

from adsum.settings import Settings

_TEN_YEARS = 3650


class PrivacySettings(Settings):
    # How many people must confirm a face before it marks a student.
    confirmations_needed: int = Field(0, ge=0, le=2)

    # From its upload.
    photo_days: int = Field(14, ge=1, le=_TEN_YEARS)
    # From the student's last class.
    template_days: int = Field(365, ge=1, le=_TEN_YEARS)
    # For a selfie that no teacher has approved.
    selfie_days: int = Field(30, ge=1, le=_TEN_YEARS)
    # For the face data of a student who has not agreed to a new notice.
    renewal_days: int = Field(30, ge=0, le=_TEN_YEARS)

    # From being marked absent.
    dispute_days: int = Field(7, ge=1, le=_TEN_YEARS)
    absence_mail: bool = True
    # A teacher's second thoughts within this time send no email.
    absence_mail_minutes: float = Field(10, ge=0, le=24 * 60)
