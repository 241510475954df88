from uuid import UUID

from adsum.gateway.moodle.tables import MoodleLink
from tests.access.rule import MANAGE, READ, Rule


def linked(world):
    """No session is closed, so the link calls nothing."""
    runtime = world.gateway.runtime
    link = MoodleLink(
        course_id=UUID(world.course.id), site=f"{world.gateway.url}/{world.secret}", module_id=1
    )
    link.acronyms, link.token = {}, runtime.cipher.seal(b"token", link.token_place)
    with runtime.work() as work:
        return work.add(link).activity_url


THINGS = {"activity_url": linked}

RULES = {
    "link_moodle": Rule(
        MANAGE,
        {"activity_url": "{activity_url}", "token": "0" * 32},
        untried="It calls Moodle; test_moodle.py links a course as its teacher.",
    ),
    "get_moodle_link": Rule(MANAGE),
    "unlink_moodle": Rule(MANAGE),
    "push_to_moodle": Rule(MANAGE),
    "export_moodle_session": Rule(READ),
}
