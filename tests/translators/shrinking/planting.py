"""An agent's request in any dialect, and culprits to plant in it. The benchmark uses these too."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from random import Random

from translators.conversation import Conversation, Message
from translators.parts import Text, ToolCall, ToolResult
from translators.pointers import join_pointer, resolve_pointer
from translators.registry import DIALECTS
from translators.request_codec.tool_shapes import functions_of
from translators.requests import encode_request
from translators.requests.parsing import read_request
from translators.target import Target
from translators.tool import Tool

WORDS = ("harbour", "tide", "berth", "cargo", "pilot", "anchor", "chart", "crew", "signal", "route", "depth", "fuel")
SCHEMAS = (
    {"type": "string"},
    {"type": "string", "enum": ["north", "south", "east"]},
    {"type": "integer", "minimum": 0},
    {"type": "boolean"},
    {"type": "array", "items": {"type": "string"}},
    {"type": "object", "properties": {"lat": {"type": "number"}, "lon": {"type": "number"}}, "required": ["lat"]},
)
MARK = "zebra"


def target_of(dialect, **settings):
    return Target(dialect, model="single-call", **{"max_tokens": 1000, "as_authored": True} | settings)


def prose(random, words):
    return " ".join(random.choices(WORDS, k=words))


def agent_conversation(tools=60, turns=20):
    """Tools of 8 properties each. A turn is one message, and every round of four has a call and its result."""
    random = Random(tools)
    offered = []
    for number in range(tools):
        properties = {
            name: random.choice(SCHEMAS) | {"description": prose(random, 6)} for name in random.sample(WORDS, 8)
        }
        schema = {"type": "object", "properties": properties, "required": list(properties)[:3]}
        offered.append(Tool(name=f"{random.choice(WORDS)}_{number}", description=prose(random, 20), parameters=schema))
    messages = []
    for number in range(turns // 4):
        calls = [
            ToolCall(id=f"call_{number}_{at}", name=random.choice(offered).name, arguments={"query": prose(random, 3)})
            for at in range(1 + number % 2)
        ]
        calls = [call.model_copy(update={"arguments_text": json.dumps(call.arguments)}) for call in calls]
        messages += [
            Message(role="user", parts=(Text(text=prose(random, 15)),)),
            Message(role="assistant", parts=(Text(text=prose(random, 5)), *calls)),
            Message(role="tool", parts=tuple(ToolResult(call_id=call.id, content=prose(random, 80)) for call in calls)),
            Message(role="assistant", parts=(Text(text=prose(random, 25)),)),
        ]
    messages.append(Message(role="user", parts=(Text(text="What next?"),)))
    return Conversation(system=prose(random, 300), messages=tuple(messages), tools=tuple(offered))


@cache
def _agent_content(dialect, tools, turns, strict):
    return encode_request(
        agent_conversation(tools, turns), target_of(dialect, strict=strict, as_authored=not strict)
    ).content


def agent_request(dialect, tools=60, turns=20, strict=False):
    return json.loads(_agent_content(dialect, tools, turns, strict))


@dataclass
class Planted:
    # The report must point at each of these, and at nothing else.
    pointers: list[str]
    fails: Callable[[dict], bool]


def having(text):
    return lambda body: text in json.dumps(body)


def strings_in(value, pointer=""):
    if isinstance(value, str):
        yield pointer, value
    elif isinstance(value, dict | list):
        for key, held in value.items() if isinstance(value, dict) else enumerate(value):
            yield from strings_in(held, join_pointer(pointer, key))


def put(body, pointer, value):
    holder, _, key = pointer.rpartition("/")
    resolve_pointer(body, holder)[key] = value


def plant_keyword(body, dialect, random):
    schema, pointer = random.choice(functions_of(body)).schema
    name = random.choice(list(schema["properties"]))
    schema["properties"][name] = {"type": "integer", "description": "A count.", "multipleOf": 5}
    return Planted([f"{pointer}/properties/{name}/multipleOf"], having('"multipleOf"'))


def plant_property(body, dialect, random):
    schema, pointer = random.choice(functions_of(body)).schema
    members = list(schema["properties"].items())
    members.insert(random.randrange(len(members)), (MARK, {"type": "integer"}))
    schema["properties"] = dict(members)
    return Planted([f"{pointer}/properties/{MARK}"], having(MARK))


def _tools(functions):
    names = {function.name for function in functions}
    pointers = [function.pointer.removesuffix("/function").removesuffix("/toolSpec") for function in functions]
    return Planted(pointers, lambda body: names <= {function.name for function in functions_of(body)})


def plant_tool(body, dialect, random):
    return _tools(random.sample(functions_of(body), 1))


def plant_two_tools(body, dialect, random):
    return _tools(random.sample(functions_of(body), 2))


def plant_message(body, dialect, random):
    field = DIALECTS[dialect].parser.HISTORY_FIELD
    short = [pointer for pointer, text in strings_in(body[field], f"/{field}") if text.count(" ") in (4, 14, 24)]
    put(body, pointer := random.choice(short), f"A {MARK}.")
    return Planted([pointer], having(MARK))


def plant_part(body, dialect, random):
    """A call to a tool that is gone. It can only be named together with its result."""
    reader = read_request(body, target_of(dialect))[1]
    parts = [each for turn in reader.turns for each in zip(turn.parts, turn.pointers, strict=True)]
    call, at = random.choice([(part, pointer) for part, pointer in parts if isinstance(part, ToolCall)])
    answer = next(pointer for part, pointer in parts if isinstance(part, ToolResult) and part.call_id == call.id)
    for place in (at, answer):
        for pointer, text in list(strings_in(resolve_pointer(body, place), place)):
            if text == call.name:
                put(body, pointer, MARK)
    return Planted([at, answer], having(MARK))


def plant_text(body, dialect, random):
    pointer, text = random.choice([each for each in strings_in(body) if each[1].count(" ") >= 79])
    words = text.split()
    words.insert(random.randrange(len(words)), MARK)
    put(body, pointer, " ".join(words))
    return Planted([pointer], having(MARK))


def plant_setting(body, dialect, random):
    groups = [f"/{name}" for name in body if name.lower().endswith(("generationconfig", "_config", "ceconfig"))]
    put(body, pointer := f"{random.choice(['', *groups])}/seed", 7)
    return Planted([pointer], having('"seed"'))


def plant_setting_and_keyword(body, dialect, random):
    setting, keyword = plant_setting(body, dialect, random), plant_keyword(body, dialect, random)
    return Planted(setting.pointers + keyword.pointers, lambda body: setting.fails(body) and keyword.fails(body))


SINGLES = {
    "keyword": plant_keyword,
    "property": plant_property,
    "tool": plant_tool,
    "message": plant_message,
    "part": plant_part,
    "text": plant_text,
    "setting": plant_setting,
}
PAIRS = {"two tools": plant_two_tools, "setting and keyword": plant_setting_and_keyword}


def planted_request(kind, dialect, seed, **size):
    body = agent_request(dialect, **size)
    return body, (SINGLES | PAIRS)[kind](body, dialect, Random(f"{kind} {dialect} {seed}"))
