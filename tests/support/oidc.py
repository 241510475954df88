"""An OpenID provider on loopback."""

from contextlib import contextmanager
from operator import attrgetter

import pytest
from authlib.oauth2 import OAuth2Request
from oidc_provider_mock import run_server_in_thread
from oidc_provider_mock._app import OpenIDCode


@contextmanager
def running_provider():
    with pytest.MonkeyPatch.context() as patch:
        # It serves plain HTTP.
        patch.setenv("AUTHLIB_INSECURE_TRANSPORT", "1")
        if "get_client_claims" not in vars(OpenIDCode):
            _restore_old_authlib_names(patch)
        with run_server_in_thread(require_nonce=True) as server:
            yield f"http://localhost:{server.server_port}"


def _restore_old_authlib_names(patch):
    """The mock's last release for Python 3.11 uses server hooks that Authlib has since renamed."""
    for name in ("redirect_uri", "data"):
        patch.setattr(OAuth2Request, name, property(attrgetter(f"payload.{name}")), raising=False)
    for name, hook in {
        "get_client_claims": lambda self, _: {"iss": self.get_jwt_config(None)["iss"]},
        "resolve_client_private_key": lambda self, _: self.get_jwt_config(None)["key"],
    }.items():
        patch.setattr(OpenIDCode, name, hook)
