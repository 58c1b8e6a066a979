"""The sweep ends what a dead process left, and nothing else."""

import threading

from playground.engine.sweeping import sweep
from playground.runs.models import Exchange
from tests.support.provider import chat_frame
from tests.support.sessions import HTMX, lane_at, make_session
from tests.support.waiting import wait_until


def test_a_late_heartbeat_ends_only_an_exchange_that_this_process_is_not_sending(client, engine, provider):
    provider.answer(chat_frame({"content": "So far"}), threading.Event())
    session = make_session([lane_at(provider.url)])
    client.post(f"/s/{session.id}/run/", headers=HTMX)
    exchange = wait_until(Exchange.objects.filter(state="streaming").first)
    sweep(0, sending={exchange.id})
    assert Exchange.objects.get().ending == ""
    sweep(0)
    assert Exchange.objects.get().ending == "interrupted"
