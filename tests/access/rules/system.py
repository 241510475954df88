from tests.access.rule import OPEN, OWN, Rule

RULES = {
    "openapi": Rule(OPEN),
    "check_alive": Rule(OPEN),
    "check_ready": Rule(OPEN),
    "get_model": Rule(OWN),
}
