"""The dialog of one case. Its expectation has the same editor as the prompt's."""

from dataclasses import dataclass

from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.utils.safestring import SafeString

from playground.access.sessions import Access
from playground.engine.result_content import as_typed
from playground.pages.support.editing import editing, find_by_id
from playground.pages.support.fields import Fields, Texts, save_fields
from playground.pages.support.guards import owner_reads, owner_writes
from playground.pages.support.panels import close_panel, fill_panel, show_panel
from playground.pages.support.responses import go_to, partial, respond
from playground.pages.trials.views import rules_context
from playground.sessions.case import user_message
from playground.sessions.draft import Draft


@dataclass
class CaseFields(Fields):
    draft: Draft
    case_id: str

    def texts(self) -> Texts:
        case = find_by_id(self.draft.cases, self.case_id)
        return {"case-name": case.name} | ({} if case.message is None else {"case-message": case.message})

    def store(self, texts: Texts) -> Texts:
        if "case-name" in texts:
            self.draft.change_case(self.case_id, name=texts["case-name"].strip())
        if "case-message" not in texts:
            return {}
        if not texts["case-message"].strip():
            return {"case-message": "A case needs a message."}
        self.draft.change_case(self.case_id, messages=(user_message(as_typed(texts["case-message"])),))
        return {}


@owner_reads
def show(request: HttpRequest, access: Access, case_id: str) -> HttpResponse:
    return show_panel(request, access, "dialog", "cases/_editor.html", rules_context(access, case_id))


def open_editor(access: Access, case_id: str) -> SafeString:
    return fill_panel(
        "dialog", render_to_string("cases/_editor.html", rules_context(access, case_id) | {"is_new": True})
    )


@owner_writes
def save(request: HttpRequest, access: Access, case_id: str) -> HttpResponse:
    with editing(request, access) as draft:
        saving = save_fields(request.POST, CaseFields(draft, case_id))
    return saving.respond()


def redraw(access: Access, case_id: str) -> list[str]:
    return [partial("case-form", render_to_string("cases/_form.html", rules_context(access, case_id)))]


@owner_writes
def delete(request: HttpRequest, access: Access, case_id: str) -> HttpResponse:
    with editing(request, access) as draft:
        draft.cases.remove(find_by_id(draft.cases, case_id))
    return respond(close_panel("dialog"))


@owner_writes
def use_as_prompt(request: HttpRequest, access: Access, case_id: str) -> HttpResponse:
    with editing(request, access) as draft:
        case = find_by_id(draft.cases, case_id)
        draft.messages, draft.expectation, access.session.entry_keys = list(case.messages), case.expectation, []
    return go_to(request, access.url)
