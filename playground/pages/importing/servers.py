"""Tools to import from an MCP server. Like a paste, they are read again with the choice, and checked by a digest."""

from django.http import HttpRequest

from playground.base.refusal import Refusal
from playground.engine.engine import engine
from playground.mcp.client import Listing, list_tools
from playground.mcp.servers import Server, find_server
from playground.mcp.sources import Loaded, Memory
from playground.pages.importing.source import Source
from playground.pages.support.users import acting_user
from translators.json_text import dump_json
from translators.reading import read_tool_definitions


class Catalogue:
    def __init__(self, server: Server, listing: Listing) -> None:
        self.server, self.listing = server, listing
        self.tools = read_tool_definitions({"tools": list(listing.tools)})
        self.definitions = {name: each for each in reversed(listing.tools) if isinstance(name := each.get("name"), str)}
        self.digest = Source(dump_json([server.key, *listing.tools]).encode(), "").digest

    def loaded(self, name: str) -> Loaded | None:
        if name not in self.definitions:
            return None
        return Loaded(server_key=self.server.key, server_name=self.server.name, definition=self.definitions[name])

    def memory_of(self, names: dict[str, str]) -> Memory:
        """`names` has the server's name for each tool that came in, by its id in the draft."""
        sources = {entry_id: self.loaded(name) for entry_id, name in names.items()}
        return Memory(sources=sources, offers={self.server.key: list(self.definitions)})


def chosen_server(request: HttpRequest) -> Server:
    if server := find_server(acting_user(request), request.POST.get("server", "")):
        return server
    raise Refusal("You have no such MCP server. It may have been removed, or its address changed.", status=409)


def load_catalogue(server: Server, *, afresh: bool = False) -> Catalogue:
    return Catalogue(server, engine.wait_for(list_tools(server, afresh=afresh)))
