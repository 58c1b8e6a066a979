"""Fills a server with a little of everything that can be stored. Replies are simulated or scripted."""

import json
import sqlite3
import threading
from contextlib import closing

from tests.compatibility.releases import recorded
from tests.compatibility.using import export, post, upload, wait_for_exchanges
from tests.fixtures.releases.write import KEY, PASSWORD
from tests.support.accounts import http_client
from tests.support.provider import chat_call, chat_frame
from tests.support.waiting import wait_until

_HISTORY = [
    {"role": "user", "parts": [{"type": "text", "text": "Weather in Oslo?\u2028\x00"}]},
    {
        "role": "assistant",
        "parts": [{"type": "call", "id": "call_1", "name": "get_weather", "arguments": {"city": "Oslo"}}],
    },
    {"role": "tool", "parts": [{"type": "result", "call_id": "call_1", "content": "4 °C"}]},
    {"role": "assistant", "parts": [{"type": "text", "text": "It is 4 °C."}]},
    {"role": "user", "parts": [{"type": "text", "text": "And the weather in Paris?"}]},
]
_NOT_UTF8 = b': caf\xe9 \x00\xff\r\n\r\ndata: {"choices":[{"delta":{"content":"d\xe9j\xe0 vu"}}]}\r\n\r\n'
_CAPTURE = (
    b"POST /v1/chat/completions HTTP/1.1\r\nHost: gateway.invalid\r\n\r\n"
    b'{"model": "m",  "messages": [{"role": "user", "content": "Hello"}]}\r\n\r\n'
    b"HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\n\r\n"
    + b"".join(chat_call("get_weather", '{"city": ', "7}"))
)


def fill(server, provider):
    """Start the server, use it as two people, and kill it in the middle of a reply."""
    server.environment["DJANGO_SUPERUSER_PASSWORD"] = PASSWORD
    server.manage("createsuperuser", "--no-input", "--username", "admin", "--email", "admin@example.com")
    server.run_python(f"User.objects.create_user('member', password={PASSWORD!r})")
    server.start()
    try:
        with closing(sqlite3.connect(server.data_dir / "toolwire.sqlite3")) as rows:
            _compare_and_share(http_client(server, "admin", PASSWORD), rows)
            _use_a_gateway(http_client(server, "member", PASSWORD), rows, provider)
    finally:
        server.kill()


def _start_session(client, title, *lanes, **changes):
    file = recorded("0.1.0.toolwire.json")
    inputs = file["inputs"] | {"messages": _HISTORY, "lanes": lanes} | changes
    return upload(client, "/sessions/import/", json.dumps(file | {"title": title, "inputs": inputs, "runs": []}))


def _simulated(lane_id, dialect, model, **settings):
    return {"id": lane_id, "connection": "simulator", "dialect": dialect, "model": model, **settings}


_SAME_LANE = _simulated("a", "anthropic", "reasoning", stream=False)


def _compare_and_share(client, rows):
    lanes = _SAME_LANE, _simulated("b", "bedrock-converse", "single-call")
    key = _start_session(client, "Turns and forks", *lanes, auto_continue=True, turn_limit=2)
    post(client, f"/s/{key}/run/")
    second_turn = next(each for each in wait_for_exchanges(client, key, 4) if each["parent"])
    (source,) = rows.execute("SELECT min(id) FROM runs_exchange WHERE parent_id IS NOT NULL").fetchone()
    fork, history = f"/s/{key}/turns/{source}/fork/", json.dumps(second_turn["conversation"]["messages"])
    post(client, fork, base=history, lane="new", connection="simulator", dialect="ollama", model="single-call")
    wait_for_exchanges(client, key, 5)
    post(client, fork, base=history, lane=second_turn["lane"]["id"], **{"m6-0-text": "30 °C"})
    wait_for_exchanges(client, key, 6)
    post(client, f"/s/{key}/links/", kind="live")
    post(client, f"/s/{key}/links/", kind="snapshot")
    upload(client, "/inspect/open/", _CAPTURE)


def _use_a_gateway(client, rows, provider):
    # The prompt and the lane are the other user's, so equal bytes have two owners.
    key = _start_session(client, "The same prompt", _SAME_LANE, auto_continue=False)
    post(client, f"/s/{key}/repeat/start/", trials=2, concurrency=1)
    wait_for_exchanges(client, key, 2)

    post(client, "/connections/new/", provider="custom", name="Gateway", base_url=provider.url, key=KEY)
    lane = {"id": "g", "connection": "provider", "provider": "custom", "model": "m"}
    key = _start_session(client, "Odd bytes and a crash", lane, auto_continue=False)
    provider.answer(_NOT_UTF8, chat_frame(finish_reason="stop"), b"data: [DONE]\n\n")
    goes_on = threading.Event()
    provider.answer(*chat_call("get_weather", '{"city":', goes_on, ' "Par', threading.Event()))
    post(client, f"/s/{key}/run/")
    wait_for_exchanges(client, key, 1)
    post(client, f"/s/{key}/run/")
    wait_until(lambda: b"city" in _arrived(client, key))
    goes_on.set()
    wait_until(lambda: b"Par" in _arrived(client, key))


def _arrived(client, key):
    return json.loads(export(client, key))["runs"][-1]["exchanges"][0]["response_body"]["text"].encode()
