"""Other people's programs that the tests of a deployment run."""

import os
import shutil

import pytest


def program(name):
    """Skips the test without it, except in CI."""
    if path := shutil.which(name):
        return path
    return (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")
