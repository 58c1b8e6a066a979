"""Opening a request and running it sends what it said, or a finding tells what changed."""

from dataclasses import replace

import pytest

from tests.translators.requests import bodies as b
from tests.translators.requests.bodies import BEDROCK, CLAUDE, GEMINI, HI, OPENAI, RESPONSES, assistant, text, user
from tests.translators.requests.samples import codes
from translators import Decoder, Target, ToolResult, encode_request, parse_request
from translators.requests import parse_target
from translators.schema.sent import sent_schema

SEARCH = {"type": "tool_search_tool_bm25_20251119", "name": "tool_search_tool_bm25"}
PATCH = {"type": "custom", "name": "patch", "format": {"type": "text"}}
PATCHING = {"type": "custom_tool_call", "call_id": "c1", "name": "patch", "input": "+one"}
PATCHED = {"type": "custom_tool_call_output", "call_id": "c1", "output": "Done."}
LOADING = {"type": "additional_tools", "role": "developer", "tools": [b.flat("berth", strict=True)]}
SAYING = {"role": "assistant", "content": "Well,"}
OPENROUTER = Target("openai-chat", "openrouter", "anthropic/claude-haiku-4.5")


def group(name, *tools):
    return {"type": "namespace", "name": name, "description": "Harbour.", "tools": list(tools)}


def send(body, source, target=None):
    return encode_request(parse_request(body, source), target or parse_target(body, source))


@pytest.mark.parametrize(
    ("target", "body"),
    [
        (OPENAI, b.chat(tools=[b.function("a", strict=True, parameters=b.CLOSED), b.function("b")])),
        (CLAUDE, b.messages(tools=[b.tool("a"), b.tool("b", strict=True, input_schema=b.CLOSED)])),
        (CLAUDE, b.messages(tools=[SEARCH, b.tool(defer_loading=True), {"type": "bash_20250124", "name": "bash"}])),
        (CLAUDE, b.messages(tools=[SEARCH], tool_choice={"type": "tool", "name": SEARCH["name"]})),
        (CLAUDE, b.messages(assistant(b.use()), user(b.used(content=[text("Noon.", **b.MARK)], **b.MARK)))),
        (CLAUDE, b.messages(assistant(b.use()), assistant(b.use("u2")), user(b.used(), b.used("u2")))),
        (CLAUDE, b.messages(assistant(b.use()), user(b.used(status="running")), SAYING, user(b.used()))),
        (OPENROUTER, b.chat(b.calling(), b.answering([text("Noon.", **b.MARK)]), tools=[b.function() | b.MARK])),
        (OPENROUTER, b.chat(b.calling(content=[text("Looking.", **b.MARK)]), b.answering(**b.MARK))),
        (
            OPENAI,
            b.chat(
                b.calling(
                    tool_calls=[{"id": "abcdefghi", "type": "custom", "custom": {"name": "patch", "input": "+"}}]
                ),
                b.answering(),
                tools=[{"type": "custom", "custom": {"name": "patch"}}],
                tool_choice={"type": "custom", "custom": {"name": "patch"}},
            ),
        ),
        (RESPONSES, b.responses(tools=[b.flat(defer_loading=True), {"type": "tool_search"}])),
        (RESPONSES, b.responses(tools=[{"type": "web_search"}], tool_choice={"type": "web_search"})),
        (RESPONSES, b.responses(PATCHING, PATCHED, tools=[PATCH], tool_choice={"type": "custom", "name": "patch"})),
        (
            RESPONSES,
            b.responses(
                b.item(namespace="north"),
                b.output(namespace="north"),
                tools=[group("north", b.flat(), PATCH), b.flat("berth"), group("south", b.flat())],
            ),
        ),
        (RESPONSES, b.responses(LOADING)),
        (RESPONSES, b.responses(b.item(**{"async": True}), SAYING, HI, b.output())),
        (RESPONSES, b.responses({"type": "tool_search_call", "call_id": "s1", "arguments": {}}, b.output("s1"))),
        (GEMINI, b.contents(tools=[{"codeExecution": {}}, b.DECLARED])),
        (GEMINI, b.contents(b.model_calls("a"), b.model_calls("b"), b.responding("a", "b"))),
        (BEDROCK, b.converse(toolConfig={"tools": [b.spec(), {"cachePoint": {"type": "default"}}]})),
        (BEDROCK, b.converse(outputConfig={"effort": "low"})),
        (b.NOVA, b.converse(outputConfig={"effort": "low"})),
    ],
)
def test_the_same_endpoint_is_sent_the_same_request(target, body):
    sent = send(body, target)
    assert {name: sent.body[name] for name in body} == body
    assert [finding.message for finding in sent.findings if finding.severity != "info"] == []


def test_the_strict_switch_is_on_only_if_every_tool_was_strict():
    strict = b.function("a", strict=True, parameters=b.CLOSED)
    assert parse_target(b.chat(tools=[strict]), OPENAI).strict
    assert not parse_target(b.chat(tools=[strict, b.function("b")]), OPENAI).strict


def test_a_marked_tool_is_checked_against_its_strict_schema():
    loose = {"type": "object", "properties": {"port": {"type": "string"}}}
    tools = parse_request(
        b.chat(tools=[b.function("a", strict=True, parameters=loose), b.function("b", parameters=loose)]), OPENAI
    ).tools
    assert [set(sent_schema(tool, OPENAI, tools).made_nullable) for tool in tools] == [{"/properties/port"}, set()]


