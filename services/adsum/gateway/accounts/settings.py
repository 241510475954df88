from pydantic import Field, SecretStr, ValidationInfo, field_validator

from adsum.settings import Settings


class AccountSettings(Settings):
    # How long a sign-in can be refreshed.
    sign_in_days: int = Field(30, ge=1, le=365)

    oidc_issuer: str | None = Field(
        None, pattern=r"^(https://|http://(localhost|127\.0\.0\.1)(:|/|$))"
    )
    oidc_client_id: str | None = Field(None, validate_default=True)
    oidc_client_secret: SecretStr | None = Field(None, validate_default=True)
    oidc_label: str = "your institution's account"
    # Where native apps may be sent after signing in with the provider, as a JSON list.
    app_redirect_uris: list[str] = Field(default_factory=list)

    @field_validator("oidc_client_id", "oidc_client_secret")
    @classmethod
    def _set_with_the_issuer(cls, value: object, info: ValidationInfo) -> object:
        if info.data.get("oidc_issuer") and not value:
            raise ValueError("it must be set when ADSUM_OIDC_ISSUER is")
        return value
