"""The parts of the page that a change to the tools repaints."""

from typing import Any

from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.safestring import SafeString

from playground.access.sessions import Access
from playground.mcp.sources import sources_by_id
from playground.pages.support.panels import fill_panel
from playground.pages.support.responses import partial
from playground.pages.tools.forms import ToolFields
from playground.pages.tools.listing import ToolList
from playground.pages.tools.report import report_on
from playground.sessions.draft import ToolEntry
from translators.limits import MAX_NESTING


def form_context(access: Access, entry: ToolEntry) -> dict[str, Any]:
    return {
        "access": access,
        "entry": entry,
        "report": report_on(entry.tool),
        "texts": ToolFields(access.session.draft, entry).texts(),
        "other_hints": [name for name in entry.tool.hints if name != "strict"],
        "source": sources_by_id(access.session).get(entry.id),
        "max_nesting": MAX_NESTING,
    }


def open_form(access: Access, entry: ToolEntry, pointer: str | None = None) -> SafeString:
    """Open the form, with the focus at `pointer` if there is one. The address is by id, so it outlives a rename."""
    focus = {"pointer": pointer, "reveals": pointer is not None}
    html = render_to_string("tools/_form.html", form_context(access, entry) | focus)
    return fill_panel("sheet", html, reverse("tool", args=[access.key, entry.id]).removeprefix(access.url))


def report_update(access: Access, entry: ToolEntry) -> SafeString:
    html = render_to_string("tools/_report.html", form_context(access, entry))
    return partial(f"tool-report-{entry.id}", html, "innerHTML")


def row_update(access: Access, entry: ToolEntry) -> SafeString:
    html = render_to_string("tools/_rows.html", {"base": access.url, "tools": ToolList([entry])})
    return partial(f"tool-row-{entry.id}", html)


def count_update(access: Access) -> SafeString:
    return partial(
        "tools-count", render_to_string("tools/_count.html", {"tools": ToolList(access.session.draft.tools)})
    )


def list_updates(access: Access) -> list[SafeString]:
    """The rows and their count. The search and the offers to undo stay as they are."""
    html = render_to_string("tools/_rows.html", {"base": access.url, "tools": ToolList(access.session.draft.tools)})
    return [partial("tool-rows", html, "innerMorph"), count_update(access)]


def server_tools_update(access: Access) -> SafeString:
    context = {"access": access, "draft": access.session.draft, "is_removable": True}
    return partial("server-tools", render_to_string("tools/_server_tools.html", context))
