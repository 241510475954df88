from tests.access.rule import ADMIN, MANAGE, OPEN, OWN, READ, Rule
from tests.support import accounts

NOBODY = "nobody@example.edu"

THINGS = {
    "account_id": lambda world: accounts.assistant(world.course).me["id"],
    "key_id": lambda world: world.make("/keys", {"name": world.secret, "permissions": ["read"]}),
}

RULES = {
    "get_sign_in_methods": Rule(OPEN),
    "sign_in_by_password": Rule(OPEN, {"email": NOBODY, "password": "a guess"}),
    "ask_for_sign_in_link": Rule(OPEN, {"email": NOBODY}),
    "sign_in_by_code": Rule(OPEN, {"code": "a guess"}),
    "refresh_tokens": Rule(OPEN, {"refresh_token": "a guess"}),
    "sign_out": Rule(OPEN, {"refresh_token": "a guess"}),
    "start_oidc_sign_in": Rule(OPEN),
    "finish_oidc_sign_in": Rule(OPEN, query={"code": "a guess", "state": "a guess"}),
    "get_me": Rule(OWN),
    "change_password": Rule(OWN, {"password": "too short"}),
    "sign_out_everywhere": Rule(OWN, signs_out=True),
    "create_account": Rule(ADMIN, {"email": NOBODY, "name": "N", "role": "admin"}),
    "list_accounts": Rule(ADMIN),
    "get_account": Rule(ADMIN),
    "update_account": Rule(ADMIN, {"role": "admin"}),
    "delete_account": Rule(ADMIN),
    "create_sign_in_link": Rule(ADMIN),
    "list_staff": Rule(READ),
    "add_staff": Rule(MANAGE, {"email": NOBODY, "role": "teacher"}),
    "update_staff": Rule(MANAGE, {"role": "teacher"}),
    "remove_staff": Rule(MANAGE),
    "create_key": [
        Rule(MANAGE, {"name": "K", "permissions": ["manage"], "course_ids": ["{course_id}"]}),
        Rule(ADMIN, {"name": "K", "permissions": ["admin"]}),
    ],
    "list_keys": Rule(OWN),
    "revoke_key": Rule(MANAGE),
    "list_audit_events": Rule(ADMIN),
    "export_audit_events": Rule(ADMIN, query={"student_id": "{student_id}"}),
}
