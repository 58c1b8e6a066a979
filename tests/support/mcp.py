"""MCP servers for tests: two that we did not write, one on the official SDK, and one that misbehaves.

Call only those tools of server-everything that stay on this machine: never `gzip-file-as-resource`.
"""

import json
import os
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.support.services import free_port
from tests.support.waiting import wait_until

ROOT = Path(__file__).parents[2]
FIXTURES = ROOT / "tests/fixtures/mcp"
TIME = (sys.executable, "-m", "mcp_server_time", "--local-timezone", "UTC")
MODERN = (sys.executable, str(FIXTURES / "modern.py"))
AWKWARD = (sys.executable, str(FIXTURES / "awkward.py"))
_EVERYTHING = ROOT / "node_modules/@modelcontextprotocol/server-everything/dist/index.js"


def everything(transport="stdio"):
    if not _EVERYTHING.exists():
        (pytest.fail if os.environ.get("REQUIRE_SERVICES") else pytest.skip)("Run `npm ci` for server-everything.")
    return ("node", "--require", str(FIXTURES / "loopback.cjs"), str(_EVERYTHING), transport)


def program(*command, **environment):
    from playground.mcp.values import Server

    return Server("named-test", "test", command=command, environment=environment)


def at_url(url, **headers):
    from playground.mcp.values import Server

    return Server("saved-test", "test", url, headers)


def write_config(folder, **commands):
    """For `--mcp-config`. Each is a command, or an entry as it is."""
    entries = {
        name: each if isinstance(each, dict) else {"command": each[0], "args": list(each[1:])}
        for name, each in commands.items()
    }
    path = folder / "mcp.json"
    path.write_text(json.dumps({"mcpServers": entries}))
    return path


def link_tools(session, server, *definitions):
    """Add these tools to the session as if they had been imported from the server."""
    from playground.mcp.sources import Loaded, Memory, remember
    from playground.sessions.changing import changing
    from playground.sessions.draft import ToolEntry
    from translators.reading import read_tool_definitions

    entries = [ToolEntry(tool=tool) for tool in read_tool_definitions(list(definitions))]
    with changing(session) as draft:
        draft.tools += entries
    links = {
        entry.id: Loaded(server_key=server.key, server_name=server.name, definition=definition)
        for entry, definition in zip(entries, definitions, strict=True)
    }
    remember(session, Memory(sources=links))


@pytest.fixture
def name_servers(tmp_path_factory, monkeypatch):
    """`name_servers(time=TIME)` does in this process what `--mcp-config` does, and returns the servers."""
    from playground.mcp import config

    monkeypatch.setenv(config.PATH_VARIABLE, "")
    return lambda **commands: config.name_servers(write_config(tmp_path_factory.mktemp("mcp"), **commands))


@contextmanager
def serving(command, port):
    environment = {"PATH": os.environ["PATH"], "PORT": str(port)}
    process = subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)

    def is_listening():
        assert process.poll() is None
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    try:
        wait_until(is_listening)
        yield f"http://127.0.0.1:{port}/mcp"
    finally:
        process.kill()
        process.wait()


@pytest.fixture(scope="session")
def everything_url():
    """The handshake era, over HTTP."""
    with serving(everything("streamableHttp"), free_port()) as url:
        yield url


@pytest.fixture(scope="session")
def modern_url():
    """The stateless era, over HTTP."""
    port = free_port()
    with serving((*MODERN, str(port)), port) as url:
        yield url


def is_running(pid):
    """An orphan that has ended may stay as a zombie."""
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True, check=False).stdout
    return state.strip()[:1] not in ("", "Z")


_SESSION_WITH_TOOL = """
import asyncio
from pathlib import Path
from playground.mcp import client, config
from playground.sessions.draft import Draft, Lane
from playground.sessions.models import Session
from tests.support.mcp import link_tools
from translators import Message, Text

async def list_tools(server):
    try:
        return (await client.list_tools(server)).tools
    finally:
        await client.close_all()

[server] = [each for each in config.name_servers(Path({config!r})) if each.name == {name!r}]
[tool] = [each for each in asyncio.run(list_tools(server)) if each["name"] == {tool!r}]
lanes = [Lane(model={model!r}, dialect=dialect) for dialect in ("anthropic", "openai-chat")]
messages = [Message(role="user", parts=(Text(text="Use the tool."),))]
session = Session.objects.create(title="MCP", draft=Draft(lanes=lanes, messages=messages, **{draft!r}))
link_tools(session, server, tool)
print(session.id)
"""


def session_with_tool(server, config, name, tool, model="single-call", **draft):
    """The id of a session on a running Toolwire, with two simulated lanes and one tool of the server `name`."""
    code = _SESSION_WITH_TOOL.format(config=str(config), name=name, tool=tool, model=model, draft=draft)
    return server.run_python(code).strip()
