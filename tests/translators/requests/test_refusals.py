"""Each known refusal is named where it holds, nowhere else, and is not in what encoding writes."""

from dataclasses import replace

import pytest

from tests.translators.requests import bodies as b
from tests.translators.requests.bodies import (
    BEDROCK,
    CLAUDE,
    DEEPSEEK,
    GEMINI,
    GROQ,
    HI,
    MISTRAL,
    NOVA,
    OLD_CLAUDE,
    OPENAI,
    RESPONSES,
    assistant,
    text,
    user,
)
from tests.translators.requests.samples import chat, codes
from translators import DIALECTS, PROVIDERS, Target, check_request, encode_request, parse_request
from translators.findings.refusal_codes import ALL_CODES
from translators.requests import parse_target

IMAGE = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}
SOUND = {"type": "input_audio", "input_audio": {"data": "AAAA", "format": "mp3"}}
FILM = {"video": {"format": "mp4", "source": {"bytes": "AAAA"}}}
STORED_PICTURE = {"image": {"format": "png", "source": {"s3Location": {"uri": "s3://harbour/chart.png"}}}}
SAYING = {"role": "assistant", "content": "Well,"}
ADAPTIVE = {"type": "adaptive"}
RECORDS = [{"berth": 4}, {"berth": 9}]
CALLED = assistant(b.use())

