"""A teacher takes a register, and corrects it."""

import re
from datetime import UTC, datetime

import pytest

from tests.support.accounts import teacher
from tests.support.faces import class_photo

pytestmark = pytest.mark.one_database


def name_of(course, person):
    return f"Student {course.ids[person]}"


def test_three_taps_go_from_today_to_a_closed_register(api, course, phone):
    session = course.session(datetime.now(UTC).isoformat())
    phone.sign_in(api, teacher(course))
    phone.sees("BIO101 · Biology")
    phone.check("today")

    phone.give_file(re.compile("^Take photo of BIO101"), class_photo(0, 1, 2))
    phone.sees("3 of 4 here")
    phone.sees("1 will be absent")
    phone.check("review")
    phone.tap("Close register")

    phone.sees("Register closed")
    assert session.statuses() == ["present", "present", "present", "absent"]
    phone.tap("Reopen")
    phone.sees("1 will be absent")
