import json
from pathlib import Path

import pytest

from playground.mcp.config import is_config, read_config
from translators.errors import InputError


def read(**entries):
    return read_config(json.dumps({"mcpServers": entries}).encode(), Path("/project"))


def test_programs_and_addresses_are_read_with_their_variables(monkeypatch):
    monkeypatch.setenv("NOTES_KEY", "k-123")
    files, notes = read(
        files={
            "command": "/bin/npx",
            "args": ["-y", 5, "${NO_SUCH:-x}"],
            "env": {"A": True, "B": 1},
            "autoApprove": [],
        },
        notes={"type": "streamable-http", "url": "https://u:p@notes.test/k/mcp", "headers": {"X-Key": "${NOTES_KEY}"}},
        off={"command": "x", "disabled": True},
    )
    assert (files.command, files.environment) == (("/bin/npx", "-y", "5", "x"), {"A": "true", "B": "1"})
    assert (files.is_program, files.place, notes.is_program, notes.place) == (True, "npx", False, "notes.test")
    assert notes.headers == {"x-key": "k-123"}
    assert "k-123" not in repr(notes)


def test_vs_codes_file_is_read_with_its_comments():
    text = '{\r\n// Mine\r\n"servers": {"a": {"type": "stdio", "command": "node", "args": ["${workspaceFolder}/a",]},}}'
    [server] = read_config(text.encode("utf-16"), Path("/project/.vscode"))
    assert server.command == ("node", "/project/a")


def test_a_programs_key_outlives_its_arguments_but_an_address_is_part_of_a_key():
    assert read(a={"command": "x", "args": ["1"]})[0].key == read(a={"command": "x", "args": ["2"]})[0].key
    assert read(a={"url": "http://one.test"})[0].key != read(a={"url": "http://two.test"})[0].key


@pytest.mark.parametrize(
    ("entry", "problem"),
    [
        ({"type": "sse", "url": "http://a.test/sse"}, "Toolwire speaks stdio and Streamable HTTP"),
        ({"command": "x", "env": {"KEY": "${input:key}"}}, "needs ${input:key}"),
        ({"url": "${NO_SUCH_URL}"}, "needs ${NO_SUCH_URL}"),
        ({"command": "x", "envFile": ".env"}, "envFile"),
    ],
)
def test_what_only_another_client_can_use_does_not_stop_the_rest(entry, problem):
    odd, usual = read(odd=entry, usual={"command": "x"})
    assert (problem in odd.problem, usual.problem) == (True, "")


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("npx s3cret", "must be an object"),
        ({}, "needs either a `command` or a `url`"),
        ({"command": "x", "args": "s3cret"}, "`args` of the server 'a' is wrong"),
        ({"url": "s3cret"}, "not an http:// or https:// address"),
        ({"url": "http://a.test", "headers": {"Key": "s3cret\nmore"}}, "Header 1 holds a character"),
    ],
)
def test_a_mistake_is_named_without_its_value(entry, message):
    with pytest.raises(InputError, match=message) as caught:
        read(a=entry)
    assert "s3cret" not in str(caught.value)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('{"mcpServers": {"a": {"command": "x"}}}', True),
        ('"mcpServers": {"a": {"url": "http://a.test"}},', True),
        ('{"a": {"command": "x", "args": []}}', True),
        ('{"servers": [{"url": "http://a.test"}]}', False),
        ('{"name": "run", "inputSchema": {"properties": {"command": {}}}}', False),
        ("{", False),
    ],
)
def test_a_pasted_config_is_recognised(text, expected):
    assert is_config(text.encode()) is expected
