"""The dialog of a tool's mock result, which is saved as it is typed."""

from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string

from playground.access.sessions import Access
from playground.base.refusal import Refusal
from playground.engine.mocks import NoResult, fill_template, skeleton
from playground.engine.result_content import as_typed, content_note
from playground.pages.support.editing import editing, find_by_id
from playground.pages.support.guards import owner_reads, owner_writes
from playground.pages.support.panels import close_panel, show_panel
from playground.pages.support.responses import partial, respond
from playground.sessions.draft import MockResult, ToolEntry
from playground.simulator.arguments.builder import make_arguments
from playground.simulator.arguments.mentions import Mentions
from translators.request_codec.wire import as_text

KINDS = {"fixed": "Fixed", "template": "Template", "error": "Error"}


class MockForm(forms.Form):
    kind = forms.ChoiceField(choices=KINDS)
    text = forms.CharField(required=False, strip=False)


@owner_reads
def show(request: HttpRequest, access: Access, entry_id: str) -> HttpResponse:
    entry = find_by_id(access.session.draft.tools, entry_id)
    return show_panel(request, access, "dialog", "conversations/_mock.html", _context(entry))


@owner_writes
def save(request: HttpRequest, access: Access, entry_id: str) -> HttpResponse:
    form = MockForm(request.POST)
    if not form.is_valid():
        raise Refusal("A mock result is fixed, a template or an error, and its text cannot hold a NUL.")
    with editing(request, access) as draft:
        entry = find_by_id(draft.tools, entry_id)
        entry.mock = MockResult(kind=form.cleaned_data["kind"], text=as_typed(form.cleaned_data["text"]))
    return respond(partial("mock-preview", render_to_string("conversations/_mock_preview.html", _context(entry))))


@owner_writes
def remove(request: HttpRequest, access: Access, entry_id: str) -> HttpResponse:
    with editing(request, access) as draft:
        find_by_id(draft.tools, entry_id).mock = None
    return respond(close_panel("dialog"))


def _context(entry: ToolEntry) -> dict[str, Any]:
    mock = entry.mock or MockResult()
    context = {"entry": entry, "mock": mock, "kinds": KINDS}
    if mock.kind != "template":
        return context | {"note": content_note(mock.text)}
    arguments = make_arguments(entry.tool.parameters or {}, Mentions(""))[0]
    context |= {
        "note": content_note(skeleton(mock.text)),
        "arguments": as_text(arguments),
        "placeholders": [f"{{{{{name}}}}}" for name in arguments] or ["{{name}}"],
    }
    try:
        return context | {"filled": as_text(fill_template(mock.text, arguments))}
    except NoResult as reason:
        return context | {"problem": str(reason)}
