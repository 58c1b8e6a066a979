"""A small agent that talks to the simulator."""

from dataclasses import replace

import httpx

from playground.simulator.transport import BASE_URL, TRIAL_HEADER, SimulatorTransport
from tests.translators.requests.samples import TIDE, said
from tests.translators.turns.exchanges import read_exchange
from translators import Target, ToolResult, encode_request
from translators.conversation import Conversation

WIND = TIDE.model_copy(update={"name": "get_wind", "description": "The wind at a port."})
OPENING = Conversation(
    system="You help sailors.",
    tools=(TIDE, WIND),
    messages=(said("user", "Get the tide in Paris and the wind in Tokyo."),),
)


def request(conversation, target):
    sent = encode_request(conversation, target)
    return read_exchange(sent.body, target, sent.path)


async def ask(conversation, target, trial=0):
    """The exchange, answered. Each trial gets other ids."""
    sent = encode_request(conversation, target)
    async with httpx.AsyncClient(transport=SimulatorTransport(pace=0), trust_env=False) as client:
        headers = {**sent.headers, TRIAL_HEADER: str(trial)}
        response = await client.post(BASE_URL + sent.path, json=sent.body, headers=headers)
    return read_exchange(sent.body, target, sent.path).answered(response.content, response.status_code)


def go_on(conversation, exchange, content="18"):
    """Append the reply, then the results of its calls or else another question."""
    reply = exchange.turn.reply
    later = conversation.after(reply, [ToolResult(call_id=call.id, content=content) for call in reply.tool_calls])
    return later if reply.tool_calls else adding(later, said("user", f"And the tide on day {len(later.messages)}?"))


def adding(conversation, *messages):
    return with_messages(conversation, *conversation.messages, *messages)


def with_messages(conversation, *messages):
    return conversation.model_copy(update={"messages": messages})


async def run(dialect, turns, scenario="single-call", *, opening=OPENING, trial=0, view=lambda each: each):
    """The exchanges, and the whole history after them. `view` makes of a history what is sent."""
    conversation, exchanges = opening, []
    for turn in range(turns):
        exchanges.append(await ask(view(conversation), Target(dialect, model=scenario), trial))
        assert exchanges[-1].turn.reply.error is None
        conversation = go_on(conversation, exchanges[-1], f"Reading {turn}")
    return exchanges, conversation


def unanswered(exchange):
    return replace(exchange, answer=None, turn=replace(exchange.turn, reply=None))
