"""Which addresses a call may go to. Nothing here touches the network."""

from collections.abc import Iterable
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network
from typing import Annotated

from pydantic import AfterValidator, Field, HttpUrl

Address = IPv4Address | IPv6Address
Network = IPv4Network | IPv6Network

_NAT64 = IPv6Network("64:ff9b::/96")
_GLOBAL_UNICAST = IPv6Network("2000::/3")
# `is_global` passes these, on some or all versions of Python.
_NOT_PUBLIC: tuple[Network, ...] = (
    IPv4Network("168.63.129.16"),  # Azure's host agent.
    IPv4Network("192.0.0.0/24"),
    IPv4Network("224.0.0.0/4"),
    IPv6Network("2002::/16"),  # 6to4, which can wrap any IPv4 address.
)


def objection(address: Address, scheme: str, allowed: Iterable[Network]) -> str | None:
    """Why a call may not go there, or None if it may."""
    address = _unwrapped(address)
    if any(address in network for network in allowed):
        return None
    if not _is_public(address):
        return (
            "is a private, loopback or link-local address. An operator can allow its network in "
            "ADSUM_OUTBOUND_NETWORKS"
        )
    if scheme != "https":
        return "would get students' records unencrypted. Use https"
    return None


def _unwrapped(address: Address) -> Address:
    if isinstance(address, IPv6Address) and (address.ipv4_mapped or address in _NAT64):
        return IPv4Address(address.packed[-4:])
    return address


def _is_public(address: Address) -> bool:
    return (
        address.is_global
        and (address.version == 4 or address in _GLOBAL_UNICAST)
        and not any(address in network for network in _NOT_PUBLIC)
    )


def _normalised(text: str) -> str:
    try:
        url = HttpUrl(text)
    except ValueError:
        raise ValueError("give a whole address, such as https://lms.example.edu/") from None
    if url.username or url.password:
        raise ValueError("leave the user name and password out of the address")
    return str(url).partition("#")[0]


OutboundUrl = Annotated[
    str, Field(max_length=2000, examples=["https://lms.example.edu/"]), AfterValidator(_normalised)
]
