"""An OpenID provider on loopback."""

from contextlib import contextmanager
from operator import attrgetter

import pytest
from authlib.oauth2 import OAuth2Request
from oidc_provider_mock import run_server_in_thread


@contextmanager
def running_provider():
    with pytest.MonkeyPatch.context() as patch:
        # It serves plain HTTP.
        patch.setenv("AUTHLIB_INSECURE_TRANSPORT", "1")
        # It reads two fields where Authlib no longer keeps them.
        for name in ("redirect_uri", "data"):
            moved = property(attrgetter(f"payload.{name}"))
            patch.setattr(OAuth2Request, name, moved, raising=False)
        with run_server_in_thread(require_nonce=True) as server:
            yield f"http://localhost:{server.server_port}"
