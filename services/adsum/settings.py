"""Reads a service's settings from the environment."""

import os
import re
from difflib import get_close_matches
from typing import Any, Self

from pydantic import ValidationError, model_validator
from pydantic_settings import BaseSettings, SettingsConfigDict, SettingsError

from adsum.errors import AdsumError


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="ADSUM_", env_ignore_empty=True)

    @model_validator(mode="before")
    @classmethod
    def _without_line_ends(cls, values: dict[str, Any]) -> dict[str, Any]:
        """A secret read from a file, or a file saved on Windows, brings one with it."""
        trimmed = {k: v.rstrip("\r\n") if isinstance(v, str) else v for k, v in values.items()}
        return {name: value for name, value in trimmed.items() if value != ""}

    @classmethod
    def read(cls, **given: Any) -> Self:
        """What is given outranks the environment, unless it is None."""
        cls._refuse_misspelt_names()
        try:
            return cls(**{name: value for name, value in given.items() if value is not None})
        except ValidationError as error:
            # Pydantic's own message would quote the value, which may be a secret.
            causes = (
                f"ADSUM_{str(each['loc'][0]).upper()}: {each['msg']}" for each in error.errors()
            )
            raise AdsumError("; ".join(causes)) from None
        except SettingsError as error:
            # Raised for a list that is not JSON. Only its text names the field.
            name = re.findall(r'"(\w+)"', str(error))[0].upper()
            raise AdsumError(f'ADSUM_{name}: write a JSON list, as in ["one", "two"]') from None

    @classmethod
    def _refuse_misspelt_names(cls) -> None:
        """A misspelt database would silently be SQLite. Other names may be another program's."""
        known = {name.upper() for name in cls.model_fields}
        given = {name.removeprefix("ADSUM_") for name in os.environ if name.startswith("ADSUM_")}
        for name in given - known:
            for meant in get_close_matches(name, known - given, n=1, cutoff=0.88):
                raise AdsumError(f"ADSUM_{name} is not a setting. Did you mean ADSUM_{meant}?")
