"""The base of every error whose message is written for the user."""


class AdsumError(Exception):
    """A failure whose message names the cause, so it is shown without a traceback."""
