"""Providers that misbehave, all in one run beside a healthy lane."""

import itertools
import json
import sys
import threading
import time
import zlib

from tests.support.owner import Owner
from tests.support.provider import RESET, Script, chat_call, chat_frame

MEGABYTE = 1_000_000


def drip():
    while True:
        yield b": still here\n\n"
        time.sleep(0.05)


def bomb():
    """Two gigabytes of zeros."""
    packer = zlib.compressobj(wbits=zlib.MAX_WBITS | 16)
    yield packer.compress(bytes(MEGABYTE)) + packer.flush(zlib.Z_FULL_FLUSH)
    yield (packer.compress(bytes(MEGABYTE)) + packer.flush(zlib.Z_FULL_FLUSH)) * 2000


def play(server, provider, scripts):
    """Run a lane for each script, and return each one's ending and state."""
    scripts["healthy"] = Script(chat_call("search_docs", '{"query": "q"}'))
    provider.scripts.append(lambda request: scripts[json.loads(request.body)["model"]])
    owner = Owner(server)
    [session] = owner.make_sessions(provider.url, [list(scripts)])
    with owner.watch(session, max_queue=None):
        owner.run(session)
        owner.endings(len(scripts))
    assert owner.http.get(f"/s/{session}/").status_code == 200
    return owner, dict(zip(scripts, owner.query("SELECT ending, state FROM runs_exchange ORDER BY id"), strict=True))


def test_each_misbehaviour_has_a_named_outcome(start_server, provider):
    server = start_server(TOOLWIRE_STALL_TIMEOUT="4", TOOLWIRE_TOTAL_TIMEOUT="7")
    scripts = {
        "stalls": Script(chat_call("t", threading.Event())),
        "drips": Script(drip()),
        "resets": Script(chat_call("t", '{"a', RESET)),
        "redirects": Script(status=307, headers={"location": f"{provider.url}/elsewhere"}),
        "bad-utf8": Script(
            [chat_frame({"content": "café"}).replace(b"\\u00e9", b"\xe9"), chat_frame(finish_reason="stop")]
        ),
        "bad-gzip": Script([b"not gzip"], headers={"content-encoding": "gzip"}),
    }
    owner, outcomes = play(server, provider, scripts)
    assert outcomes == {
        "stalls": ("timed-out", "failed"),
        "drips": ("timed-out", "failed"),
        "resets": ("broken", "failed"),
        "redirects": ("finished", "failed"),
        "bad-utf8": ("finished", "done"),
        "bad-gzip": ("broken", "failed"),
        "healthy": ("finished", "done"),
    }
    assert len(provider.received) == len(outcomes)
    reply = dict(owner.stored("(exchange.lane.model, exchange.reply.model_dump_json())"))["bad-utf8"]
    assert "caf\ufffd" in reply
    assert "UTF-8" in reply


def test_endless_replies_are_kept_up_to_the_limit_in_bounded_memory(server, provider):
    scripts = {
        "never-ends": Script(itertools.repeat(chat_frame({"content": "x" * 20_000}))),
        "bomb": Script(bomb(), headers={"content-encoding": "gzip"}),
    }
    owner, outcomes = play(server, provider, scripts)
    assert list(outcomes.values()) == [("too-large", "failed"), ("too-large", "failed"), ("finished", "done")]
    assert owner.stored("len(exchange.read_body())")[:2] == [50 * MEGABYTE] * 2
    if sys.platform == "linux":
        assert owner.memory_mb("VmHWM") < 1000
