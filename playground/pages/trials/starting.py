"""The dialog that starts a repeat, a run of cases or the rest of either. It says first what will be sent."""

from typing import Any

from django.forms import Form
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.urls import reverse

from playground.access.lookup import find_run
from playground.access.sessions import Access
from playground.base.limits import DEFAULT_CONCURRENCY
from playground.base.refusal import Refusal
from playground.pages.support.editing import check_is_shown
from playground.pages.support.guards import owner_reads, owner_writes
from playground.pages.support.panels import close_panel, show_panel
from playground.pages.support.responses import field_errors, partial, respond
from playground.pages.trials.forms import RepeatForm, RestForm
from playground.trials.estimating import estimate
from playground.trials.repeating import inputs_for_rest, plan_repeat, plan_rest, resume, start_repeat

DEFAULT_TRIALS = 20


@owner_reads
def offer_repeat(request: HttpRequest, access: Access, of_cases: bool = False) -> HttpResponse:
    session = access.session
    alike = session.runs.filter(case_count__gt=0) if of_cases else session.runs.filter(case_count=0, trials__gt=1)
    trials = alike.order_by("-number").values_list("trials", flat=True).first() or (1 if of_cases else DEFAULT_TRIALS)
    form = RepeatForm(request.GET or {"trials": trials, "concurrency": DEFAULT_CONCURRENCY}, of_cases=of_cases)
    inputs = session.draft.for_run(of_cases=of_cases)
    context: dict[str, Any] = {"inputs": inputs, "of_cases": of_cases}
    try:
        if form.is_valid() and (inputs.cases or not of_cases):
            context["estimate"] = estimate(session, inputs, plan_repeat(inputs, form.cleaned_data["trials"]))
    except Refusal as refusal:
        context["problem"] = str(refusal)
    return _offer(
        request, access, form, reverse("cases-start" if of_cases else "repeat-start", args=[access.key]), context
    )


@owner_writes
def repeat(request: HttpRequest, access: Access, of_cases: bool = False) -> HttpResponse:
    form = RepeatForm(request.POST, of_cases=of_cases)
    if not form.is_valid():
        return respond(*field_errors(form))
    check_is_shown(request, access)
    start_repeat(access.session, **form.cleaned_data, of_cases=of_cases)
    return respond(close_panel("dialog"), close_panel("sheet"))


@owner_reads
def offer_rest(request: HttpRequest, access: Access, number: int) -> HttpResponse:
    run, form = find_run(access, number), RestForm(request.GET or {"concurrency": DEFAULT_CONCURRENCY})
    plan = plan_rest(run) if run.is_tallied else {}
    context = {"rest_of": run, "estimate": estimate(access.session, inputs_for_rest(run), plan)}
    return _offer(request, access, form, reverse("rest-start", args=[access.key, number]), context)


@owner_writes
def run_rest(request: HttpRequest, access: Access, number: int) -> HttpResponse:
    run, form = find_run(access, number), RestForm(request.POST)
    if not form.is_valid():
        return respond(*field_errors(form))
    resume(run, **form.cleaned_data)
    return respond(close_panel("dialog"), close_panel("sheet"))


def _offer(request: HttpRequest, access: Access, form: Form, start_url: str, context: dict[str, Any]) -> HttpResponse:
    context |= {"access": access, "form": form, "start_url": start_url, "offer_url": request.path}
    if request.GET:
        return respond(*field_errors(form), partial("repeat-count", render_to_string("trials/_count.html", context)))
    return show_panel(request, access, "dialog", "trials/_repeat.html", context)
