import uuid

from tests.access.rule import ADMIN, OWN, Rule

# Switched off, and aimed at the test's own gateway.
WEBHOOK = {"url": "{own_url}", "enabled": False, "course_id": "{course_id}"}


def _webhook(world):
    body = world.fill(WEBHOOK) | {"description": world.secret}
    return world.api.call("POST", "/webhooks", body)["id"]


THINGS = {
    "own_url": lambda world: world.gateway.url,
    "webhook_id": _webhook,
    "delivery_id": lambda world: uuid.uuid4(),
}

RULES = {
    "read_feed": Rule(OWN, query={"limit": 1000}, unsteady=True),
    "create_webhook": Rule(ADMIN, WEBHOOK),
    "list_webhooks": Rule(ADMIN),
    "get_webhook": Rule(ADMIN),
    "update_webhook": Rule(ADMIN, {"description": "Changed"}),
    "delete_webhook": Rule(ADMIN),
    "rotate_webhook_secret": Rule(ADMIN),
    "ping_webhook": Rule(ADMIN),
    "list_deliveries": Rule(ADMIN),
    "replay_webhook": Rule(ADMIN, {}),
    "replay_delivery": Rule(ADMIN),
}
