"""Adds cases: typed, pasted or from a file, from the prompt, or from a turn of a lane or a recording."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string

from playground.access.lookup import find_exchange
from playground.access.sessions import Access, open_as_owner, sessions_of
from playground.base.ids import new_short_id
from playground.base.refusal import Refusal
from playground.pages.cases.editor import open_editor
from playground.pages.cases.listing import list_context
from playground.pages.conversations.folding import size_of
from playground.pages.conversations.history import digest_of
from playground.pages.importing.source import Source, read_source
from playground.pages.support.editing import editing
from playground.pages.support.guards import owner_reads, owner_writes
from playground.pages.support.panels import fill_panel, show_panel
from playground.pages.support.responses import notice, partial, respond
from playground.pages.traffic.views import session_from_turn
from playground.pages.trials.views import within_limit
from playground.runs.models import State
from playground.sessions.case import MAX_CASES, Case
from playground.sessions.changing import changing
from playground.sessions.draft import Draft
from playground.sessions.models import Kind
from playground.trials.case_files import ReadCases, read_cases
from playground.trials.judging import expectation_from
from translators.errors import InputError
from translators.limits import MAX_IMPORT_BYTES, MEGABYTE

PREVIEWED_CASES = 20
OFFERED_SESSIONS = 30


@owner_writes
def preview(request: HttpRequest, access: Access) -> HttpResponse:
    source, draft = read_source(request), access.session.draft
    if source.is_blank:
        return _preview(source)
    try:
        cases, warnings = _read(source, draft)
        replaced = len(draft.cases) + len(cases) - len(_merged(draft.cases, cases))
    except (InputError, Refusal) as error:
        return _refuse(source, error)
    return _preview(source, count=len(cases), cases=cases[:PREVIEWED_CASES], warnings=warnings, replaced=replaced)


@owner_writes
def add(request: HttpRequest, access: Access) -> HttpResponse:
    source = read_source(request)
    try:
        cases = _read(source, access.session.draft).cases
        with editing(request, access) as draft:
            draft.cases = _merged(draft.cases, cases)
    except (InputError, Refusal) as error:
        return _refuse(source, error)
    sheet = render_to_string("cases/_sheet.html", list_context(access, request.GET), request)
    return respond(fill_panel("sheet", sheet, "cases/"), notice(f"Saved {len(cases):,} case{'s' * (len(cases) > 1)}."))


@owner_writes
def from_prompt(request: HttpRequest, access: Access) -> HttpResponse:
    with editing(request, access) as draft:
        case = _add_one(draft, Case(messages=tuple(draft.messages), expectation=draft.expectation))
    return respond(open_editor(access, case.id))


@owner_reads
def offer_sessions(request: HttpRequest, access: Access, exchange_id: int) -> HttpResponse:
    """A recording has no cases, so the user chooses which session gets this one."""
    sessions = sessions_of(request.user).filter(kind=Kind.PLAYGROUND).order_by("-updated_at").only("title")
    context = {"exchange": find_exchange(access, exchange_id), "sessions": sessions[:OFFERED_SESSIONS]}
    return show_panel(request, access, "dialog", "cases/_destination.html", context)


@owner_writes
def from_turn(request: HttpRequest, access: Access, exchange_id: int) -> HttpResponse:
    """The case sends what the turn sent, and expects the calls that it got."""
    exchange = find_exchange(access, exchange_id)
    expectation = within_limit(expectation_from(exchange.reply)) if exchange.state == State.DONE else None
    case = Case(messages=exchange.conversation.messages, expectation=expectation)
    if access.session.is_playground:
        with editing(request, access) as draft:
            case = _add_one(draft, case)
        return respond(open_editor(access, case.id))
    _check_has_message(case)
    key = request.POST.get("session", "")
    session = open_as_owner(request.user, key).session if key else session_from_turn(access, exchange)
    if not session.is_playground:
        raise Refusal("A recording cannot hold cases. Choose another session.")
    with changing(session) as draft:
        case = _add_one(draft, case)
    context = {"session": session, "case": case}
    return respond(fill_panel("dialog", render_to_string("cases/_saved.html", context)))


def _add_one(draft: Draft, case: Case) -> Case:
    """A second press finds the case that the first one made."""
    _check_has_message(case)
    if same := next(
        (each for each in draft.cases if (each.messages, each.expectation) == (case.messages, case.expectation)), None
    ):
        return same
    draft.cases = _within_limits([*draft.cases, case])
    return case


def _check_has_message(case: Case) -> None:
    if not case.messages or (case.message is not None and not case.message.strip()):
        raise Refusal("There is no message to make a case of.")


def _read(source: Source, draft: Draft) -> ReadCases:
    data = source.data if source.file_name else source.data.decode()
    return read_cases(data, [entry.tool.name for entry in draft.tools], filename=source.file_name)


def _merged(cases: Sequence[Case], added: Sequence[Case]) -> list[Case]:
    """A case with the messages of one that is here updates it, so that a file can be read again. No message is lost."""
    merged, alike = {case.id: case for case in cases}, defaultdict[str, list[Case]](list)
    for case in cases:
        alike[digest_of(case.messages)].append(case)
    for case in added:
        twins = alike[digest_of(case.messages)]
        if earlier := next((each for each in twins if each.id == case.id or each.name == case.name), None):
            twins.remove(earlier)
            changes: dict[str, object] = {"id": earlier.id, "expectation": case.expectation or earlier.expectation}
        else:
            changes = {"id": new_short_id() if case.id in merged else case.id}
        placed = case.model_copy(update=changes)
        merged[placed.id] = placed
    return _within_limits(list(merged.values()))


def _within_limits(cases: list[Case]) -> list[Case]:
    if len(cases) > MAX_CASES:
        raise Refusal(f"That would make {len(cases):,} cases. A session can have up to {MAX_CASES:,}.")
    if sum(size_of(case.messages) for case in cases) > MAX_IMPORT_BYTES:
        raise Refusal(f"A session's cases can take up to {MAX_IMPORT_BYTES // MEGABYTE} MB. Remove some long ones.")
    return cases


def _refuse(source: Source, error: InputError | Refusal) -> HttpResponse:
    return _preview(source, error=error if isinstance(error, InputError) else InputError(str(error)))


def _preview(source: Source, **context: Any) -> HttpResponse:
    return respond(
        partial("cases-preview", render_to_string("cases/_preview.html", {"source": source, **context}), "innerHTML")
    )
