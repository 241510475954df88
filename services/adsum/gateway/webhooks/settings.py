from typing import Annotated

from pydantic import IPvAnyNetwork, field_validator
from pydantic_settings import NoDecode

from adsum.settings import Settings


class WebhookSettings(Settings):
    # Private networks that webhooks, LTI and Moodle calls may reach, such as `10.4.0.0/16,::1`.
    outbound_networks: Annotated[tuple[IPvAnyNetwork, ...], NoDecode] = ()

    @field_validator("outbound_networks", mode="before")
    @classmethod
    def _listed(cls, value: object) -> object:
        return value.replace(",", " ").split() if isinstance(value, str) else value
