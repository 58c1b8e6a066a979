"""The list of tools and the form. The form edits the schema in the browser, and posts it as one field."""

from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from pydantic import BaseModel, ValidationError

from playground.access.sessions import Access
from playground.base.ids import new_short_id
from playground.base.refusal import Refusal
from playground.pages.support.editing import editing, find_by_id
from playground.pages.support.fields import save_fields
from playground.pages.support.guards import owner_reads, owner_writes
from playground.pages.support.panels import close_panel, show_panel
from playground.pages.support.responses import is_htmx, partial, respond
from playground.pages.tools.changes import choose, insert_tool, is_chosen, release_choice
from playground.pages.tools.forms import ToolFields
from playground.pages.tools.updates import (
    count_update,
    form_context,
    list_updates,
    open_form,
    report_update,
    row_update,
)
from playground.sessions.draft import ToolEntry
from translators.tool import Tool


class Deletion(BaseModel):
    """All that Undo needs. The page holds it, so the server keeps no bin."""

    entry: ToolEntry
    position: int
    was_chosen: bool


@owner_reads
def edit(request: HttpRequest, access: Access, entry_id: str) -> HttpResponse:
    entry = next((each for each in access.session.draft.tools if each.id == entry_id), None)
    if entry is None:
        return show_panel(request, access, "sheet", "tools/_gone.html", {})
    return show_panel(request, access, "sheet", "tools/_form.html", form_context(access, entry))


@owner_reads
def field(request: HttpRequest, access: Access) -> HttpResponse:
    name = request.GET.get("tool", "")
    namesakes = [each for each in access.session.draft.tools if each.tool.name == name]
    if not namesakes or not is_htmx(request):
        return show_panel(request, access, "sheet", "tools/_gone.html", {"name": name})
    entry = max(namesakes, key=lambda each: each.enabled)
    return respond(open_form(access, entry, request.GET.get("pointer", "")))


@owner_writes
def save(request: HttpRequest, access: Access, entry_id: str) -> HttpResponse:
    with editing(request, access) as draft:
        entry = find_by_id(draft.tools, entry_id)
        saving = save_fields(request.POST, ToolFields(draft, entry))
    response = saving.respond(row_update(access, entry), report_update(access, entry))
    if request.POST.get("held-back"):
        # A client that posts whole forms says so when it holds a value that it could not post.
        response["X-Unsaved"] = "1"
    return response


def redraw(access: Access, entry_id: str) -> list[str]:
    entry = find_by_id(access.session.draft.tools, entry_id)
    html = render_to_string("tools/_fields.html", form_context(access, entry))
    return [partial(f"tool-fields-{entry.id}", html), report_update(access, entry)]


@owner_writes
def add(request: HttpRequest, access: Access) -> HttpResponse:
    entry = ToolEntry(tool=Tool(name="new_tool", parameters={"type": "object", "properties": {}}), written_here=True)
    with editing(request, access) as draft:
        insert_tool(draft, entry)
    return respond(*list_updates(access), open_form(access, entry, ""))


@owner_writes
def duplicate(request: HttpRequest, access: Access, entry_id: str) -> HttpResponse:
    with editing(request, access) as draft:
        original = find_by_id(draft.tools, entry_id)
        entry = original.model_copy(update={"id": new_short_id(), "imported": None, "written_here": True}, deep=True)
        insert_tool(draft, entry, draft.tools.index(original) + 1)
    return respond(*list_updates(access), open_form(access, entry, ""))


@owner_writes
def switch(request: HttpRequest, access: Access) -> HttpResponse:
    """Switch the tools in `ids` on or off."""
    ids = set(request.POST.get("ids", "").split())
    with editing(request, access) as draft:
        entries = [each for each in draft.tools if each.id in ids]
        for entry in entries:
            entry.enabled = "enabled" in request.POST
        released = release_choice(draft)
    updates = [row_update(access, entries[0]), count_update(access)] if len(entries) == 1 else list_updates(access)
    return respond(*updates, *released)


@owner_writes
def delete(request: HttpRequest, access: Access, entry_id: str) -> HttpResponse:
    with editing(request, access) as draft:
        entry = find_by_id(draft.tools, entry_id)
        deletion = Deletion(entry=entry, position=draft.tools.index(entry), was_chosen=is_chosen(draft, entry))
        draft.tools.remove(entry)
        released = release_choice(draft)
    undo = render_to_string("tools/_undo.html", {"access": access, "deletion": deletion})
    closing = [close_panel("sheet")] if request.POST.get("open") == entry_id else []
    return respond(*list_updates(access), partial("tools-undo", undo, "beforeend"), *closing, *released)


@owner_writes
def restore(request: HttpRequest, access: Access) -> HttpResponse:
    try:
        deletion = Deletion.model_validate_json(request.POST.get("deletion", ""))
    except ValidationError as error:
        raise Refusal("That is not a deleted tool, so it cannot be restored.") from error
    entry = deletion.entry
    with editing(request, access) as draft:
        if all(each.id != entry.id for each in draft.tools):
            insert_tool(draft, entry, min(max(deletion.position, 0), len(draft.tools)))
            if deletion.was_chosen and draft.tool_choice.mode == "auto":
                choose(draft, entry.tool)
    return respond(*list_updates(access), partial(f"tool-undo-{entry.id}", "", "delete"))
