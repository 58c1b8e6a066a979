"""Ended exchanges made from wire bytes, with no database."""

import json

from playground.base.endings import Ending
from playground.engine.recorder import Recorder
from playground.runs.models import Chunk, Exchange
from playground.sessions import examples
from playground.sessions.draft import Lane


def exchange_from(body, status=200, ending=Ending.FINISHED, tools=None, **settings):
    lane, conversation = Lane(**settings), examples.weather_demo().conversation()
    if tools is not None:
        conversation = conversation.model_copy(update={"tools": tuple(tools)})
    exchange = Exchange(lane=lane, target=lane.target(), status=status).with_values(conversation=conversation)
    Recorder(exchange).record_whole([Chunk(body, 1.0)], ending)
    return exchange


def exchange_with(*calls, text=None, **options):
    """Each call is a name and its arguments, as a value or as the text on the wire."""
    wire_calls = [
        {"id": f"c{n}", "function": {"name": name, "arguments": value if isinstance(value, str) else json.dumps(value)}}
        for n, (name, value) in enumerate(calls)
    ]
    choice = {"message": {"content": text, "tool_calls": wire_calls}, "finish_reason": "stop"}
    return exchange_from(json.dumps({"choices": [choice]}).encode(), **options)
