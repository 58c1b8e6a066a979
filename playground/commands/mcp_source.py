"""`toolwire check` on a live MCP server. It needs no data folder, and calls no tool."""

import argparse
import os
import sys

from playground.base.environment import read_mcp_timeout
from playground.commands.child import add_command_argument
from playground.commands.source import Source
from playground.commands.terminal import show
from playground.connections.headers import read_header_lines
from playground.mcp.values import Listing, Server
from translators.conversation import Conversation
from translators.errors import InputError
from translators.reading import read_tool_definitions


def add_server_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--mcp", metavar="URL", help="judge the tools of this Streamable HTTP server")
    parser.add_argument(
        "--header", action="append", default=[], metavar="'NAME: VALUE'", help="a header for --mcp; may repeat"
    )
    parser.add_argument(
        "--env", action="append", default=[], metavar="NAME[=VALUE]",
        help="a variable for the server that follows --, which inherits almost none; may repeat",
    )  # fmt: skip
    add_command_argument(parser)


def chosen_server(options: argparse.Namespace) -> Server | None:
    if sum(given is not None for given in (options.file, options.mcp, options.child or None)) > 1:
        raise InputError("Give only one of FILE, --mcp URL and -- COMMAND.")
    if options.header and options.mcp is None:
        raise InputError("--header goes with --mcp URL.")
    if options.env and not options.child:
        raise InputError("--env goes with -- COMMAND.")
    if options.child:
        return Server("", "", command=tuple(options.child), environment=dict(map(_read_variable, options.env)))
    if options.mcp is None:
        return None
    from playground.connections.base_urls import is_http_url

    if not is_http_url(options.mcp):
        raise InputError("--mcp takes an address such as http://localhost:3000/mcp. Put a command after --.")
    return Server("", "", options.mcp, read_header_lines(options.header, called="--header number"))


def read_server(server: Server) -> Source:
    listing = _list(server)
    if listing.failure:
        for text in filter(None, (listing.stderr, *(f"note: {note}" for note in listing.notes))):
            show(text, sys.stderr)
        raise InputError(listing.failure)
    tools = read_tool_definitions({"tools": list(listing.tools)})
    if not tools:
        raise InputError(
            " ".join(["The server lists no tool that can be read.", *(f.message for f in tools.findings[:1])])
        )
    return Source(Conversation(tools=tuple(tools), findings=tools.findings), listing.notes)


def _read_variable(given: str) -> tuple[str, str]:
    name, has_value, value = given.partition("=")
    if not has_value and name not in os.environ:
        raise InputError(f"--env {name}: that variable is not set.")
    return name, value if has_value else os.environ[name]


def _list(server: Server) -> Listing:
    import asyncio

    from django.conf import settings

    from playground.connections.outbound import check_outbound_settings
    from playground.mcp.client import close_all, list_tools

    async def list_once() -> Listing:
        try:
            return await list_tools(server)
        finally:
            await close_all()

    if not settings.configured:
        # The project's own settings would make a data folder.
        settings.configure(TEAM_MODE=False, SIMULATOR_PACE=0, MCP_TIMEOUT_S=read_mcp_timeout())
    if not server.is_program:
        check_outbound_settings()
    return asyncio.run(list_once())
