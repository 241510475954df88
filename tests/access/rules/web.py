from adsum.gateway.web.assets import load_app
from tests.access.rule import OPEN, Rule

RULES = {
    "get_app_page": Rule(OPEN),
    "get_service_worker": Rule(OPEN),
    "get_app_manifest": Rule(OPEN),
    "get_app_file": Rule(OPEN),
}

THINGS = {"app_version": lambda _: load_app().version, "app_file": lambda _: "js/main.js"}
