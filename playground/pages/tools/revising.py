"""Edits that replace a whole tool: a fix, going back to the imported version, and undoing either."""

from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.utils.safestring import SafeString
from pydantic import BaseModel, ValidationError

from playground.access.sessions import Access
from playground.base.refusal import Refusal
from playground.pages.support.editing import editing, find_by_id
from playground.pages.support.guards import owner_reads, owner_writes
from playground.pages.support.panels import close_panel, show_panel
from playground.pages.support.responses import partial, respond
from playground.pages.tools.changes import replace_tool
from playground.pages.tools.updates import open_form, report_update, row_update
from playground.portability.columns import columns_in
from playground.portability.differences import differences
from playground.portability.fixing import find_fix
from playground.portability.judging import digest_of
from playground.sessions.draft import Draft, ToolEntry
from translators.tool import Tool


class Revision(BaseModel):
    """All that Undo needs. The page holds it, as it does a deleted tool."""

    before: Tool
    # Undo must not throw away an edit that was made since.
    digest_after: str

    @property
    def id(self) -> str:
        return self.digest_after[:16]


@owner_writes
def apply_fix(request: HttpRequest, access: Access, entry_id: str) -> HttpResponse:
    scope, column_id = request.POST.get("scope", ""), request.POST.get("column")
    with editing(request, access) as draft:
        entry = find_by_id(draft.tools, entry_id)
        column = next((each for each in columns_in(scope, draft.lanes) if each.id == column_id), None)
        fix = column and find_fix(entry.tool, column.target, draft)
        if not column or not fix or fix.digest != request.POST.get("digest"):
            raise Refusal("The tool or the lane has changed since this fix was shown. Open the cell again.", status=409)
        offer = _revise(access, draft, entry, fix.after, f"Fixed for {column.name}:")
    return respond(*_repaint(request, access, entry), partial("grid-undo", offer, "beforeend"))


@owner_reads
def show_changes(request: HttpRequest, access: Access, entry_id: str) -> HttpResponse:
    entry = find_by_id(access.session.draft.tools, entry_id)
    context = {"entry": entry, "differences": entry.imported and differences(entry.imported, entry.tool)}
    return show_panel(request, access, "dialog", "tools/_changes.html", context)


@owner_writes
def revert(request: HttpRequest, access: Access, entry_id: str) -> HttpResponse:
    with editing(request, access) as draft:
        entry = find_by_id(draft.tools, entry_id)
        if entry.imported is None:
            raise Refusal("This tool has no changes since import.")
        offer = _revise(access, draft, entry, entry.imported, "Reverted")
    return respond(*_repaint(request, access, entry), partial("tools-undo", offer, "beforeend"), close_panel("dialog"))


@owner_writes
def forget_import(request: HttpRequest, access: Access, entry_id: str) -> HttpResponse:
    with editing(request, access) as draft:
        entry = find_by_id(draft.tools, entry_id)
        entry.imported, entry.written_here = None, True
    return respond(row_update(access, entry), report_update(access, entry), close_panel("dialog"))


@owner_writes
def undo(request: HttpRequest, access: Access, entry_id: str) -> HttpResponse:
    try:
        revision = Revision.model_validate_json(request.POST.get("revision", ""))
    except ValidationError as error:
        raise Refusal("That is not an earlier version of a tool, so it cannot be restored.") from error
    with editing(request, access) as draft:
        entry = find_by_id(draft.tools, entry_id)
        if digest_of(entry.tool).hex() != revision.digest_after:
            raise Refusal(f"{entry.tool.name} has been edited since, and Undo would lose that edit.", status=409)
        _replace(draft, entry, revision.before)
    return respond(*_repaint(request, access, entry), partial(f"tool-undo-{entry.id}-{revision.id}", "", "delete"))


def _revise(access: Access, draft: Draft, entry: ToolEntry, tool: Tool, label: str) -> SafeString:
    """Replace the tool, and return the offer to undo that."""
    revision = Revision(before=entry.tool, digest_after=digest_of(tool).hex())
    _replace(draft, entry, tool)
    context = {"access": access, "entry": entry, "revision": revision, "label": label}
    return render_to_string("tools/_revised.html", context)


def _replace(draft: Draft, entry: ToolEntry, tool: Tool) -> None:
    if tool.name != entry.tool.name and any(each.tool.name == tool.name for each in draft.tools):
        raise Refusal(f"Another tool is now named {tool.name}. Rename that one first.")
    replace_tool(draft, entry, tool)


def _repaint(request: HttpRequest, access: Access, entry: ToolEntry) -> list[SafeString]:
    """An open form holds the old tool, and would save it again at the next key."""
    is_open = request.POST.get("open") == entry.id
    return [row_update(access, entry), *([open_form(access, entry)] if is_open else [])]
