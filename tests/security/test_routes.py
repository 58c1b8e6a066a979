"""Every route, tried by every kind of visitor."""

import pytest
from django.apps import apps

from playground.base.ids import new_id
from playground.sharing.models import Link
from tests.support.accounts import client_of, make_user
from tests.support.engine import settle
from tests.support.provider import chat_call
from tests.support.routes import RULE_OF, RULES, address_of, find_routes, values_of
from tests.support.sessions import HTMX, case_of, lane_at, make_session

YES, SIGN_IN, FORBIDDEN, NOT_FOUND = "yes", "sign in", 403, 404
# Link holders put the link's token where the others put the session's id. The owner is last: they may delete things.
VISITORS = ("stranger", "link holder", "member", "member with the link", "admin", "owner")
EXPECTED = {
    "anyone": (YES, YES, YES, YES, YES, YES),
    "first admin": (SIGN_IN, SIGN_IN, SIGN_IN, SIGN_IN, SIGN_IN, SIGN_IN),
    "member": (SIGN_IN, SIGN_IN, YES, YES, YES, YES),
    "admin": (SIGN_IN, SIGN_IN, FORBIDDEN, FORBIDDEN, YES, FORBIDDEN),
    "connection's owner": (SIGN_IN, SIGN_IN, NOT_FOUND, NOT_FOUND, NOT_FOUND, YES),
    "viewer": (SIGN_IN, YES, NOT_FOUND, YES, NOT_FOUND, YES),
    "viewer with an account": (SIGN_IN, SIGN_IN, NOT_FOUND, YES, NOT_FOUND, YES),
    "owner": (SIGN_IN, FORBIDDEN, NOT_FOUND, FORBIDDEN, NOT_FOUND, YES),
}


class Site:
    def __init__(self, engine, provider):
        self.engine, self.provider = engine, provider
        owner, member = make_user("bob"), make_user("cy")
        self.users = dict(zip(VISITORS, (None, None, member, member, make_user("ada", True), owner), strict=True))
        provider.answer(*chat_call("get_weather", '{"city":"Paris"}'))
        self.renew()

    def renew(self):
        owner = self.users["owner"]
        session = make_session([lane_at(self.provider.url, "sk-of-the-owner", owner)], owner, cases=[case_of("Hello")])
        Link.objects.create(session=session)
        for _ in range(2):
            client_of(owner).post(f"/s/{session.id}/run/", headers=HTMX)
            settle(self.engine)
        self.values = values_of(session)

    def ask(self, client, method, route, **changes):
        values = self.values | changes
        fields = {"connection": f"saved:{values['connection_id']}", "tool": values["tool"], "lane": values["lane_id"]}
        # A new name each time, so that the sign-in route is not throttled.
        fields["username"] = new_id()
        response = getattr(client, method.lower())(address_of(route, values), fields, headers=HTMX)
        settle(self.engine)
        return response

    def state(self):
        ours = [model for model in apps.get_models() if model.__module__.startswith("playground.")]
        rows = [[*model.objects.order_by("pk").values_list()] for model in (*ours, apps.get_model("auth.User"))]
        return rows, len(self.provider.received)


@pytest.fixture
def site(team, engine, provider):
    return Site(engine, provider)


def outcome(response):
    if response.get("Location", response.get("HX-Redirect", "")).startswith("/sign-in/"):
        return SIGN_IN
    # A complaint about the empty form comes from behind the guard.
    return YES if response.status_code in {200, 204, 302, 400, 409} else response.status_code


def test_the_table_lists_every_route():
    assert {name for name, _ in find_routes()} == {name for _, name in RULE_OF}


@pytest.mark.parametrize("rule", RULES)
def test_each_visitor_gets_what_the_rule_says(site, rule):
    wrong = {}
    for method, route in (entry for entry, its_rule in RULE_OF.items() if its_rule == rule):
        for visitor, expected in zip(VISITORS, EXPECTED[rule], strict=True):
            client, has_link = client_of(site.users[visitor]), "link" in visitor
            before = site.state()
            response = site.ask(client, method, route, key=site.values["token" if has_link else "key"])
            got = outcome(response)
            if route == "sign-out" and site.users[visitor]:
                got = YES if "_auth_user_id" not in client.session else got
            if got != expected:
                wrong[method, route, visitor] = got
            if (expected != YES or method == "GET") and route != "home" and site.state() != before:
                wrong[method, route, visitor] = "changed something"
            if has_link and site.values["key"] in f"{response.content} {response.headers}":
                wrong[method, route, visitor] = "gave the session's id away"
        if method == "POST" and rule in {"owner", "connection's owner"}:
            site.renew()
    assert wrong == {}


def test_a_method_that_the_table_does_not_list_is_refused(site):
    unlisted = {(method, name) for name, _ in find_routes() for method in ("GET", "POST")} - set(RULE_OF)
    owner = client_of(site.users["owner"])
    assert {entry for entry in unlisted if site.ask(owner, *entry).status_code != 405} == set()


def test_every_post_needs_the_csrf_token(site):
    owner = client_of(site.users["owner"], enforce_csrf_checks=True)
    posts = [entry for entry in RULE_OF if entry[0] == "POST"]
    assert [entry for entry in posts if "current Toolwire page" not in site.ask(owner, *entry).text] == []


def test_ones_own_session_is_no_way_into_anothers_exchanges_or_links(site):
    member, arguments = site.users["member"], dict(find_routes())
    client, own = client_of(member), make_session(owner=member)
    entries = [(method, route) for method, route in RULE_OF if "exchange_id" in arguments[route]]
    for entry in entries:
        theirs, missing = site.ask(client, *entry, key=own.id), site.ask(client, *entry, key=own.id, exchange_id=10**6)
        assert (theirs.status_code, theirs.text) == (missing.status_code, missing.text), entry
        assert theirs.status_code in {400, 404}, entry
    site.ask(client, "POST", "link-revoke", key=own.id)
    assert Link.objects.filter(id=site.values["link_id"]).exists()
