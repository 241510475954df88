"""The address rule is tested as a pure function. Calls go only to the test's own receiver."""

import gzip
import ssl
import time
from datetime import UTC, datetime, timedelta
from ipaddress import IPv6Address, ip_address, ip_network
from itertools import repeat

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from hypothesis import given
from hypothesis import strategies as st

from adsum.errors import AdsumError
from adsum.gateway.webhooks import outbound
from adsum.gateway.webhooks.addresses import objection
from adsum.gateway.webhooks.outbound import OutboundError, call
from adsum.gateway.webhooks.settings import WebhookSettings
from tests.support.receiver import LOOPBACK, Receiver

OPEN = WebhookSettings(outbound_networks=LOOPBACK)
INTERNAL = [
    "0.0.0.0/8", "10.0.0.0/8", "100.64.0.0/10", "127.0.0.0/8", "169.254.0.0/16", "172.16.0.0/12",
    "192.168.0.0/16", "192.0.0.0/24", "198.18.0.0/15", "224.0.0.0/3", "168.63.129.16/32",
    "::/96", "fc00::/7", "fe80::/10", "fec0::/10", "ff00::/8", "2002::/16", "2001::/32",
    "64:ff9b:1::/48",
]  # fmt: skip


@pytest.fixture
def receiver():
    with Receiver() as running:
        yield running


@pytest.fixture
def lookups(monkeypatch):
    """Every name leads to the receiver, and no resolver is asked."""
    asked = []

    async def resolve(host):
        asked.append(host)
        return ["127.0.0.1"]

    monkeypatch.setattr(outbound, "resolve", resolve)
    return asked


@given(data=st.data())
def test_no_internal_address_passes_however_it_is_written(data):
    for network in INTERNAL:
        address = data.draw(st.ip_addresses(network=network))
        wrappers = ("::ffff:", "64:ff9b::") if address.version == 4 else ()
        for form in [address, *(IPv6Address(f"{prefix}{address}") for prefix in wrappers)]:
            assert "private" in objection(form, "https", ())


@pytest.mark.parametrize("public", ["93.184.216.34", "2606:2800:220:1::1", "64:ff9b::5db8:d822"])
def test_a_public_address_passes_over_https_alone(public):
    assert objection(ip_address(public), "https", ()) is None
    assert "https" in objection(ip_address(public), "http", ())


def test_the_setting_allows_its_networks_and_no_others(monkeypatch):
    monkeypatch.setenv("ADSUM_OUTBOUND_NETWORKS", "10.4.0.0/16, fd00::1")
    allowed = WebhookSettings.read().outbound_networks
    assert allowed == (ip_network("10.4.0.0/16"), ip_network("fd00::1"))
    assert objection(ip_address("10.4.9.9"), "http", allowed) is None
    assert objection(ip_address("10.5.0.1"), "https", allowed)
    monkeypatch.setenv("ADSUM_OUTBOUND_NETWORKS", "campus")
    with pytest.raises(AdsumError, match="ADSUM_OUTBOUND_NETWORKS"):
        WebhookSettings.read()


def test_by_default_loopback_is_not_even_connected_to(receiver):
    with pytest.raises(OutboundError, match="ADSUM_OUTBOUND_NETWORKS"):
        call(WebhookSettings(), "GET", receiver.url)
    assert receiver.connections == 0
    assert call(OPEN, "POST", receiver.url, json=[1]).status_code == 204
    assert receiver.requests[0].body == b"[1]"


def test_a_name_is_judged_by_its_address_and_looked_up_once(receiver, lookups):
    url = f"http://hooks.example.edu:{receiver.port}/in?a=1"
    call(OPEN, "GET", url)
    assert lookups == ["hooks.example.edu"]
    assert receiver.requests[0].headers["host"] == f"hooks.example.edu:{receiver.port}"
    with pytest.raises(OutboundError, match="loopback"):
        call(WebhookSettings(), "GET", url)
    assert receiver.connections == 1


def test_a_redirect_is_not_followed(receiver):
    receiver.answer = lambda request: (307, {"Location": f"{receiver.url}/next"}, b"")
    assert call(OPEN, "GET", receiver.url).status_code == 307
    assert len(receiver.requests) == 1


def test_a_reply_is_bounded_in_size_and_never_unpacked(receiver):
    receiver.answer = lambda request: (200, {}, repeat(bytes(4096)))
    with pytest.raises(OutboundError, match="more than"):
        call(OPEN, "GET", receiver.url, reply_bytes=10_000)
    packed = gzip.compress(bytes(10**6))
    receiver.answer = lambda request: (200, {"Content-Encoding": "gzip"}, packed)
    assert call(OPEN, "GET", receiver.url, reply_bytes=10_000).content == packed


def test_a_reply_that_drips_is_given_up(receiver):
    receiver.answer = lambda request: (200, {}, (time.sleep(0.02) or b"." for _ in repeat(0)))
    with pytest.raises(OutboundError, match="in time"):
        call(OPEN, "GET", receiver.url, seconds=0.3)


@pytest.mark.parametrize("url", ["", "mailto:a@example.edu", "http://", "http://a:b/"])
def test_what_is_not_a_web_address_is_refused(url, lookups):
    with pytest.raises(OutboundError, match="address"):
        call(OPEN, "GET", url)
    assert not lookups


def test_a_certificate_is_checked_against_the_name(tmp_path, lookups, monkeypatch):
    key, pem = ec.generate_private_key(ec.SECP256R1()), serialization.Encoding.PEM
    name, moment = x509.Name.from_rfc4514_string("CN=Test"), datetime.now(UTC)
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, moment, moment + timedelta(1))
        .add_extension(x509.SubjectAlternativeName([x509.DNSName("lms.example.edu")]), False)
        .sign(key, hashes.SHA256())
    )
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    (path := tmp_path / "both.pem").write_bytes(certificate.public_bytes(pem) + secret)
    served = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    served.load_cert_chain(path)
    with Receiver(tls=served) as receiver:
        with pytest.raises(OutboundError, match="certificate"):
            call(OPEN, "GET", f"https://lms.example.edu:{receiver.port}")
        monkeypatch.setattr(outbound, "_tls", lambda: ssl.create_default_context(cafile=path))
        assert call(OPEN, "GET", f"https://lms.example.edu:{receiver.port}").status_code == 204
        with pytest.raises(OutboundError, match="certificate"):
            call(OPEN, "GET", f"https://other.example.edu:{receiver.port}")
