"""Editing the expectation of the prompt, or of one case."""

from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.urls import reverse

from playground.access.lookup import find_exchange
from playground.access.sessions import Access
from playground.base.refusal import Refusal
from playground.pages.support.editing import editing, find_by_id
from playground.pages.support.fields import Saving, is_by_field, save_fields
from playground.pages.support.guards import owner_reads, owner_writes
from playground.pages.support.panels import close_panel, fill_panel, show_panel
from playground.pages.support.responses import partial, respond
from playground.pages.trials.forms import ExpectationFields, read_expectation, shape_of
from playground.sessions.draft import Draft
from playground.sessions.expectation import MAX_EXPECTED_CALLS, ArgumentRule, Expectation, ExpectedCall
from playground.trials.judging import expectation_from


@owner_writes
def expect_this(request: HttpRequest, access: Access, exchange_id: int) -> HttpResponse:
    with editing(request, access) as draft:
        draft.expectation = within_limit(expectation_from(find_exchange(access, exchange_id).reply))
    return respond(fill_panel("dialog", render_to_string("trials/_expectation.html", rules_context(access))))


@owner_reads
def expectation(request: HttpRequest, access: Access) -> HttpResponse:
    return show_panel(request, access, "dialog", "trials/_expectation.html", rules_context(access))


@owner_writes
def save_expectation(request: HttpRequest, access: Access, case_id: str = "") -> HttpResponse:
    """Save the form. With a `step`, also add or remove a row, and send the form back."""
    step, shape, saving = request.POST.get("step", ""), request.GET.get("shape", ""), Saving(is_by_field=False)
    with editing(request, access) as draft:
        if case_id:
            find_by_id(draft.cases, case_id)
        if not is_by_field(request.POST):
            draft.expect(case_id, within_limit(read_expectation(request.POST)))
        elif step and shape != shape_of(draft.expectation_of(case_id)):
            raise Refusal("Another tab has just changed the expectation. Check it and try again.", status=409)
        else:
            saving = save_fields(request.POST, ExpectationFields(draft, shape, case_id))
        if case_id and step == "accept-any":
            draft.expect(case_id, None)
        elif step:
            draft.expect(case_id, within_limit(_take_step(draft.expectation_of(case_id) or Expectation(), step, draft)))
    return saving.respond(*(redraw(access, case_id, swap="outerHTML") if step else []))


def redraw(access: Access, case_id: str = "", swap: str = "outerMorph") -> list[str]:
    if not case_id and access.session.draft.expectation is None:
        raise Http404
    return [partial("expectation", render_to_string("trials/_rules.html", rules_context(access, case_id)), swap)]


@owner_writes
def clear_expectation(request: HttpRequest, access: Access) -> HttpResponse:
    with editing(request, access) as draft:
        draft.expectation = None
    return respond(close_panel("dialog"))


def within_limit(expectation: Expectation) -> Expectation:
    if len(expectation.calls) > MAX_EXPECTED_CALLS:
        raise Refusal(f"An expectation can hold up to {MAX_EXPECTED_CALLS} calls.")
    return expectation


def rules_context(access: Access, case_id: str = "") -> dict[str, Any]:
    draft = access.session.draft
    case = find_by_id(draft.cases, case_id) if case_id else None
    route, arguments = ("case-expectation-save", [case_id]) if case else ("expectation-save", [])
    return {
        "access": access,
        "case": case,
        "expectation": draft.expectation_of(case_id),
        "tool_names": [entry.tool.name for entry in draft.tools],
        "shape": shape_of(draft.expectation_of(case_id)),
        "save_url": reverse(route, args=[access.key, *arguments]),
    }


def _take_step(expectation: Expectation, step: str, draft: Draft) -> Expectation:
    calls = []
    for index, call in enumerate(expectation.calls):
        rules = [rule for place, rule in enumerate(call.arguments) if step != f"remove-rule {index} {place}"]
        if step == f"add-rule {index}":
            rules.append(ArgumentRule(pointer="/", match="any", value=""))
        if step not in (f"remove-call {index}", "expect-none"):
            calls.append(ExpectedCall(name=call.name, arguments=tuple(rules)))
    if step == "add-call" and draft.tools:
        calls.append(ExpectedCall(name=draft.tools[0].tool.name))
    return Expectation(calls=tuple(calls))
