import itertools
import json
from pathlib import Path

import pytest

from tests.support.dialects import WITH_SDK
from tests.translators.requests.samples import (
    BERTHS,
    RECORDINGS,
    TIDE,
    chat,
    needs_recordings,
    recorded,
    signed_history,
)
from tests.translators.requests.sdk_types import EXTENSIONS, sdk_problems
from translators.decoding import Decoder
from translators.parts import ToolResult
from translators.pointers import resolve_pointer
from translators.reading.tools import read_tools
from translators.registry import DIALECTS
from translators.requests import encode_request, parse_request
from translators.target import Target
from translators.tool import Tool

# The SDK warns, and does not fail, when an enum's value is unknown.
pytestmark = pytest.mark.filterwarnings("error:.*is not a valid")

A_CALL = {
    "openai-chat": "/messages/2/tool_calls/0/function",
    "openai-responses": "/input/3",
    "anthropic": "/messages/1/content/2",
    "gemini": "/contents/1/parts/2/functionCall",
    "gemini-interactions": "/input/3",
    "bedrock-converse": "/messages/1/content/2/toolUse",
    "ollama": "/messages/2/tool_calls/0/function",
    "cohere": "/messages/2/tool_calls/0/function",
}


def problems(conversation, target):
    return sdk_problems(target.dialect, encode_request(conversation, target).body)


@pytest.mark.parametrize("dialect", WITH_SDK)
def test_a_history_from_any_dialect_passes(dialect):
    for source in DIALECTS:
        assert problems(signed_history(Target(source, model="m")), Target(dialect, model="m")) == [], source


@pytest.mark.parametrize("dialect", WITH_SDK)
def test_every_choice_and_setting_passes(dialect):
    tools = (TIDE, BERTHS, Tool(name="bare"))
    models = ("claude-sonnet-4-5", "gemini-2.5-flash", "gpt-6.2-sol")
    choices = ("auto", "none", "required", "named")
    for model, choice, flag, effort in itertools.product(models, choices, (False, True), (None, "low")):
        conversation = chat(tools=tools, choice=choice, name=BERTHS.name, parallel_calls=not flag, system="Hi.")
        target = Target(dialect, model=model, strict=flag, stream=flag, max_tokens=9000, reasoning_effort=effort)
        assert problems(conversation, target) == []


@pytest.mark.parametrize("dialect", [dialect for dialect in WITH_SDK if dialect != "anthropic"])
def test_a_temperature_passes(dialect):
    assert problems(chat(), Target(dialect, model="m", temperature=0.5)) == []


def test_legacy_functions_pass():
    target = Target("openai-chat", model="m", legacy_functions=True)
    assert problems(signed_history(target), target) == []


@pytest.mark.parametrize("dialect", WITH_SDK)
@pytest.mark.parametrize("fault", [{"surprise": 1}, {"name": 7}])
def test_the_validation_fails_on_a_fault_deep_in_a_body(dialect, fault):
    target = Target(dialect, model="m")
    body = encode_request(signed_history(target), target).body
    a_call = resolve_pointer(body, A_CALL[dialect])
    assert a_call["name"] == "get_tide"
    assert sdk_problems(dialect, body | fault)
    a_call |= fault
    assert sdk_problems(dialect, body)


def test_the_docs_name_every_extension():
    page = (Path(__file__).resolve().parents[3] / "docs/providers.md").read_text(encoding="utf-8")
    assert [field for fields in EXTENSIONS.values() for field in fields if f"`{field}`" not in page] == []


@needs_recordings
@pytest.mark.parametrize("dialect", WITH_SDK)
def test_every_recorded_tool_file_passes(dialect):
    names = json.loads((RECORDINGS / "tools/SOURCES.json").read_bytes())
    fields = ("parameters", "parametersJsonSchema") if dialect == "gemini" else ("parameters",)
    assert names
    for name, strict, field in itertools.product(names, (False, True), fields):
        tools = tuple(read_tools((RECORDINGS / "tools" / name).read_bytes()))
        target = Target(dialect, model="m", strict=strict, profile_overrides={"gemini_schema_field": field})
        assert problems(chat(tools=tools), target) == [], name


def recorded_histories():
    for folder, body, target in recorded("*request.json"):
        yield folder.name, parse_request(body, target), target
    for folder, body, target in recorded("request.json"):
        conversation = parse_request(body, target)
        decoder = Decoder(target, tools=conversation.tools)
        decoder.feed(next(folder.glob("response.*")).read_bytes())
        decoder.close()
        results = [ToolResult(call_id=call.id, content="done") for call in decoder.reply.tool_calls]
        yield f"{folder.name} continued", conversation.after(decoder.reply, results), target


@needs_recordings
def test_every_recorded_history_passes_at_home_and_in_every_other_dialect():
    failures = {}
    for (name, conversation, home), dialect in itertools.product(recorded_histories(), WITH_SDK):
        target = home if dialect == home.dialect else Target(dialect, model="m")
        # Server tools go back as they came, and some have only a beta type.
        if found := problems(conversation.model_copy(update={"server_tools": ()}), target):
            failures[name, dialect] = found
    assert failures == {}
