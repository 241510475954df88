"""An OpenID provider on loopback."""

from contextlib import contextmanager

import pytest
from oidc_provider_mock import run_server_in_thread


@contextmanager
def running_provider():
    with pytest.MonkeyPatch.context() as patch:
        # It serves plain HTTP.
        patch.setenv("AUTHLIB_INSECURE_TRANSPORT", "1")
        with run_server_in_thread(require_nonce=True) as server:
            yield f"http://localhost:{server.server_port}"
