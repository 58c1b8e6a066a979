import json
from datetime import UTC, datetime

import pytest

from playground.exports.har import HarEntry, write_har
from tests.commands.running import toolwire
from tests.simulator.exchanges import PARIS, asking, respond
from translators.registry import DIALECTS
from translators.target import Target


def exchange(model, dialect="anthropic"):
    return respond(asking(), Target(dialect, model=model))


@pytest.mark.parametrize("dialect", DIALECTS)
def test_the_dialect_is_detected(dialect):
    outcome = toolwire("decode", "-", "--json", stdin=exchange("single-call", dialect).content)
    reply = json.loads(outcome.out)
    assert (outcome.code, reply["dialect"], reply["tool_calls"][0]["arguments"]) == (0, dialect, PARIS)


def test_the_reply_is_printed_part_by_part(tmp_path):
    path = tmp_path / "reply.sse"
    path.write_bytes(exchange("text-then-call").content)
    lines = toolwire("decode", path).out.splitlines()
    assert [line[:11].strip() for line in lines] == ["dialect", "model", "text", "call", "", "stop", "tokens"]
    assert json.loads(lines[4]) == PARIS


def test_calls_are_checked_against_the_tools(tmp_path):
    response, tools = exchange("wrong-arguments"), tmp_path / "request.json"
    tools.write_bytes(response.request.content)
    checked = toolwire("decode", "-", "--tools", tools, stdin=response.content)
    assert (toolwire("decode", "-", stdin=response.content).code, checked.code) == (0, 1)
    assert "error schema-violation [model] at get_weather, /unit" in checked.out


def test_each_entry_of_a_har_is_checked_against_its_own_request():
    entries = [
        HarEntry(
            url=str(each.url),
            started_at=datetime.now(UTC),
            request_body=each.request.content,
            response_body=each.content,
        )
        for each in (exchange("wrong-arguments"), exchange("single-call", "gemini"))
    ]
    outcome = toolwire("decode", "-", "--json", stdin=write_har(entries))
    codes = [[finding["code"] for finding in json.loads(line)["findings"]] for line in outcome.out.splitlines()]
    assert (outcome.code, codes) == (1, [["schema-violation"], []])


@pytest.mark.parametrize(("offered", "code"), [("bash", "arguments-unchecked"), ("memory", "unknown-tool")])
def test_a_call_to_a_providers_own_tool_is_checked_against_the_request(offered, code):
    tools = [{"name": "add", "input_schema": {"type": "object"}}, {"type": f"{offered}_20250124", "name": offered}]
    request = {"model": "claude", "messages": [{"role": "user", "content": "List"}], "tools": tools}
    reply = {"type": "message", "content": [{"type": "tool_use", "id": "c", "name": "bash", "input": {}}]}
    entry = HarEntry(
        url="https://api.anthropic.com/v1/messages",
        started_at=datetime.now(UTC),
        request_body=json.dumps(request).encode(),
        response_body=json.dumps(reply).encode(),
    )
    outcome = toolwire("decode", "-", "--json", stdin=write_har([entry]))
    assert [finding["code"] for finding in json.loads(outcome.out)["findings"]] == [code]


def test_an_error_body_needs_no_dialect():
    outcome = toolwire("decode", "-", "--status", "429", stdin=b'{"error": {"message": "Slow down."}}')
    assert outcome.code == 1
    assert "failure    Slow down." in outcome.out
    assert "429" in outcome.out


@pytest.mark.parametrize("flags", [[], ["--json"]])
def test_control_characters_never_reach_the_terminal(flags):
    hostile = "a\x1b]0;x\x07\x9b2J\r\u202eb"
    call = {"id": hostile, "function": {"name": hostile, "arguments": hostile}}
    body = {
        "model": "\x9b",
        "choices": [{"message": {"content": hostile, "tool_calls": [call]}, "finish_reason": hostile}],
    }
    outcome = toolwire("decode", "-", *flags, stdin=json.dumps(body).encode())
    assert (outcome.out + outcome.err).replace("\n", "").isprintable()
    assert json.loads(outcome.out)["text"] == hostile if flags else "a\\u001b]0;x" in outcome.out


@pytest.mark.parametrize(
    ("arguments", "stdin", "complaint"),
    [
        (["absent.sse"], b"", "absent.sse: No such file"),
        (["-"], b"", "empty"),
        (["-"], b'{"messages": []}', "toolwire translate"),
        (["-", "--tools", "-"], b"", "Only one"),
        (["-", "--status", "7"], b"", "not an HTTP status"),
    ],
)
def test_bad_input_gives_one_line_and_exit_code_2(arguments, stdin, complaint):
    outcome = toolwire("decode", *arguments, stdin=stdin)
    assert (outcome.code, outcome.out, outcome.err.count("\n")) == (2, "", 1)
    assert complaint in outcome.err
