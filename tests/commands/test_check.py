import json
import shlex

import pytest

from tests.commands.running import toolwire
from tests.importing.samples import mcp_tool

TOOLS = [mcp_tool("plain"), mcp_tool("tag", labels={"type": "array"})]
FUNCTIONS = [
    {"type": "function", "function": {"name": tool["name"], "parameters": tool["inputSchema"]}} for tool in TOOLS
]
HELLO = {"role": "user", "content": "Hello"}
REQUEST = {"model": "gpt-5.5", "messages": [HELLO], "tools": FUNCTIONS}


def check(value, *options):
    data = value if isinstance(value, bytes) else json.dumps(value).encode()
    return toolwire("check", "-", *options, stdin=data)


def report(value, *options):
    outcome = check(value, "--json", *options)
    return outcome.code, json.loads(outcome.out)


def refusals(found):
    return [(each["tool"], each["pointer"], each["for"]) for each in found["findings"] if each["severity"] == "error"]


def test_a_file_of_tools_is_judged_for_the_main_providers(tmp_path):
    (tmp_path / "tools.json").write_text(json.dumps({"tools": TOOLS}), "utf-16")
    outcome = toolwire("check", tmp_path / "tools.json")
    assert outcome.code == 1
    assert "at tag, /properties/labels, for OpenAI (Chat Completions): " in outcome.out
    assert "OpenAI (Chat Completions): refuses 1 of 2 tools\nAnthropic: accepts 2 tools\n" in outcome.out
    _, found = report(TOOLS)
    assert found["tools"] == ["plain", "tag"]
    assert {target["provider"] for target in found["targets"]} == {"openai", "anthropic", "google"}
    assert ("tag", "/properties/labels", ["openai-chat"]) in refusals(found)


@pytest.mark.parametrize(
    ("options", "targets", "code"),
    [
        ("--for anthropic", ["anthropic"], 0),
        ("--for anthropic --strict", ["anthropic"], 1),
        ("--for anthropic --for openai --for openai-chat", ["anthropic", "openai-responses", "openai-chat"], 1),
        ("--for openai --dialect openai-responses", ["openai-responses"], 0),
        ("--dialect cohere", ["cohere"], 0),
        ("--for gemini-json", ["gemini-json"], 0),
    ],
)
def test_the_options_choose_the_targets(options, targets, code):
    exit_code, found = report(TOOLS, *options.split())
    assert (exit_code, [target["id"] for target in found["targets"]]) == (code, targets)


@pytest.mark.parametrize(("options", "code"), [("", 0), ("--for google", 0), ("--for gemini-openapi", 1)])
def test_geminis_older_field_is_judged_only_when_asked_for(options, code):
    assert check([mcp_tool("a", unit={"type": "string", "const": "km"})], *options.split()).code == code


def test_a_request_is_judged_whole_for_its_own_provider():
    orphan = {"role": "tool", "tool_call_id": "call_1", "content": "18"}
    body = json.dumps(REQUEST | {"messages": [HELLO, orphan]})
    code, found = report(f"curl https://api.openai.com/v1/chat/completions -d {shlex.quote(body)}".encode())
    assert (code, found["tools"]) == (1, ["plain", "tag"])
    assert {(pointer, *whom) for _, pointer, whom in refusals(found)} == {
        ("/tools/1/function/parameters/properties/labels", "openai"),
        ("/messages/1", "openai"),
    }
    healthy = REQUEST | {"tools": FUNCTIONS[:1]}
    assert check(healthy).out == "OpenAI (openai-chat): accepts the request\n"
    assert (check(healthy).code, check(healthy, "--strict").code) == (0, 1)


def test_an_unknown_host_is_not_held_to_the_vendors_rules():
    command = f"curl https://llm.example/v1/chat/completions -d {shlex.quote(json.dumps(REQUEST))}".encode()
    code, found = report(command)
    assert (code, found["targets"][0]["provider"]) == (0, "custom")
    assert "Choose one with --for." in found["notes"][-1]
    assert check(command, "--for", "openai").code == 1


def test_for_a_provider_with_another_dialect_only_a_requests_tools_are_judged():
    outcome = check(REQUEST, "--for", "anthropic")
    assert (outcome.code, outcome.out) == (0, "Anthropic: accepts 2 tools\n")
    assert "Only its tools are judged" in outcome.err


def test_the_model_option_replaces_the_requests_own():
    _, found = report(REQUEST, "--model", "other")
    assert [target["model"] for target in found["targets"]] == ["other"]


def test_too_many_tools_are_refused_as_a_whole():
    outcome = check([mcp_tool(f"t{n}") for n in range(129)], "--for", "openai-chat")
    assert (outcome.code, outcome.out.count("too-many-tools")) == (1, 1)
    assert outcome.out.endswith("refuses the list as a whole\n")


@pytest.mark.parametrize(
    ("schema", "codes"),
    [({"type": "string"}, [0, 0, 0]), ({"multipleOf": 5}, [0, 0, 1]), ({"maxLenght": 5}, [0, 1, 1])],
)
def test_fail_on_sets_the_level(schema, codes):
    tools = [mcp_tool("a", x=schema)]
    levels = ("error", "warning", "info")
    assert [check(tools, "--for", "gemini-json", "--fail-on", level).code for level in levels] == codes


def test_a_name_cannot_drive_the_terminal_or_forge_a_line():
    out = check([mcp_tool("a\x1b[2J\nAnthropic: accepts")], "--for", "anthropic").out
    assert "\x1b" not in out
    assert "\nAnthropic: accepts" not in out


@pytest.mark.parametrize(("data", "words"), [(b"", "empty"), (b'[{"name": ?}]', "line 1, column 11")])
def test_unusable_input_exits_with_2(data, words):
    outcome = check(data)
    assert (outcome.code, outcome.out) == (2, "")
    assert words in outcome.err


@pytest.mark.parametrize("arguments", [[], ["auth"], ["--tag=models"], ["-v0", "--fail-level", "ERROR"]])
def test_djangos_check_still_answers_to_its_own_arguments(arguments):
    outcome = toolwire("check", *arguments)
    assert (outcome.code, "System check identified no issues" in outcome.out) == (0, True)
    assert ("give a FILE" in outcome.err) == (not arguments)


def test_a_file_without_a_suffix_and_a_pipe_with_an_option_are_ours(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "auth").write_text(json.dumps(TOOLS))
    assert toolwire("check", "auth").code == 1
    assert toolwire("check", "--json", stdin=json.dumps(TOOLS).encode()).code == 1