MENDED = [
    (CLAUDE, b.messages(assistant(text(""), b.use()), user(b.used())), "empty-text /messages/1/content/0"),
    (CLAUDE, b.messages(SAYING, user(text(" ")), HI), "empty-text /messages/2/content/0"),
    (CLAUDE, b.messages(system=[text("")]), "empty-text /system/0"),
    (CLAUDE, b.messages(system=" "), "empty-text /system"),
    (CLAUDE, b.messages(SAYING, user(), HI), "empty-message /messages/2"),
    (CLAUDE, b.messages(CALLED, user(b.used(content="", is_error=True))), "empty-error-result /messages/2/content/0"),
    (CLAUDE, b.messages(CALLED, user(b.used(content=RECORDS))), "untyped-block /messages/2/content/0/content"),
    (CLAUDE, b.messages(assistant(b.use(input=None)), user(b.used())), "field-missing /messages/1/content/0"),
    (
        CLAUDE,
        b.messages(tools=[b.tool(f"t{n}", **b.MARK) for n in range(5)]),
        "cache-mark-refused /tools/4/cache_control",
    ),
    (CLAUDE, b.messages(tools=[b.tool(defer_loading=True)]), "deferred-tool-refused /tools/0"),
    (
        CLAUDE,
        b.messages(CALLED, user(b.used(content=[{"type": "tool_reference", "tool_name": "gone"}]))),
        "deferred-tool-refused /messages/2/content/0/content/0",
    ),
    (CLAUDE, b.messages(tools=[b.tool(annotations={"readOnlyHint": True})]), "field-refused /tools/0/annotations"),
    (CLAUDE, b.messages(tools=[b.tool(), {"type": "web_search"}]), "server-tool-refused /tools/1"),
    (CLAUDE, b.messages(thinking=b.BUDGET, tool_choice={"type": "any"}), "thinking-conflict /tool_choice"),
    (CLAUDE, b.messages(thinking=ADAPTIVE, temperature=0.3), "thinking-conflict /temperature"),
    (CLAUDE, b.messages(temperature=0.3, top_p=0.9), "sampling-conflict /temperature"),
    (CLAUDE, b.messages(temperature=1.5), "setting-out-of-range /temperature"),
    (
        CLAUDE,
        b.messages(thinking=ADAPTIVE, output_config={"effort": "xhigh"}),
        "setting-out-of-range /output_config/effort",
    ),
    (CLAUDE, b.messages({"role": "system", "content": "Be brief."}), "system-message-refused /messages/1"),
    (OPENAI, b.chat(SAYING | {"tool_calls": []}, HI), "empty-call-list /messages/1/tool_calls"),
    (OPENAI, b.chat({"role": "assistant", "content": None}, HI), "empty-message /messages/1"),
    (OPENAI, b.chat(b.calling(), b.answering(RECORDS)), "untyped-block /messages/2/content"),
    (OPENAI, b.chat(b.calling(), b.answering([{"type": "yacht"}])), "untyped-block /messages/2/content"),
    (OPENAI, b.chat(b.calling(), b.answering([text("A chart:"), IMAGE])), "result-not-text /messages/2/content/1"),
    (OPENAI, b.chat(b.calling("harbour.tide"), b.answering()), "call-name-refused /messages/1/tool_calls/0"),
    (OPENAI, {"messages": [HI], "parallel_tool_calls": False}, "setting-out-of-place /parallel_tool_calls"),
    (OPENAI, {"messages": [HI], "tool_choice": "auto"}, "setting-out-of-place /tool_choice"),
    (OPENAI, b.chat(user(SOUND)), "block-refused /messages/1/content/0"),
    (OPENAI, b.chat(tools=[{"type": "web_search"}]), "server-tool-refused /tools/0"),
    (OPENAI, b.chat(temperature=-1), "setting-out-of-range /temperature"),
    (replace(OPENAI, model="gpt-5-mini"), b.chat(max_tokens=9), "field-refused /max_tokens"),
    (DEEPSEEK, b.chat(tools=[]), "empty-tool-list /tools"),
    (DEEPSEEK, b.chat(user(IMAGE)), "block-refused /messages/1/content/0"),
    (GROQ, b.chat(SAYING | {"reasoning_content": "Hm."}, HI), "field-refused /messages/1/reasoning_content"),
    (RESPONSES, b.responses(b.reasoning(), HI), "reasoning-dangling /input/1"),
    (RESPONSES, b.responses(b.item(id="fc_1"), b.output()), "reasoning-missing /input/1"),
    (RESPONSES, b.responses(b.item(id="call_1"), b.output(), HI), "item-id-refused /input/1/id"),
    (RESPONSES, b.responses(b.reasoning(), b.item(id="fc_1"), b.output(), store=False), "item-not-stored /input/1"),
    (RESPONSES, b.responses(b.reasoning(summary=None), b.item(id="fc_1"), b.output()), "field-missing /input/1"),
    (RESPONSES, b.responses(b.item(), b.output(output=RECORDS)), "untyped-block /input/2/output"),
    (RESPONSES, b.responses(user(text("Hi."))), "untyped-block /input/1/content"),
    (RESPONSES, b.responses(tools=[b.flat(defer_loading=True)]), "deferred-without-search /tools/0"),
    (RESPONSES, b.responses(tools=[{"type": "web_search_20250305"}]), "server-tool-refused /tools/0"),
    (
        RESPONSES,
        b.responses(b.item(), b.output(output=[{"type": "input_file", "file_data": "data:audio/mpeg;base64,AA"}])),
        "block-refused /input/2/output/0",
    ),
    (
        Target("openai-responses", "deepseek", "deepseek-chat"),
        b.responses(b.item(), SAYING, b.item("call_2"), b.output(), b.output("call_2")),
        "calls-interleaved /input/2",
    ),
    (GEMINI, b.contents() | {"contents": [b.model_calls("a"), b.responding("a")]}, "opens-with-call /contents/0"),
    (GEMINI, b.contents(b.model_calls("a", "b"), b.responding("a"), b.responding("b")), "results-split /contents/3"),
    (GEMINI, b.contents({"role": "model", "parts": []}, b.ASKING), "empty-message /contents/1"),
    (GEMINI, b.contents(tools=[b.DECLARED, {"googleSearch": {}}]), "search-with-functions /tools/1/googleSearch"),
    (
        GEMINI,
        b.contents(tools=[{"googleSearch": {}}], toolConfig={"functionCallingConfig": {"mode": "ANY"}}),
        "setting-out-of-place /toolConfig/functionCallingConfig",
    ),
    (
        GEMINI,
        b.contents(tools=[{"functionDeclarations": [{"name": "tide", "strict": True}]}]),
        "field-refused /tools/0/functionDeclarations/0/strict",
    ),
    (BEDROCK, b.converse(user({"text": ""}, {"text": "So?"})), "empty-text /messages/1/content/0"),
    (
        NOVA,
        b.converse(toolConfig={"tools": [b.spec(description="")]}),
        "empty-text /toolConfig/tools/0/toolSpec/description",
    ),
    (
        NOVA,
        b.converse(assistant(b.tool_use()), user(b.tool_result({"json": RECORDS}))),
        "untyped-block /messages/2/content/0/toolResult/content/0",
    ),
    (
        NOVA,
        b.converse(assistant(b.tool_use()), user(b.tool_result(status="error"))),
        "empty-error-result /messages/2/content/0/toolResult",
    ),
    (
        NOVA,
        b.converse(assistant(b.tool_use()), user(b.tool_result(FILM))),
        "block-refused /messages/2/content/0/toolResult/content/0",
    ),
    (BEDROCK, b.converse(user(STORED_PICTURE)), "block-refused /messages/1/content/0"),
    (
        BEDROCK,
        b.converse(
            assistant(b.tool_use(), b.tool_use("u2")),
            user(b.tool_result({"text": "Noon."})),
            user(b.tool_result({"text": "Noon."}, call_id="u2")),
        ),
        "results-split /messages/3",
    ),
    (
        BEDROCK,
        b.converse(user({"text": "So?"}, *[{"cachePoint": {"type": "default"}}] * 5)),
        "cache-mark-refused /messages/1/content/5",
    ),
    (
        BEDROCK,
        b.converse(additionalModelRequestFields={"thinking": b.BUDGET}, inferenceConfig={"temperature": 0}),
        "thinking-conflict /inferenceConfig/temperature",
    ),
]
# Mending these would mean inventing a message, or overruling the extra JSON.
ONLY_NAMED = [
    (CLAUDE, b.messages(SAYING), "ends-with-assistant /messages/1"),
    (MISTRAL, b.chat(SAYING), "ends-with-assistant /messages/1"),
    (OLD_CLAUDE, b.messages(CALLED, user(b.used()), thinking=b.BUDGET), "thinking-missing /messages/1"),
    (OLD_CLAUDE, b.messages(thinking={"type": "enabled", "budget_tokens": 10}), "thinking-conflict /thinking"),
    (replace(CLAUDE, model="claude-opus-4-7"), b.messages(thinking=b.BUDGET), "thinking-conflict /thinking"),
    (
        CLAUDE,
        b.messages(tools=[b.tool("a", **b.MARK), b.tool("b", cache_control={"type": "ephemeral", "ttl": "1h"})]),
        "cache-mark-refused /tools/1/cache_control",
    ),
    (RESPONSES, b.responses(max_tokens=9), "field-refused /max_tokens"),
    (
        GEMINI,
        b.contents(generation_config={"response_mime_type": "application/json"}),
        "json-with-tools /generation_config/response_mime_type",
    ),
]
ACCEPTED = [
    (MISTRAL, b.chat(b.calling(), b.answering(), HI, tools=[{"function": {"name": "tide"}}])),
    (MISTRAL, b.chat(SAYING | {"tool_calls": []}, HI, SAYING | {"prefix": True})),
    (DEEPSEEK, b.chat(tools=[b.function(strict=True, parameters=b.CLOSED | {"$schema": "draft"})])),
    (
        Target("cohere"),
        b.chat(strict_tools=True, tool_choice="required", tools=[b.function(parameters=b.SCHEMA | {"$schema": "d"})]),
    ),
    (Target("openai-chat", "together", "deepseek-ai/DeepSeek-V4-Pro"), b.chat(tool_choice="required")),
    (Target("openai-chat", "openrouter", "anthropic/claude-haiku-4.5"), b.chat(b.calling(), b.answering([IMAGE]))),
    (Target("openai-chat", "vllm"), b.chat(SAYING | {"tool_calls": []}, HI, tools=[], parallel_tool_calls=False)),
    (OPENAI, {"messages": [{"role": "system", "content": "Be a potato."}]}),
    (CLAUDE, b.messages(CALLED, assistant(b.use("u2")), user(b.used(), b.used("u2")))),
    (CLAUDE, b.messages(CALLED, user(b.used()), CALLED, user(b.used()))),
    (CLAUDE, b.messages(CALLED, user(b.used(status="running")), SAYING, user(b.used(status="completed")))),
    (CLAUDE, b.messages(assistant(text("\n"), b.use()), user(b.used(content="")))),
    (CLAUDE, b.messages(tools=[b.tool(f"t{n}", **b.MARK) for n in range(4)])),
    (CLAUDE, b.messages(thinking=ADAPTIVE, temperature=1, tool_choice={"type": "any"})),
    (CLAUDE, b.messages(assistant(text("Looking."), {"type": "server_tool_use", "id": "s1", "name": "web_search"}))),
    (OLD_CLAUDE, b.messages(SAYING)),
    (OLD_CLAUDE, b.messages(CALLED, user(b.used()), SAYING, HI, thinking=b.BUDGET)),
    (replace(CLAUDE, model="claude-opus-4-8"), b.messages({"role": "system", "content": "Be brief."}, temperature=1)),
    (RESPONSES, b.responses(b.item(**{"async": True}), SAYING, HI)),
    (RESPONSES, b.responses({"type": "tool_search_call", "call_id": "s1", "arguments": {}}, b.output("s1"))),
    (RESPONSES, b.responses(b.reasoning(), b.item(id="fc_1"), b.output(), b.item("c2", id="fc_2"), b.output("c2"))),
    (replace(RESPONSES, model="gpt-5.6"), b.responses(b.item(id="fc_1"), b.output())),
    (GEMINI, b.contents(b.model_calls("a"), b.model_calls("b"), b.responding("a", "b"))),
    (GEMINI, b.contents(tools=[{"functionDeclarations": [{"name": "tide", "description": ""}]}])),
    (
        replace(GEMINI, model="gemini-3.8-flash"),
        b.contents(tools=[b.DECLARED, {"googleSearch": {}}], generationConfig={"responseMimeType": "application/json"}),
    ),
    (NOVA, b.converse(user(FILM, STORED_PICTURE))),
]


