"""The log: a line an event, as text or JSON, with the request's id and no personal data."""

import json
import logging
import os
import traceback
from contextvars import ContextVar
from datetime import UTC, datetime

from adsum.errors import AdsumError

request_id: ContextVar[str | None] = ContextVar("request_id", default=None)

# Their messages speak of code. Any other may quote a row, an address or a file's name.
_QUOTES_NO_DATA = (AttributeError, ImportError, NameError, TypeError)


class Formatter(logging.Formatter):
    """`extra={"fields": {...}}` adds to a line."""

    def __init__(self, form: str) -> None:
        super().__init__()
        self._form = form

    def format(self, record: logging.LogRecord) -> str:
        time = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
        message = record.getMessage().strip()
        fields = {"request_id": request_id.get()} if request_id.get() else {}
        fields |= getattr(record, "fields", {})
        error = record.exc_info[1] if record.exc_info else None
        if self._form == "text":
            pairs = (f"{name}={value}" for name, value in fields.items())
            line = " ".join([time, record.levelname, message, *pairs])
            return f"{line}\n{_trace(error)}" if error else line
        event = {"time": time, "level": record.levelname, "logger": record.name, "message": message}
        return json.dumps(event | fields | ({"error": _trace(error)} if error else {}), default=str)


def configure() -> None:
    """Reads the environment itself: every command runs this, and pydantic is slow to import."""
    form = _choice("ADSUM_LOG_FORMAT", "text", "json")
    level = _choice("ADSUM_LOG_LEVEL", "info", "debug", "warning", "error")
    handler = logging.StreamHandler()
    handler.setFormatter(Formatter(form))
    logging.basicConfig(handlers=[handler], force=True)
    logging.getLogger("adsum").setLevel(level.upper())
    # DBOS prints in a format of its own unless its logger has a handler.
    logging.getLogger("dbos").addHandler(logging.NullHandler())
    logging.captureWarnings(True)


def _choice(name: str, default: str, *others: str) -> str:
    value = os.environ.get(name, "").strip().lower() or default
    if value not in (default, *others):
        raise AdsumError(f"{name} must be one of: {', '.join((default, *others))}.")
    return value


def _trace(error: BaseException) -> str:
    cause = f"{_trace(error.__cause__)}\nwhich caused\n" if error.__cause__ else ""
    frames = "".join(traceback.format_tb(error.__traceback__))
    name = f"{type(error).__module__}.{type(error).__qualname__}".removeprefix("builtins.")
    detail = error if isinstance(error, _QUOTES_NO_DATA) else getattr(error, "strerror", None)
    return cause + frames + (f"{name}: {detail}" if detail else name)
