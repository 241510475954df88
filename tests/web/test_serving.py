import re

import httpx
import pytest

from adsum.gateway.web.assets import load_app

pytestmark = pytest.mark.one_database


@pytest.fixture
def site(gateway):
    with httpx.Client(base_url=gateway.url, timeout=120, trust_env=False) as client:
        yield client


def test_the_page_allows_nothing_inline_or_from_another_site(site):
    policy = site.get("/").headers["content-security-policy"]
    directives = dict(each.split(maxsplit=1) for each in policy.split("; "))
    assert directives["default-src"] == directives["frame-ancestors"] == "'none'"
    assert directives["script-src"] == directives["style-src"] == "'self'"
    assert directives["require-trusted-types-for"] == "'script'"


def test_files_are_cached_only_under_their_own_version(site):
    icons = [icon["src"] for icon in site.get("/manifest.webmanifest").json()["icons"]]
    script = re.search(r'<script type="module" src="([^"]+)"', site.get("/").text)[1]
    for path in (script, *icons):
        assert "immutable" in site.get(path).headers["cache-control"]
    for path in ("/app/000000000000/js/main.js", f"/app/{load_app().version}/%2E%2E/assets.py"):
        reply = site.get(path)
        assert (reply.status_code, reply.headers["cache-control"]) == (404, "no-store")