def objections(body, target, headers=None):
    return [f"{f.code} {f.pointer}".strip() for f in check_request(body, target, headers) if f.severity != "info"]


def run_again(body, target):
    conversation = parse_request(body, target)
    return conversation, encode_request(conversation, parse_target(body, target))


@pytest.mark.parametrize(("target", "body", "expected"), MENDED + ONLY_NAMED)
def test_a_refusal_is_named_once_at_its_place(target, body, expected):
    assert objections(body, target) == [expected]


def test_every_kind_of_refusal_has_a_case():
    assert {expected.split()[0] for _, _, expected in MENDED + ONLY_NAMED} >= ALL_CODES


@pytest.mark.parametrize(("target", "body", "expected"), MENDED)
def test_encoding_does_not_write_it(target, body, expected):
    assert objections(run_again(body, target)[1].body, target) == []


@pytest.mark.parametrize(("target", "body", "expected"), ONLY_NAMED)
def test_what_cannot_be_mended_is_sent_with_its_finding(target, body, expected):
    (finding,) = [each for each in run_again(body, target)[1].findings if each.severity != "info"]
    assert (finding.code, finding.message.endswith("It is sent anyway.")) == (expected.split()[0], True)


@pytest.mark.parametrize(("target", "body"), ACCEPTED)
def test_what_providers_accept_raises_no_alarm_and_runs_without_an_error(target, body):
    assert objections(body, target) == []
    assert [each.code for each in run_again(body, target)[1].findings if each.severity == "error"] == []


