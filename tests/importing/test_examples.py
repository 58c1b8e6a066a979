"""Each example is opened and run, and must show what its line says."""

import json
from urllib.parse import parse_qs, urlsplit

import pytest

from playground.sessions.examples import EXAMPLES
from playground.sessions.models import Session
from tests.portability.pages import verdicts
from tests.support.sessions import HTMX


@pytest.fixture
def play(client, run):
    def open_and_run(name):
        assert f"/examples/{name}/start/" in client.get("/examples/").text
        address = urlsplit(client.post(f"/examples/{name}/start/").url)
        exchanges = run(Session.objects.get())
        assert {exchange.state for exchange in exchanges} == {"done"}
        dock = parse_qs(address.query).get("dock")
        return exchanges, dock and verdicts(client.get(address.path + dock[0], headers=HTMX).text)

    return open_and_run


def codes(exchange):
    return {finding.code for finding in exchange.reply.findings}


def test_parallel_calls(play):
    exchanges, _ = play("parallel-calls")
    assert [[call.arguments["city"] for call in x.reply.tool_calls] for x in exchanges] == [["Paris", "Tokyo"]] * 3
    assert [codes(exchange) for exchange in exchanges] == [set(), set(), {"irregular-stream"}]


def test_nested_schemas(play):
    exchanges, grid = play("nested-schemas")
    assert [b'"$ref"' in bytes(exchange.request_body) for exchange in exchanges] == [True, True, False]
    assert grid == {"create_order": ["exact", "exact", "rewritten"]}
    assert [x.reply.tool_calls[0].arguments["ship_to"] for x in exchanges] == [
        {"city": "Lisbon", "service": "express"}
    ] * 3


def test_strict_losses(play):
    exchanges, grid = play("strict-losses")
    lost = [{f.pointer.rpartition("/")[2] for f in x.request_findings if f.severity != "info"} for x in exchanges]
    assert lost == [set(), {"uniqueItems"}, {"uniqueItems", "minimum", "maximum"}]
    assert grid == {"book_table": ["exact", "lossy", "lossy"]}


def test_leaked_xml(play):
    (recovered, untouched, bare), _ = play("leaked-xml")
    assert recovered.reply.tool_calls[0].arguments == {"city": "Paris", "unit": "celsius", "days": 3}
    assert '<xai:function_call name="get_weather">' in untouched.reply.text
    assert untouched.reply.tool_calls == bare.reply.tool_calls == []
    assert codes(bare)


def test_cut_off_arguments(play):
    (whole, *cut), _ = play("cut-off-arguments")
    assert whole.reply.tool_calls[0].arguments
    for exchange in cut:
        assert (exchange.status, exchange.reply.stop_reason) == (200, "length")
        with pytest.raises(json.JSONDecodeError):
            json.loads(exchange.reply.tool_calls[0].arguments_text)


@pytest.mark.django_db
def test_the_lesson_is_served_and_an_unknown_example_is_not(client):
    assert EXAMPLES["strict-losses"].look_for in client.get("/examples/strict-losses/lesson/").text
    assert client.post("/examples/nothing/start/").status_code == 404
