"""Import. The input stays in the browser and is sent again with the choice, so a key in it is never stored."""

from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string

from playground.access.sessions import Access
from playground.base.refusal import Refusal
from playground.pages.importing.merging import CLASH_CHOICES, describe_outcomes, merge_tools
from playground.pages.importing.preview import preview_import
from playground.pages.importing.source import Source, read_source
from playground.pages.portability.views import open_grid
from playground.pages.support.editing import editing
from playground.pages.support.guards import owner_reads, owner_writes
from playground.pages.support.panels import close_panel, show_panel
from playground.pages.support.responses import notice, partial, respond
from playground.pages.tools.changes import release_choice
from playground.pages.tools.listing import ToolList
from translators.errors import InputError
from translators.reading import read_tools


@owner_reads
def show(request: HttpRequest, access: Access) -> HttpResponse:
    return show_panel(request, access, "sheet", "importing/_panel.html", {})


@owner_writes
def preview(request: HttpRequest, access: Access) -> HttpResponse:
    return respond(_preview(access, read_source(request)))


@owner_writes
def add(request: HttpRequest, access: Access) -> HttpResponse:
    source = read_source(request)
    if request.POST.get("digest") != source.digest:
        return respond(_preview(access, source), notice("The input has changed. Check the new preview, then import."))
    try:
        found = read_tools(source.data)
    except InputError as error:
        raise Refusal(str(error)) from error
    chosen = set(request.POST.getlist("chosen"))
    tools = [tool for position, tool in enumerate(found) if str(position) in chosen]
    if not tools:
        raise Refusal("Tick at least one tool to import.")
    on_clash = request.POST.get("on_clash", "")
    with editing(request, access) as draft:
        removed = len(draft.tools) if request.POST.get("clear") else 0
        del draft.tools[:removed]
        outcomes = merge_tools(draft, tools, on_clash if on_clash in CLASH_CHOICES else "both")
        released = release_choice(draft) if removed else []
    return respond(
        partial("tools", render_to_string("tools/_list.html", {"access": access, "tools": ToolList(draft.tools)})),
        close_panel("sheet"),
        open_grid(request, access),
        notice(describe_outcomes([*outcomes.items(), ("removed", removed)])),
        *released,
    )


def _preview(access: Access, source: Source) -> str:
    context: dict[str, object] = {"source": source, "clash_choices": CLASH_CHOICES}
    if not source.is_blank:
        try:
            context["preview"] = preview_import(read_tools(source.data), access.session.draft)
        except InputError as error:
            context["error"] = error
    return partial("import-preview", render_to_string("importing/_preview.html", context), "innerHTML")
