"""Removing a tool that only one provider knows. Such a tool has no form, since it has no neutral meaning."""

from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.utils.text import slugify
from pydantic import ValidationError

from playground.access.sessions import Access
from playground.base.refusal import Refusal
from playground.pages.support.editing import editing
from playground.pages.support.guards import owner_writes
from playground.pages.support.responses import partial, respond
from playground.pages.tools.changes import release_choice
from playground.pages.tools.updates import server_tools_update
from translators.limits import MAX_TOOLS
from translators.tool import ServerTool


@owner_writes
def remove(request: HttpRequest, access: Access) -> HttpResponse:
    with editing(request, access) as draft:
        index = _read_index(request)
        if [tool.name for tool in draft.server_tools[index : index + 1]] != [request.POST.get("name")]:
            raise Refusal("That tool is no longer in the list. Reload the page.", status=409)
        tool = draft.server_tools.pop(index)
        released = release_choice(draft)
    undo = render_to_string("tools/_server_undo.html", {"access": access, "tool": tool, "index": index})
    return respond(server_tools_update(access), partial("tools-undo", undo, "beforeend"), *released)


@owner_writes
def restore(request: HttpRequest, access: Access) -> HttpResponse:
    try:
        tool = ServerTool.model_validate_json(request.POST.get("tool", ""))
    except ValidationError as error:
        raise Refusal("That is not a removed tool, so it cannot be restored.") from error
    with editing(request, access) as draft:
        if len(draft.server_tools) >= MAX_TOOLS:
            raise Refusal(f"A session can have up to {MAX_TOOLS:,} built-in tools. Remove one first.")
        if tool not in draft.server_tools:
            draft.server_tools.insert(_read_index(request), tool)
    return respond(
        server_tools_update(access), partial(f"server-undo-{_read_index(request)}-{slugify(tool.name)}", "", "delete")
    )


def _read_index(request: HttpRequest) -> int:
    text = request.POST.get("index", "")[:9]
    return int(text) if text.isdecimal() else 0
