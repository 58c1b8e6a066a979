"""Setting an expectation, and starting a repeat."""

from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.template.loader import render_to_string

from playground.access.lookup import find_exchange
from playground.access.sessions import Access
from playground.base.refusal import Refusal
from playground.pages.support.editing import check_is_shown, editing
from playground.pages.support.fields import Saving, is_by_field, save_fields
from playground.pages.support.guards import owner_reads, owner_writes
from playground.pages.support.panels import close_panel, fill_panel, show_panel
from playground.pages.support.responses import field_errors, partial, respond
from playground.pages.trials.forms import ExpectationFields, RepeatForm, read_expectation, shape_of
from playground.sessions.draft import Draft
from playground.sessions.expectation import ArgumentRule, Expectation, ExpectedCall
from playground.trials.judging import expectation_from
from playground.trials.repeating import DEFAULT_CONCURRENCY, start_repeat

DEFAULT_TRIALS = 20
MAX_EXPECTED_CALLS = 100


@owner_writes
def expect_this(request: HttpRequest, access: Access, exchange_id: int) -> HttpResponse:
    with editing(request, access) as draft:
        _expect(draft, expectation_from(find_exchange(access, exchange_id).reply))
    return respond(fill_panel("dialog", render_to_string("trials/_expectation.html", _context(access))))


@owner_reads
def expectation(request: HttpRequest, access: Access) -> HttpResponse:
    return show_panel(request, access, "dialog", "trials/_expectation.html", _context(access))


@owner_writes
def save_expectation(request: HttpRequest, access: Access) -> HttpResponse:
    """Save the form. With a `step`, also add or remove a row, and send the form back."""
    step, shape, saving = request.POST.get("step", ""), request.GET.get("shape", ""), Saving(is_by_field=False)
    with editing(request, access) as draft:
        if not is_by_field(request.POST):
            _expect(draft, read_expectation(request.POST))
        elif step and shape != shape_of(draft.expectation):
            raise Refusal("Another tab has just changed the expectation. Check it and try again.", status=409)
        else:
            saving = save_fields(request.POST, ExpectationFields(draft, shape))
        if step:
            _expect(draft, _take_step(draft.expectation or Expectation(), step, draft))
    return saving.respond(*(redraw(access, swap="outerHTML") if step else []))


def redraw(access: Access, _: str = "", swap: str = "outerMorph") -> list[str]:
    if access.session.draft.expectation is None:
        raise Http404
    return [partial("expectation", render_to_string("trials/_rules.html", _context(access)), swap)]


@owner_writes
def clear_expectation(request: HttpRequest, access: Access) -> HttpResponse:
    with editing(request, access) as draft:
        draft.expectation = None
    return respond(close_panel("dialog"))


@owner_reads
def plan_repeat(request: HttpRequest, access: Access) -> HttpResponse:
    last = access.session.runs.filter(trials__gt=1).order_by("-number").values_list("trials", flat=True).first()
    form = RepeatForm(request.GET or {"trials": last or DEFAULT_TRIALS, "concurrency": DEFAULT_CONCURRENCY})
    lanes = access.session.draft.lanes
    trials = form.cleaned_data["trials"] if form.is_valid() else 0
    real = trials * sum(not lane.simulated for lane in lanes)
    context = _context(access) | {"form": form, "requests": trials * len(lanes), "real_requests": real}
    if request.GET:
        return respond(*field_errors(form), partial("repeat-count", render_to_string("trials/_count.html", context)))
    return show_panel(request, access, "dialog", "trials/_repeat.html", context)


@owner_writes
def repeat(request: HttpRequest, access: Access) -> HttpResponse:
    form = RepeatForm(request.POST)
    if not form.is_valid():
        return respond(*field_errors(form))
    check_is_shown(request, access)
    start_repeat(access.session, **form.cleaned_data)
    return respond(close_panel("dialog"), close_panel("sheet"))


def _expect(draft: Draft, expectation: Expectation) -> None:
    if len(expectation.calls) > MAX_EXPECTED_CALLS:
        raise Refusal(f"An expectation can hold up to {MAX_EXPECTED_CALLS} calls.")
    draft.expectation = expectation


def _take_step(expectation: Expectation, step: str, draft: Draft) -> Expectation:
    calls = []
    for index, call in enumerate(expectation.calls):
        rules = [rule for place, rule in enumerate(call.arguments) if step != f"remove-rule {index} {place}"]
        if step == f"add-rule {index}":
            rules.append(ArgumentRule(pointer="/", match="any", value=""))
        if step != f"remove-call {index}":
            calls.append(ExpectedCall(name=call.name, arguments=tuple(rules)))
    if step == "add-call" and draft.tools:
        calls.append(ExpectedCall(name=draft.tools[0].tool.name))
    return Expectation(calls=tuple(calls))


def _context(access: Access) -> dict[str, Any]:
    draft = access.session.draft
    tool_names = [entry.tool.name for entry in draft.tools]
    return {"access": access, "draft": draft, "tool_names": tool_names, "shape": shape_of(draft.expectation)}
