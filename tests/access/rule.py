"""Who may call a route. Each file in `rules/` holds one feature's:

- `RULES` maps a route's function name to a `Rule`, or a list of them.
- `THINGS` maps a path parameter to a function that makes such a thing in the `World`'s course and
  returns its id. Put `world.secret` in its text, so that a leak of it is seen.
"""

import importlib
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

# Anyone, signed in or not. The reply holds nobody's records.
OPEN = "open"
# Any caller who is signed in. The reply holds only what is theirs.
OWN = "own"
# A student, about themselves.
STUDENT = "student"
READ, ATTEND, MANAGE, ADMIN = "read", "attend", "manage", "admin"

DAYS = {"first_day": "2027-03-01", "last_day": "2027-03-01"}


@dataclass
class Rule:
    """A request that is valid for its rightful caller. In any text, `{name}` is that thing's id."""

    needs: str
    body: object = None
    query: dict = field(default_factory=dict)
    # Gives the bytes of the upload.
    file: Callable[[], bytes] | None = None
    # Other values for path parameters, as in `{"face_id": "{drawn_face_id}"}`.
    path: dict = field(default_factory=dict)
    # The student whom it is about may call it too.
    or_student: bool = False
    # The reply to this GET changes by itself, so it cannot show that nothing else changed it.
    unsteady: bool = False
    # It would end the walker's sign-in, so it is undone.
    signs_out: bool = False
    # Why the rightful caller's request cannot be tried, if so.
    untried: str = ""


def _gathered(name):
    files = sorted((Path(__file__).parent / "rules").glob("*.py"))
    modules = [importlib.import_module(f"tests.access.rules.{path.stem}") for path in files]
    entries = [entry for module in modules for entry in getattr(module, name, {}).items()]
    assert len(dict(entries)) == len(entries), f"two files name the same entry of {name}"
    return dict(entries)


def all_rules():
    rules = _gathered("RULES")
    return {name: each if isinstance(each, list) else [each] for name, each in rules.items()}


def all_things():
    return _gathered("THINGS")
