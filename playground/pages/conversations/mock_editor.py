"""The dialog of a tool's mock result, which is saved as it is typed."""

from dataclasses import dataclass
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string

from playground.access.sessions import Access
from playground.base.refusal import Refusal
from playground.engine.mocks import NoResult, fill_template, skeleton
from playground.engine.result_content import as_typed, content_note, read_content
from playground.pages.conversations.held_files import HeldFiles
from playground.pages.conversations.mcp_preview import McpPreview
from playground.pages.support.editing import editing, find_by_id
from playground.pages.support.fields import Fields, Texts, clean_fields, save_fields
from playground.pages.support.guards import owner_reads, owner_writes
from playground.pages.support.panels import close_panel, show_panel
from playground.pages.support.responses import partial, respond
from playground.sessions.draft import MockResult, ToolEntry
from playground.simulator.arguments.builder import make_arguments
from playground.simulator.arguments.mentions import Mentions
from translators.mcp_results import read_mcp_result
from translators.request_codec.wire import as_text

KINDS = {"fixed": "Fixed", "template": "Template", "error": "Error"}


class MockForm(forms.Form):
    kind = forms.ChoiceField(choices=KINDS)
    text = forms.CharField(required=False, strip=False)


@dataclass
class MockFields(Fields):
    entry: ToolEntry

    def texts(self) -> Texts:
        return (self.entry.mock or MockResult()).model_dump()

    def store(self, texts: Texts) -> Texts:
        values, errors = clean_fields(MockForm(texts))
        if errors:
            raise Refusal("A mock result is fixed, a template or an error, and its text cannot hold a NUL.")
        self.entry.mock = MockResult(**self.texts() | {name: as_typed(text) for name, text in values.items()})
        return {}


@owner_reads
def show(request: HttpRequest, access: Access, entry_id: str) -> HttpResponse:
    entry = find_by_id(access.session.draft.tools, entry_id)
    return show_panel(request, access, "dialog", "conversations/_mock.html", _context(entry, access))


@owner_writes
def save(request: HttpRequest, access: Access, entry_id: str) -> HttpResponse:
    with editing(request, access) as draft:
        entry = find_by_id(draft.tools, entry_id)
        saving = save_fields(request.POST, MockFields(entry))
    html = render_to_string("conversations/_mock_preview.html", _context(entry, access))
    return saving.respond(partial("mock-preview", html))


def redraw(access: Access, entry_id: str) -> list[str]:
    context = _context(find_by_id(access.session.draft.tools, entry_id), access) | {
        "access": access,
        "is_redrawn": True,
    }
    return [partial("mock", render_to_string("conversations/_mock_form.html", context))]


@owner_writes
def remove(request: HttpRequest, access: Access, entry_id: str) -> HttpResponse:
    with editing(request, access) as draft:
        find_by_id(draft.tools, entry_id).mock = None
    return respond(close_panel("dialog"))


def _mcp_preview(content: Any, access: Access) -> McpPreview | None:
    result = read_mcp_result(content)
    return McpPreview.of(result, HeldFiles(access.session).address_of) if result else None


def _context(entry: ToolEntry, access: Access) -> dict[str, Any]:
    mock = entry.mock or MockResult()
    context = {"entry": entry, "mock": mock, "kinds": KINDS}
    if mock.kind != "template":
        return context | {"note": content_note(mock.text), "preview": _mcp_preview(read_content(mock.text), access)}
    arguments = make_arguments(entry.tool.parameters or {}, Mentions(""))[0]
    context |= {
        "note": content_note(skeleton(mock.text)),
        "arguments": as_text(arguments),
        "placeholders": [f"{{{{{name}}}}}" for name in arguments] or ["{{name}}"],
    }
    try:
        filled = fill_template(mock.text, arguments)
    except NoResult as reason:
        return context | {"problem": str(reason)}
    return context | {"filled": as_text(filled), "preview": _mcp_preview(filled, access)}
