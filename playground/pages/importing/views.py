"""Import. The input stays in the browser and is sent again with the choice, so a key in it is never stored."""

from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.utils.text import slugify
from pydantic import ValidationError

from playground.access.sessions import Access
from playground.base.refusal import Refusal
from playground.mcp.servers import servers_for
from playground.mcp.sources import Memory, remember
from playground.pages.importing.merging import CLASH_CHOICES, describe_outcomes, merge_tools
from playground.pages.importing.preview import preview_import
from playground.pages.importing.servers import Catalogue, chosen_server, load_catalogue
from playground.pages.importing.source import Source, read_source
from playground.pages.importing.undoing import Import
from playground.pages.portability.views import open_grid
from playground.pages.support.editing import editing
from playground.pages.support.guards import owner_reads, owner_writes
from playground.pages.support.panels import close_panel, show_panel
from playground.pages.support.responses import notice, partial, respond
from playground.pages.support.users import acting_user
from playground.pages.tools.changes import release_choice
from playground.pages.tools.updates import list_updates
from translators.errors import InputError
from translators.reading import ToolSet, read_tools


@owner_reads
def show(request: HttpRequest, access: Access) -> HttpResponse:
    return show_panel(request, access, "sheet", "importing/_panel.html", {"servers": servers_for(acting_user(request))})


@owner_writes
def preview(request: HttpRequest, access: Access) -> HttpResponse:
    return respond(_preview(access, read_source(request)))


@owner_writes
def preview_server(request: HttpRequest, access: Access) -> HttpResponse:
    return respond(_preview_server(access, load_catalogue(chosen_server(request), afresh=True)))


@owner_writes
def add(request: HttpRequest, access: Access) -> HttpResponse:
    if "server" in request.POST:
        catalogue = load_catalogue(chosen_server(request))
        if request.POST.get("digest") != catalogue.digest:
            changed = notice("The server's answer has changed. Nothing was imported.")
            return respond(_preview_server(access, catalogue), changed)
        return _add(request, access, catalogue.tools, catalogue)
    source = read_source(request)
    if request.POST.get("digest") != source.digest:
        return respond(_preview(access, source), notice("The input has changed. Check the new preview, then import."))
    try:
        found = read_tools(source.data)
    except InputError as error:
        raise Refusal(str(error)) from error
    return _add(request, access, found)


def _add(request: HttpRequest, access: Access, found: ToolSet, catalogue: Catalogue | None = None) -> HttpResponse:
    chosen = set(request.POST.getlist("chosen"))
    tools = [tool for position, tool in enumerate(found) if str(position) in chosen]
    if not tools:
        raise Refusal("Tick at least one tool to import.")
    on_clash = request.POST.get("on_clash", "")
    with editing(request, access) as draft:
        before = draft.editable_copy()
        removed = len(draft.tools) if request.POST.get("clear") else 0
        del draft.tools[:removed]
        outcomes, names = merge_tools(draft, tools, on_clash if on_clash in CLASH_CHOICES else "both")
        released = release_choice(draft) if removed else []
        # A pasted tool that replaces a server's does not inherit the right to run there.
        memory = catalogue.memory_of(names) if catalogue else Memory(sources=dict.fromkeys(names))
        forgotten = remember(access.session, memory)
    return respond(
        *import_updates(request, access, Import.between(before, draft, forgotten), "Imported", len(names)),
        close_panel("sheet"),
        notice(describe_outcomes([*outcomes.items(), ("removed", removed)])),
        *released,
    )


def import_updates(request: HttpRequest, access: Access, done: Import, verb: str, count: int) -> list[str]:
    """The list, the offer to undo, and the grid."""
    offer = render_to_string("importing/_undo.html", {"access": access, "import": done, "verb": verb, "count": count})
    return [*_tool_updates(access), partial("tools-undo", offer, "beforeend"), open_grid(request, access)]


@owner_writes
def undo(request: HttpRequest, access: Access) -> HttpResponse:
    try:
        done = Import.model_validate_json(request.POST.get("import", ""))
    except ValidationError as error:
        raise Refusal("That is not an import, so it cannot be undone.") from error
    with editing(request, access) as draft:
        done.undo(draft)
        remember(access.session, done.memory)
        released = release_choice(draft)
    closing = [close_panel("sheet")] if request.POST.get("open") in done.brought else []
    offer = f"import-undo-{slugify(request.POST.get('revision', ''))}"
    return respond(*_tool_updates(access), partial(offer, "", "delete"), *closing, *released)


def _tool_updates(access: Access) -> list[str]:
    button = render_to_string("mcp/_reload_button.html", {"access": access})
    return [*list_updates(access), partial("tools-reload", button)]


def _preview_server(access: Access, catalogue: Catalogue) -> str:
    context = {
        "source": catalogue,
        "server": catalogue.server,
        "listing": catalogue.listing,
        "clash_choices": CLASH_CHOICES,
        "preview": preview_import(catalogue.tools, access.session.draft) if catalogue.tools else None,
    }
    return partial("import-preview", render_to_string("importing/_preview.html", context), "innerHTML")


def _preview(access: Access, source: Source) -> str:
    context: dict[str, object] = {"source": source, "clash_choices": CLASH_CHOICES}
    if not source.is_blank:
        try:
            context["preview"] = preview_import(read_tools(source.data), access.session.draft)
        except InputError as error:
            context["error"] = error
    return partial("import-preview", render_to_string("importing/_preview.html", context), "innerHTML")