def test_marks_give_way_where_they_cannot_all_be_kept():
    body = b.chat(tools=[b.function(f"t{n}", strict=True, parameters=b.CLOSED) for n in range(21)])
    sent = send(body, OPENAI, replace(CLAUDE, max_tokens=9))
    assert (b'"strict"' in sent.content, codes(sent.findings)) == (False, ["strict-not-sent"] * 21)
    assert set(codes(send(body, OPENAI, GEMINI).findings)) == {"hint-not-sent"}


def test_another_provider_gets_no_server_tool_and_no_deferred_one():
    sent = send(b.messages(tools=[SEARCH, b.tool(defer_loading=True, input_schema=b.CLOSED)]), CLAUDE, RESPONSES)
    assert (sent.body["tools"], codes(sent.findings)) == ([b.flat()], ["server-tool-not-sent", "hint-not-sent"])
    other = send(b.responses(tools=[{"type": "web_search"}]), RESPONSES, Target("openai-responses", "xai"))
    assert ("tools" in other.body, codes(other.findings)) == (False, ["server-tool-not-sent"])


def test_a_server_tool_loses_its_credentials():
    server = {"type": "mcp", "server_label": "docks", "headers": {"Authorization": "Bearer abcdefgh12345678"}}
    conversation = parse_request(b.responses(tools=[server], store=False), RESPONSES)
    assert (conversation.server_tools[0].definition["headers"], codes(conversation.findings)) == (
        {},
        ["credential-removed"],
    )


def test_a_tool_that_the_history_loads_is_known_and_is_listed_for_other_providers():
    body = b.responses(LOADING)
    assert [tool.name for tool in parse_request(body, RESPONSES).tools] == ["tide", "berth"]
    assert codes(send(body, RESPONSES).findings) == ["tool-in-history"]
    assert [tool["name"] for tool in send(body, RESPONSES, CLAUDE).body["tools"]] == ["tide", "berth"]


def test_other_providers_get_free_form_calls_as_functions_and_one_result_for_each_call():
    sent = send(b.responses(PATCHING, PATCHED, tools=[PATCH]), RESPONSES, CLAUDE)
    assert sent.body["messages"][1]["content"] == [b.use("c1", name="patch", input={"input": "+one"})]
    running = b.messages(assistant(b.use()), user(b.used(status="running", content="Wait.")), SAYING, user(b.used()))
    sent = send(running, CLAUDE, OPENAI)
    assert [each["content"] for each in sent.body["messages"] if each["role"] == "tool"] == ["Noon."]
    assert "part-dropped" in codes(sent.findings)


def test_an_unanswered_async_call_gets_a_result_only_at_other_providers():
    body = b.responses(b.item(**{"async": True}), HI)
    assert b"function_call_output" not in send(body, RESPONSES).content
    assert "missing-result" in codes(send(body, RESPONSES, OPENAI).findings)


@pytest.mark.parametrize(
    ("fields", "items", "store", "noted"),
    [
        ({}, [], False, ["default-changed"]),
        ({"store": False}, [], False, []),
        ({"store": True}, [], True, []),
        ({"background": True}, [], None, []),
        ({}, [b.reasoning(), b.item(id="fc_1"), b.output()], None, []),
        ({}, [{"type": "item_reference", "id": "msg_1"}, HI], None, []),
    ],
)
def test_storing_is_turned_off_only_where_the_request_does_not_need_it(fields, items, store, noted):
    body = b.responses(*items, **fields)
    assert (send(body, RESPONSES).body.get("store"), codes(parse_request(body, RESPONSES).findings)) == (store, noted)


def test_a_reply_of_our_own_never_turns_storing_on():
    target = Target("openai-responses", "vllm")
    conversation = parse_request(b.responses(), target)
    decoder = Decoder(target, conversation.tools)
    decoder.feed(b'{"object": "response", "status": "completed", "output": [{"type": "reasoning", "id": "rs_1"}, ')
    decoder.feed(b'{"type": "function_call", "call_id": "c", "name": "tide", "arguments": "{}"}]}')
    decoder.close()
    after = conversation.after(decoder.reply, [ToolResult(call_id=decoder.reply.tool_calls[0].id)])
    assert encode_request(after, target).body["store"] is False


def test_strict_left_to_its_default_is_noted():
    (finding,) = parse_request(b.responses(tools=[b.flat(strict=None)], store=False), RESPONSES).findings
    assert (finding.code, finding.pointer) == ("default-changed", "/tools/0/strict")


def test_beta_features_and_the_version_are_sent_again():
    headers = {"Anthropic-Beta": "one-2026-01-01, two-2026-02-02", "anthropic-version": "2023-06-01", "x-api-key": "k"}
    target = parse_target(b.messages(), CLAUDE, headers=headers)
    assert send(b.messages(), CLAUDE, target).headers == {
        "content-type": "application/json",
        "anthropic-version": "2023-06-01",
        "anthropic-beta": "one-2026-01-01, two-2026-02-02",
    }


@pytest.mark.parametrize("target", [replace(CLAUDE, max_tokens=9, betas="a\r\nhost: b"), replace(OPENAI, betas="a")])
def test_beta_features_that_cannot_be_sent_are_reported(target):
    sent = send(b.messages(), CLAUDE, target)
    assert ("anthropic-beta" in sent.headers, codes(sent.findings)) == (False, ["setting-not-sent"])


def test_a_spoken_reply_goes_back_by_its_id():
    decoder = Decoder(OPENAI)
    decoder.feed(b'{"choices": [{"message": {"audio": {"id": "a1", "transcript": "Noon."}}, "finish_reason": "stop"}]}')
    decoder.close()
    sent = encode_request(parse_request(b.chat(), OPENAI).after(decoder.reply), OPENAI)
    assert sent.body["messages"][1] == {"role": "assistant", "content": "Noon.", "audio": {"id": "a1"}}
