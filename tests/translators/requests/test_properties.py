"""Seeded property tests."""

import copy
import random

import pytest

from tests.translators.requests.samples import (
    BERTHS,
    STATE,
    TIDE,
    call,
    chat,
    needs_recordings,
    recorded,
    result,
    said,
    signed_history,
)
from translators.errors import InputError
from translators.parts import Reasoning
from translators.pointers import resolve_pointer
from translators.profiles import issuer_of
from translators.providers import PROVIDERS
from translators.registry import DIALECTS
from translators.request_codec.wire import levels
from translators.requests import check_request, detect_request_dialect, encode_request, parse_request, parse_target
from translators.target import Target
from translators.tool import Tool

TEXTS = ["Hello.", "", " ", "naïve ☃ \u2028", '{"a": 1}', "Error: no", "line\r\nline"]
VALUES = [*TEXTS, 0, None, True, [1, "a"], {}, {"output": 1}, {"error": "x", "b": 2}, {"$ref": "#"}, {"hour": 12}]
JUNK = [None, True, 7, 1.5, "", "text", [], [None], [[]], [{}], {}, {"type": []}, {"type": {}, "text": 1}, {"role": {}}]
TOOLS = [TIDE, BERTHS, Tool(name="bare"), Tool(name="9" + "long" * 40, description="Long.", parameters=TIDE.parameters)]
MODELS = ["m", "claude-sonnet-5-6", "claude-sonnet-4-5", "gpt-6.2-sol", "gemini-2.5-flash", "grok-4.7"]


def any_target(rng, dialect):
    return Target(
        dialect,
        provider=rng.choice([None, None, rng.choice(list(PROVIDERS))]),
        model=rng.choice(MODELS),
        strict=rng.random() < 0.3,
        stream=rng.random() < 0.5,
        max_tokens=rng.choice([None, 500]),
        temperature=rng.choice([None, 0, 0.7]),
        reasoning_effort=rng.choice([None, None, "none", "low", "high"]),
        legacy_functions=dialect == "openai-chat" and rng.random() < 0.2,
        ask_for_native_calls=rng.random() < 0.2,
    )


def any_conversation(rng, target):
    messages = [said("user", "Hello.")]
    for turn in range(rng.randrange(5)):
        source = rng.choice([target, Target(rng.choice(list(DIALECTS)), host="elsewhere.test")])
        reasoning, on_call = STATE[source.dialect]
        calls = [
            call(
                f"t{turn}c{position}",
                rng.choice([*(tool.name for tool in TOOLS), "gone tool"]),
                provider_id=rng.choice([None, f"id{turn}x{position}abcd", f"id{turn}y{position}abcd"])
                if source is target
                else rng.choice([None, "same", "functions.add:0", "x" * 70]),
                opaque=on_call if position == 0 else {},
                **rng.choice([{}, {"arguments": None, "arguments_text": '{"cut'}, {"arguments_text": ""}]),
            )
            for position in range(rng.randrange(4))
        ]
        thoughts = [Reasoning(opaque=reasoning)] * rng.randrange(2)
        messages.append(said("assistant", *thoughts, rng.choice(TEXTS), *calls, issuer=issuer_of(source)))
        answered = rng.sample(calls, rng.choice([len(calls), len(calls), len(calls) // 2]))
        results = [result(each.id, rng.choice(VALUES), is_error=rng.random() < 0.2) for each in answered]
        following = [said("tool", *results), said(rng.choice(["user", "user", "system"]), *rng.sample(TEXTS, 2))]
        messages += rng.choice([following, following[:1], following[::-1]])
    tools = tuple(rng.sample(TOOLS, rng.randrange(len(TOOLS) + 1)))
    return chat(
        *messages,
        tools=tools,
        choice=rng.choice(["auto", "none", "required", "named"]) if tools else "auto",
        name=tools[0].name if tools else None,
        system=rng.choice(TEXTS),
        parallel_calls=rng.choice([None, True, False]),
    )


def assert_stable(conversation, target):
    first = encode_request(conversation, target)
    base = Target(target.dialect, target.provider, target.model)
    lane = parse_target(first.body, base, first.path)
    second = encode_request(parse_request(first.body, lane), lane)
    assert (second.body, second.path, second.headers) == (first.body, first.path, first.headers)


@pytest.mark.parametrize("dialect", DIALECTS)
def test_encode_parse_encode_is_stable(dialect):
    rng = random.Random(dialect)
    for _ in range(150):
        target = any_target(rng, dialect)
        assert_stable(any_conversation(rng, target), target)


@needs_recordings
def test_recorded_requests_are_stable():
    for _, body, target in recorded("*request.json"):
        assert_stable(parse_request(body, target), target)


@pytest.mark.parametrize("dialect", DIALECTS)
def test_a_damaged_request_gives_findings_that_point_into_it(dialect):
    rng = random.Random(dialect)
    target = Target(dialect, model="m", strict=True, max_tokens=9, reasoning_effort="low")
    whole = encode_request(
        signed_history(target).model_copy(update={"tool_choice": chat(choice="named", name="get_tide").tool_choice}),
        target,
    ).body
    found = 0
    for _ in range(250):
        body = copy.deepcopy(whole)
        holder = rng.choice([item for level in levels(body) for item in level if item])
        holder[rng.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))] = rng.choice(JUNK)
        assert detect_request_dialect(body) in (None, *DIALECTS)
        try:
            findings = check_request(body, target)
        except InputError as error:
            pytest.fail(f"One damaged field should not stop the check: {error}")
        encode_request(parse_request(body, target), parse_target(body, target))
        for finding in findings:
            resolve_pointer(body, finding.pointer)
        found += bool(findings)
    assert found > 50
