"""A coding agent's conversation: 60 tools and, at 200 turns, 1.2 MB. The text is seeded, and no two turns share any."""

import json
import random
import string

from playground.sessions.draft import Draft, Lane, ToolEntry
from translators import DIALECTS
from translators.conversation import Message
from translators.parts import Text, ToolCall, ToolResult
from translators.tool import Tool

RESULT_LINES = 104


class _Writer:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.vocabulary = [self._word() for _ in range(5_000)]

    def _word(self):
        return "".join(self.random.choices(string.ascii_lowercase, k=self.random.randint(3, 10)))

    def words(self, count):
        return self.random.choices(self.vocabulary, k=count)

    def prose(self, count):
        return " ".join(self.words(count)).capitalize() + "."

    def code(self, lines):
        return "\n".join('    {} = {}.{}("{}", {})'.format(*self.words(5)) for _ in range(lines))


def agent_tools(count=60, seed=0):
    writer = _Writer(seed)

    def tool(number):
        kinds = [{"type": "string"}, {"type": "integer", "minimum": 0}, {"type": "boolean"}, {"type": "string"}]
        names = ["path", *(f"{word}_{place}" for place, word in enumerate(writer.words(7)))]
        properties = {name: {**kinds[at % 4], "description": writer.prose(8)} for at, name in enumerate(names)}
        schema = {"type": "object", "properties": properties, "required": ["path"]}
        return Tool(name=f"tool_{number}", description=writer.prose(30), parameters=schema)

    return [ToolEntry(id=f"t{number}", tool=tool(number)) for number in range(count)]


def agent_messages(turns=200, seed=0, result_lines=RESULT_LINES):
    """A task, then for each turn a remark with a call, and the call's result."""
    writer = _Writer(seed)
    messages = [Message(role="user", parts=(Text(text=writer.prose(60)),))]
    for turn in range(turns):
        arguments, call_id = {"path": "/".join(writer.words(3)) + ".py"}, f"call_{turn}"
        call = ToolCall(id=call_id, name=f"tool_{turn % 60}", arguments_text=json.dumps(arguments), arguments=arguments)
        messages.append(Message(role="assistant", parts=(Text(text=writer.prose(20)), call)))
        messages.append(Message(role="tool", parts=(ToolResult(call_id=call_id, content=writer.code(result_lines)),)))
    return messages


def agent_draft(turns=200, *, tools=60, lanes=None, seed=0, result_lines=RESULT_LINES):
    """With no `lanes`, one simulated lane for each dialect."""
    if lanes is None:
        lanes = [Lane(dialect=dialect, model="single-call") for dialect in list(DIALECTS)[:8]]
    system = _Writer(seed + 1).prose(1_000)
    return Draft(
        tools=agent_tools(tools, seed), system=system, messages=agent_messages(turns, seed, result_lines), lanes=lanes
    )


def as_file(draft):
    inputs = draft.model_dump(mode="json")
    return json.dumps({"format": "toolwire-session", "version": 1, "title": "Agent", "inputs": inputs}).encode()
