"""Reads a service's settings from the environment."""

from typing import Any, Self

from pydantic import ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from adsum.errors import AdsumError


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="ADSUM_", env_ignore_empty=True)

    @classmethod
    def read(cls, **given: Any) -> Self:
        """What is given outranks the environment, unless it is None."""
        try:
            return cls(**{name: value for name, value in given.items() if value is not None})
        except ValidationError as error:
            # Pydantic's own message would quote the value, which may be a secret.
            causes = (
                f"ADSUM_{str(each['loc'][0]).upper()}: {each['msg']}" for each in error.errors()
            )
            raise AdsumError("; ".join(causes)) from None
