"""The server dies or is told to stop while a reply is streaming."""

import re
import threading
import time
from contextlib import suppress

from websockets.exceptions import ConnectionClosed

from tests.support.cluster import read_until
from tests.support.owner import Owner
from tests.support.provider import Script, chat_call, chat_fragment
from tests.support.waiting import wait_until

NUMBERED = re.compile(r"#(\d+);")


def drip():
    yield next(chat_call("t"))
    for number in range(100_000):
        yield chat_fragment(f"#{number};")
        time.sleep(0.001)


def test_after_a_kill_the_run_reads_interrupted_and_holds_all_that_was_seen(server, provider):
    provider.scripts.append(Script(drip()))
    owner = Owner(server)
    [session] = owner.make_sessions(provider.url, [["m"]])
    with owner.watch(session) as viewer:
        owner.run(session)
        seen = read_until(viewer, "#150;")
        server.kill()
        with suppress(ConnectionClosed):
            for message in viewer:
                seen += message
    server.start()
    page = owner.http.get(f"/s/{session}/").text
    [stored] = owner.stored("exchange.read_body().decode()")
    assert owner.endings(1) == ["interrupted"]
    assert set(NUMBERED.findall(seen)) <= set(NUMBERED.findall(stored))
    assert [text for text in ('data-state="failed"', "Interrupted", "#150;") if text not in page] == []
    assert len(provider.received) == 1


def test_sigterm_ends_runs_and_hangs_up(server, provider):
    provider.answer(*chat_call("t", '{"a": "kept', threading.Event()))
    owner = Owner(server)
    [session] = owner.make_sessions(provider.url, [["m", "m"]])
    with owner.watch(session) as viewer:
        owner.run(session)
        wait_until(lambda: owner.query("SELECT count(*) FROM runs_exchange WHERE state = 'streaming'") == [(2,)])
        read_until(viewer, "kept")
        server.stop()
    assert provider.hung_up.wait(60)
    rows = owner.stored("[exchange.ending, exchange.ending_detail, 'kept' in exchange.reply.model_dump_json()]")
    assert rows == [["interrupted", "The server was shut down.", True]] * 2
