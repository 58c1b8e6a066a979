import gzip
import json
import logging
import socket
import threading

import pytest

from playground.runs.models import Exchange
from playground.sessions.draft import Lane
from tests.support.dialects import LANEFULS
from tests.support.engine import settle
from tests.support.provider import RESET, chat_call, chat_frame
from tests.support.sessions import HTMX, lane_at, make_session
from tests.support.waiting import wait_until

ARGUMENTS = ('{"city": "Pa', 'ris", "unit": "celsius", "days": 3}')
JSON = {"content-type": "application/json"}


@pytest.mark.parametrize("stream", [True, False])
@pytest.mark.parametrize("dialects", LANEFULS)
def test_every_dialect_runs_on_the_simulator(run, stream, dialects):
    exchanges = run(make_session([Lane(dialect=d, model="single-call", stream=stream) for d in dialects]))
    calls = [[(call.name, call.arguments) for call in exchange.reply.tool_calls] for exchange in exchanges]
    assert calls == [[("get_weather", {"city": "Paris", "unit": "celsius", "days": 3})]] * len(dialects)
    assert {exchange.state for exchange in exchanges} == {"done"}


def test_the_record_is_what_crossed_the_wire(run, provider):
    body = list(chat_call("get_weather", *ARGUMENTS))
    provider.answer(*body, headers={"x-request-id": "req_1", "set-cookie": "a=b", "openai-organization": "acme"})
    [exchange] = run(make_session([lane_at(provider.url, key="sk-0123456789abcdef")]))
    [request] = provider.received
    assert (request.path, request.body) == ("/v1/chat/completions", bytes(exchange.request_body))
    assert request.headers == exchange.request_headers | {
        "authorization": "Bearer sk-0123456789abcdef",
        "host": f"127.0.0.1:{provider.server_port}",
        "content-length": str(len(request.body)),
    }
    assert exchange.request_headers["authorization"] == "Bearer [hidden]"
    assert exchange.read_body() == b"".join(body)
    assert set(exchange.response_headers) == {"x-request-id", "server", "date", "transfer-encoding"}
    assert 0 < exchange.first_token_ms <= exchange.duration_ms
    assert [text for _, text in exchange.blocks[0].fragments] == list(ARGUMENTS)


def test_no_sampling_parameter_is_sent_unless_set(run, provider):
    provider.answer(*chat_call("get_weather", "{}"))
    run(make_session([lane_at(provider.url)]))
    run(make_session([lane_at(provider.url, temperature=0, extra_body={"top_p": 0.5})]))
    unset, chosen = (json.loads(request.body) for request in provider.received)
    assert {name: chosen[name] for name in chosen.keys() - unset.keys()} == {"temperature": 0, "top_p": 0.5}


def test_a_compressed_reply_is_stored_inflated(run, provider):
    body = b"".join(chat_call("get_weather", *ARGUMENTS))
    packed = gzip.compress(body)
    provider.answer(packed[:30], packed[30:], headers={"content-encoding": "gzip"})
    [exchange] = run(make_session([lane_at(provider.url)]))
    assert (exchange.state, exchange.read_body()) == ("done", body)


@pytest.mark.parametrize(
    ("status", "headers", "body", "shown"),
    [
        (401, JSON, b'{"error": {"message": "Incorrect API key"}}', ["did not accept the key", "Incorrect API key"]),
        (429, JSON | {"retry-after": "17"}, b'{"error": {"message": "Slow down"}}', ["wait 17 s", "Slow down"]),
        (502, {"content-type": "text/html"}, b"<html><title>Bad Gateway</title></html>", ["HTTP 502", "Bad Gateway"]),
        (307, {"location": "/elsewhere"}, b"", ["redirect"]),
    ],
)
def test_an_http_failure_is_explained_in_its_lane(client, run, provider, status, headers, body, shown):
    provider.answer(body, status=status, headers=headers)
    session = make_session([lane_at(provider.url), Lane(model="single-call")])
    assert [exchange.state for exchange in run(session)] == ["failed", "done"]
    page = client.get(session.get_absolute_url()).text
    assert [text for text in [*shown, "Retry"] if text not in page] == []
    assert len(provider.received) == 1


