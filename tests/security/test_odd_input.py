"""Input that is odd but possible gets an answer or a refusal. Django's client raises on any 500."""

import json
from urllib.parse import urlencode

import pytest

from playground.runs.models import Exchange
from playground.sessions.draft import Lane, ToolEntry
from playground.sharing.models import Link
from tests.importing.samples import as_source
from tests.support.engine import settle
from tests.support.routes import RULE_OF, address_of, find_routes, values_of
from tests.support.sessions import HTMX, make_session
from translators import Tool

FIELDS = """
    q page run runs frame part offset steps ms since finding tool pointer cell scope problems version title system
    tool_choice turn_limit action exchange lane model shape text error ids position step call trials concurrency
    deletion entry digest chosen extra_body profile_overrides max_tokens temperature reasoning_effort tool-name
    tool-description tool-parameters m0-0-text
"""
ODD = {"NUL": "a\0b", "long": "9" * 5000, "huge": "9" * 25, "negative": "-1", "superscript": "²", "escape": '"\\ud800"'}
SESSION_ROUTES = [entry for entry in RULE_OF if "key" in dict(find_routes())[entry[1]] and "delete" not in entry[1]]
VIEWS = ("", "request/", "frames/seek/", "reply/", "findings/", "timeline/", "code/", "download/bug-report/")


@pytest.fixture
def values(run):
    session = make_session([Lane(model="single-call")])
    Link.objects.create(session=session)
    run(session), run(session)
    return values_of(session)


def walk(client, engine, values, fields):
    """Removals come last, so that the routes before them find what they name."""
    for method, route in sorted(SESSION_ROUTES, key=lambda entry: entry[1].endswith(("remove", "start"))):
        response = getattr(client, method.lower())(address_of(route, values), fields, headers=HTMX)
        assert response.status_code < 500, route
        settle(engine)
    assert client.get(f"/s/{values['token']}/").status_code in (200, 404)


@pytest.mark.parametrize("odd", ODD.values(), ids=ODD)
def test_odd_text_in_every_field(client, engine, values, odd):
    base = json.dumps([{"role": "user", "parts": [{"type": "text", "text": "Hi"}]}])
    fields = dict.fromkeys(FIELDS.split(), odd)
    walk(client, engine, values, fields | {"base": base, "action": "", "lane": "new", "dialect": "gemini"})
    assert client.get(f"/s/{values['key']}/").status_code == 200


@pytest.mark.parametrize("number", [0, 2**31, 2**63, 10**40])
def test_odd_numbers_in_every_address(client, engine, values, number):
    walk(client, engine, values | dict.fromkeys(("number", "other", "exchange_id", "link_id"), number), {})


def test_every_route_outlives_the_lane_and_the_tool_that_it_names(client, engine, values):
    for route in ("lane-remove", "tool-delete"):
        assert client.post(address_of(route, values), headers=HTMX).status_code == 200
    walk(client, engine, values, {})


def test_an_expectation_may_name_any_index(client, run):
    parameters = {"type": "object", "properties": {"city": {"type": "array", "items": {"type": "string"}}}}
    tool = Tool(name="get_weather", parameters=parameters | {"required": ["city"]})
    session = make_session([Lane(model="single-call")], tools=[ToolEntry(tool=tool)])
    rule = {"call": "get_weather", "pointer-0": "city/" + "9" * 5000, "match-0": "equal", "value-0": "x"}
    client.post(f"/s/{session.id}/expectation/save/", rule, headers=HTMX)
    run(session)
    assert "wrong city/999" in client.get(session.get_absolute_url()).text


def tools(count):
    return [{"type": "function", "function": {"name": f"t{number}"}} for number in range(count)]


ODD_REQUESTS = {
    "too many tools": {"tools": tools(1001)},
    "negative settings": {"max_tokens": -1, "temperature": -0.5},
    "no tokens": {"max_tokens": 0},
    "not a number": {"temperature": float("nan"), "top_p": float("inf")},
    "huge settings": {"max_tokens": 10**400, "temperature": 10**400},
    "wrong types": {"max_tokens": 1.5, "temperature": "hot", "reasoning_effort": 3, "stream": "yes", "model": 7},
    "odd model": {"model": "a\0\ud800" + "m" * 5000},
    "odd names": {"tools": [{"type": "function", "function": {"name": "\0\ud800", "parameters": {"\ud800": 1}}}]},
}


@pytest.mark.django_db
@pytest.mark.parametrize("fields", ODD_REQUESTS.values(), ids=ODD_REQUESTS)
def test_an_odd_pasted_request_opens_everywhere_and_exports(client, fields):
    body = json.dumps({"model": "m", "messages": [{"role": "user", "content": "Hi"}], "tools": tools(1)} | fields)
    request = {
        "url": "https://api.openai.com/v1/chat/completions?" + urlencode({"a": "\0"}) + "\ud800",
        "method": "POST",
    }
    headers = [{"name": name, "value": "\0\ud800"} for name in ("x-odd", "server", "x-\ud800")]
    request |= {"headers": headers, "postData": {"text": body}}
    error = json.dumps({"error": {"message": "tools[0] \0\ud800"}})
    response = {"status": 400, "headers": headers, "content": {"text": error}}
    har = json.dumps({"log": {"entries": [{"request": request, "response": response}]}})
    opened = client.post("/inspect/open/", as_source(har), headers=HTMX)
    exchange = Exchange.objects.get()
    session = exchange.run.session
    assert client.get(opened["HX-Redirect"]).status_code == 200
    paths = ("", "export/", "portability/", f"lanes/{exchange.lane_id}/", f"turns/{exchange.id}/branch/")
    for path in (*paths, *(f"exchanges/{exchange.id}/{view}" for view in VIEWS)):
        assert client.get(session.get_absolute_url() + path, headers=HTMX).status_code == 200, path
