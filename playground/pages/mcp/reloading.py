"""Reload: ask a session's servers again, show what they changed, and take that in."""

import asyncio
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string

from playground.access.sessions import Access
from playground.base.refusal import Refusal
from playground.engine.engine import engine
from playground.mcp.client import Listing, list_tools
from playground.mcp.servers import Server, servers_for
from playground.mcp.sources import remember, sources_by_id
from playground.pages.importing.servers import Catalogue, chosen_server, load_catalogue
from playground.pages.importing.undoing import Import
from playground.pages.importing.views import import_updates
from playground.pages.mcp.changes import Changes
from playground.pages.support.editing import editing
from playground.pages.support.guards import owner_writes
from playground.pages.support.panels import close_panel, fill_panel
from playground.pages.support.responses import notice, partial, respond
from playground.pages.support.users import acting_user
from playground.pages.tools.changes import release_choice


@owner_writes
def show(request: HttpRequest, access: Access) -> HttpResponse:
    """A POST, since listing may start a program. So the panel has no address."""
    names = {source.server_key: source.server_name for source in sources_by_id(access.session).values()}
    if not names:
        raise Refusal("None of this session's tools came from an MCP server. Choose one under Import.")
    servers = [server for server in servers_for(acting_user(request)) if server.key in names]
    listings = engine.wait_for(_list_all(servers))
    context = {
        "access": access,
        "sections": [_section(access, Catalogue(*pair)) for pair in zip(servers, listings, strict=True)],
        "missing": [name for key, name in names.items() if key not in {server.key for server in servers}],
    }
    return respond(fill_panel("sheet", render_to_string("mcp/_reload.html", context)))


@owner_writes
def apply(request: HttpRequest, access: Access) -> HttpResponse:
    catalogue = load_catalogue(chosen_server(request))
    if catalogue.listing.failure or request.POST.get("digest") != catalogue.digest:
        return respond(_repaint(access, catalogue), notice("The server's answer has changed. Nothing was applied."))
    with editing(request, access) as draft:
        before, changes = draft.editable_copy(), Changes(access.session, catalogue)
        memory = changes.apply(draft, set(request.POST.getlist("add")), set(request.POST.getlist("remove")))
        released = release_choice(draft)
        forgotten = remember(access.session, memory)
    done = Import.between(before, draft, forgotten)
    return respond(
        *import_updates(request, access, done, "Reloaded", len(memory.sources)),
        close_panel("sheet") if request.POST.get("is_alone") else _repaint(access, catalogue),
        notice(f"The tools of {catalogue.server.name} are up to date."),
        *released,
    )


async def _list_all(servers: list[Server]) -> list[Listing]:
    return await asyncio.gather(*(list_tools(server, afresh=True) for server in servers))


def _section(access: Access, catalogue: Catalogue) -> dict[str, Any]:
    changes = None if catalogue.listing.failure else Changes(access.session, catalogue)
    return {"server": catalogue.server, "listing": catalogue.listing, "digest": catalogue.digest, "changes": changes}


def _repaint(access: Access, catalogue: Catalogue) -> str:
    html = render_to_string("mcp/_changes.html", {"access": access, "section": _section(access, catalogue)})
    return partial(f"reload-{catalogue.server.key}", html, "outerHTML")
