"""The list of a session's cases, and their export."""

from typing import Any

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, QueryDict
from django.template.loader import render_to_string
from django.utils.http import content_disposition_header
from django.utils.text import slugify

from playground.access.sessions import Access
from playground.base.raw_text import fold_case
from playground.base.refusal import Refusal
from playground.pages.support.editing import editing
from playground.pages.support.guards import owner_reads, owner_writes
from playground.pages.support.panels import show_panel
from playground.pages.support.responses import partial, respond
from playground.pages.trials.filters import expected
from playground.pages.trials.matrix import PAGE_ROWS
from playground.sessions.case import Case
from playground.trials.case_files import Format, fits_table, write_cases

_FORMATS: dict[str, tuple[Format, str]] = {"csv": ("csv", "text/csv"), "jsonl": ("jsonl", "application/jsonl")}


@owner_reads
def show(request: HttpRequest, access: Access) -> HttpResponse:
    return show_panel(request, access, "sheet", "cases/_sheet.html", list_context(access, request.GET))


@owner_reads
def refresh(request: HttpRequest, access: Access) -> HttpResponse:
    return respond(partial("case-list", render_to_string("cases/_list.html", list_context(access, request.GET))))


@owner_reads
def export(request: HttpRequest, access: Access) -> HttpResponse:
    if (chosen := _FORMATS.get(request.GET.get("format", "csv"))) is None:
        raise Refusal("`format` is `csv` or `jsonl`.")
    name = f"{slugify(access.session.title, allow_unicode=True)[:60] or 'session'}.cases.{chosen[0]}"
    return HttpResponse(
        write_cases(access.session.draft.cases, chosen[0]).data,
        content_type=f"{chosen[1]}; charset=utf-8",
        headers={"Content-Disposition": content_disposition_header(True, name)},
    )


@owner_writes
def clear(request: HttpRequest, access: Access) -> HttpResponse:
    with editing(request, access) as draft:
        draft.cases = []
    return respond()


def list_context(access: Access, query: QueryDict) -> dict[str, Any]:
    draft, search = access.session.draft, query.get("q", "").strip()
    wanted, offered = fold_case(search), {entry.tool.name for entry in draft.tools if entry.enabled}
    found = [(number, case) for number, case in enumerate(draft.cases, 1) if not wanted or wanted in _words(case)]
    page = Paginator(found, PAGE_ROWS).get_page(query.get("page"))
    return {
        "access": access,
        "count": len(draft.cases),
        "search": search,
        "page": page,
        "rows": [(number, case, _missing_tool(case, offered)) for number, case in page],
        "beyond_csv": sum(not fits_table(case) for case in draft.cases),
    }


def _words(case: Case) -> str:
    return fold_case(f"{case.title} {case.question} {expected(case.expectation)}")


def _missing_tool(case: Case, offered: set[str]) -> str:
    calls = case.expectation.calls if case.expectation else ()
    return next((call.name for call in calls if call.name not in offered), "")
