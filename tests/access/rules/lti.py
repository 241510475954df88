from uuid import UUID

from adsum.gateway.lti.tables import Link
from tests.access.rule import ADMIN, MANAGE, OPEN, READ, Rule

# Switched off, and aimed at the test's own gateway.
PLATFORM = dict.fromkeys(["issuer", "authorization_url", "token_url", "jwks_url"], "{own_url}") | {
    "name": "An LMS",
    "client_id": "1",
    "deployment_ids": [],
    "timezone": "UTC",
    "trust_student_ids": False,
    "enabled": False,
}


def _linked_platform(world):
    body = world.fill(PLATFORM) | {"client_id": world.secret}
    platform_id = world.api.call("POST", "/lti/platforms", body)["id"]
    ends = {"course_id": UUID(world.course.id), "platform_id": UUID(platform_id)}
    with world.gateway.runtime.work() as work:
        work.add(Link(**ends, deployment_id="1", context_id="1", title=world.secret))
    return platform_id


THINGS = {"platform_id": _linked_platform}

RULES = {
    "lti_login": Rule(OPEN),
    "lti_login_by_form": Rule(OPEN),
    "lti_launch": Rule(OPEN),
    "lti_key_set": Rule(OPEN),
    "lti_canvas_config": Rule(OPEN),
    "get_lti_tool": Rule(ADMIN),
    "rotate_lti_keys": Rule(ADMIN),
    "register_platform": Rule(ADMIN, PLATFORM),
    "list_platforms": Rule(ADMIN),
    "get_platform": Rule(ADMIN),
    "update_platform": Rule(ADMIN, {"name": "Changed"}),
    "delete_platform": Rule(ADMIN),
    "get_lti_link": Rule(READ),
    "update_lti_link": Rule(MANAGE, {"send_grades": False}),
    "delete_lti_link": Rule(MANAGE),
    "sync_lti_roster": Rule(MANAGE),
    "resend_lti_grades": Rule(MANAGE),
}