def test_a_missing_key_names_its_variable(run):
    [exchange] = run(make_session([Lane(connection="anthropic", provider="anthropic", dialect="anthropic")]))
    assert (exchange.state, exchange.ending) == ("failed", "unsent")
    assert "ANTHROPIC_API_KEY" in exchange.failure.detail


def test_a_refused_connection_is_named(run):
    with socket.socket() as bound_but_deaf:
        bound_but_deaf.bind(("127.0.0.1", 0))
        [exchange] = run(make_session([lane_at(f"http://127.0.0.1:{bound_but_deaf.getsockname()[1]}/v1")]))
    assert exchange.ending == "unreachable"
    assert "refused" in exchange.failure.detail


def test_a_stalled_reply_times_out_and_keeps_what_came(run, provider, settings):
    settings.PROVIDER_STALL_TIMEOUT_S = 1
    provider.answer(chat_frame({"content": "Let me"}), threading.Event())
    [exchange] = run(make_session([lane_at(provider.url)]))
    assert (exchange.ending, exchange.reply.text) == ("timed-out", "Let me")


def test_a_broken_connection_keeps_the_partial_call(run, provider):
    provider.answer(*chat_call("get_weather", ARGUMENTS[0], RESET))
    [exchange] = run(make_session([lane_at(provider.url)]))
    [call] = exchange.reply.tool_calls
    assert (exchange.ending, call.arguments_text, call.arguments) == ("broken", ARGUMENTS[0], None)


def test_stopping_a_lane_hangs_up_and_spares_the_others(client, engine, provider):
    release = threading.Event()
    provider.answer(*chat_call("get_weather", ARGUMENTS[0], release, ARGUMENTS[1]))
    session = make_session([lane_at(provider.url), lane_at(provider.url)])
    client.post(f"/s/{session.id}/run/", headers=HTMX)
    wait_until(lambda: Exchange.objects.filter(state="streaming").count() == 2)
    client.post(f"/s/{session.id}/runs/1/stop/{session.draft.lanes[0].id}/", headers=HTMX)
    assert provider.hung_up.wait(60)
    release.set()
    settle(engine)
    stopped, spared = Exchange.objects.order_by("id")
    assert (stopped.state, spared.state) == ("cancelled", "done")
    assert "stream-cut" not in {finding.code for finding in stopped.reply.findings}


def test_retry_uses_the_lane_as_it_is_now(client, engine, run):
    session = make_session([Lane(model="rate-limit")])
    [failed] = run(session)
    session.draft.lanes[0].model = "single-call"
    session.save()
    client.post(f"/s/{session.id}/exchanges/{failed.id}/retry/", headers=HTMX)
    settle(engine)
    assert list(Exchange.objects.order_by("id").values_list("state", flat=True)) == ["failed", "done"]
    assert 'data-state="done"' in client.get(session.get_absolute_url()).text


def test_an_earlier_run_keeps_its_inputs(client, run):
    session = make_session(system="Be brief.")
    run(session)
    session.draft.system = "Be thorough."
    session.save()
    run(session)
    page = client.get(f"/s/{session.id}/?run=1").text
    assert ("Be brief." in page, "Be thorough." in page) == (True, False)
    client.post(f"/s/{session.id}/runs/1/restore/", headers=HTMX)
    session.refresh_from_db()
    assert session.draft.system == "Be brief."


def test_the_log_traces_tools_status_and_calls_but_no_key(run, provider, caplog):
    provider.answer(*chat_call("get_weather", *ARGUMENTS))
    with caplog.at_level(logging.INFO, "playground"):
        run(make_session([lane_at(provider.url, key="sk-0123456789abcdef")]))
    assert "tools ['get_weather', 'search_docs']" in caplog.text
    assert "status 200, calls ['get_weather']" in caplog.text
    assert "0123456789" not in caplog.text
