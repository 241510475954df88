import pytest

from adsum.gateway.accounts.tables import Account, Role
from adsum.gateway.accounts.welcome import FIRST_ADMIN, welcome
from tests.support import accounts


@pytest.mark.one_database
def test_a_first_link_is_offered_until_an_admin_has_an_address(gateway, stranger):
    def links():
        lines = []
        welcome(gateway.runtime, lines.append)
        return [line for line in lines if "code=" in line]

    assert any("first admin" in line for line in gateway.announced)
    others = (Account.role == Role.ADMIN) & (Account.id != FIRST_ADMIN)
    accounts.change_rows(gateway, Account, others, role=Role.TEACHER)
    accounts.change_rows(gateway, Account, Account.id == FIRST_ADMIN, email=None)
    (spare,), (link,) = links(), links()
    admin = accounts.follow(gateway.url, link)
    login = {"email": accounts.address(), "password": "the first password"}
    admin.refusal(409, "PUT", "/me/password", {"password": login["password"]})
    admin.call("PATCH", f"/accounts/{admin.me['id']}", {"email": login["email"]})
    admin.call("PUT", "/me/password", {"password": login["password"]})
    stranger.call("POST", "/auth/password", login)
    stranger.refusal(401, "POST", "/auth/code", {"code": accounts.code_in(spare)})
    assert links() == []