@pytest.mark.parametrize(("target", "body", "expected"), [case for case in MENDED if case[2].split()[0] in ALL_CODES])
def test_an_unknown_host_gets_a_note_at_most(target, body, expected):
    assert objections(body, replace(target, provider="custom")) == []


def test_the_note_for_an_unknown_host_names_the_vendor():
    (note,) = check_request(b.chat(SAYING | {"tool_calls": []}, HI), Target("openai-chat", "custom"))
    assert (
        note.message
        == "OpenAI refuses `tool_calls` as an empty list. It is not known whether this endpoint has the same rule."
    )


@pytest.mark.parametrize(
    ("target", "body", "expected"),
    [
        (CLAUDE, b.messages(assistant(text(""), b.use()), user(b.used())), "left-out"),
        (OPENAI, b.chat(SAYING | {"tool_calls": []}, HI), "left-out"),
        (GEMINI, b.contents(b.model_calls("a", "b"), b.responding("a"), b.responding("b")), "results-split"),
    ],
)
def test_what_reading_mends_is_said(target, body, expected):
    assert codes(parse_request(body, target).findings) == [expected]


def test_a_mend_says_what_and_where_and_can_be_turned_off():
    target = replace(CLAUDE, temperature=1.5, max_tokens=9)
    sent = encode_request(chat(), target)
    assert (sent.body["temperature"], sent.findings[0].severity) == (1, "warning")
    assert sent.findings[0].message.endswith("takes a temperature from 0 to 1, not 1.5 (at /temperature). 1 is sent.")
    untouched = encode_request(chat(), replace(target, as_authored=True))
    assert (untouched.body["temperature"], untouched.findings[0].severity) == (1.5, "error")
    overridden = encode_request(chat(), replace(target, profile_overrides={"max_temperature": None}))
    assert (overridden.body["temperature"], codes(overridden.findings)) == (1.5, ["setting-supplied"])


def test_the_earliest_cache_marks_give_way_and_the_conversation_keeps_them():
    conversation, sent = run_again(b.messages(tools=[b.tool(f"t{n}", **b.MARK) for n in range(6)]), CLAUDE)
    assert ["cache_control" in tool for tool in sent.body["tools"]] == [False] * 2 + [True] * 4
    assert all("cache_control" in tool.hints for tool in conversation.tools)


def test_thinking_is_turned_off_for_calls_that_were_made_without_it():
    conversation = parse_request(b.chat(b.calling(), b.answering()), OPENAI)
    sent = encode_request(conversation, replace(OLD_CLAUDE, reasoning_effort="low"))
    assert ("thinking" in sent.body, codes(sent.findings)[-1]) == (False, "thinking-missing")


def test_a_temperature_is_refused_under_the_version_that_has_none():
    body = b.messages(temperature=0.5)
    assert objections(body, CLAUDE, {"Anthropic-Version": "2026-10-21"}) == ["field-refused /temperature"]
    assert objections(body, CLAUDE, {"anthropic-version": "2023-06-01"}) == []


@pytest.mark.parametrize("provider", [provider for provider in PROVIDERS.values() if provider.models])
def test_the_first_suggested_model_takes_tools_in_each_of_its_providers_dialects(provider):
    for dialect in provider.dialects:
        sent = encode_request(chat(), Target(DIALECTS[dialect].id, provider.id, provider.models[0]))
        assert [each.message for each in sent.findings if each.severity != "info"] == []
