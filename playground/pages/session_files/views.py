"""Export and import."""

from typing import Any

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.utils.http import content_disposition_header, urlencode
from django.utils.text import slugify
from django.views.decorators.http import require_http_methods, require_safe

from playground.access.sessions import Access
from playground.base.refusal import Refusal
from playground.pages.html_file.limits import TooLarge, check_size
from playground.pages.html_file.writing import write_html
from playground.pages.support.guards import viewer_reads
from playground.pages.support.users import acting_user
from playground.runs.credentials import RunsState, credentials_in, list_credentials
from playground.session_files.format import json_schema
from playground.session_files.packing import pack
from playground.session_files.reading import read_session_file
from playground.session_files.restoring import import_file
from playground.session_files.writing import write_compact, write_inline
from translators.errors import InputError
from translators.limits import MAX_IMPORT_BYTES, MEGABYTE

_CONTENT_TYPES = {"json": "application/json", "html": "text/html; charset=utf-8"}


@viewer_reads
def export(request: HttpRequest, access: Access) -> HttpResponse:
    """`?format=html` gives a page that holds the session file. `?runs=N` keeps the newest N runs, and `?compact`
    writes repeated bytes once even where they would fit.

    A file that import would refuse is sent only with `?anyway`. Credentials are masked unless
    `?credentials=keep`, and a browser is asked first.
    """
    if (choice := request.GET.get("credentials")) not in (None, "mask", "keep"):
        raise Refusal("`credentials` is `mask` or `keep`.")
    if (form := request.GET.get("format", "json")) not in _CONTENT_TYPES:
        raise Refusal("`format` is `json` or `html`.")
    newest_runs = _read_run_count(request.GET.get("runs"))
    try:
        if form == "html":
            check_size(access.session, newest_runs)
        return _send_file(request, access, form, newest_runs, choice)
    except TooLarge as error:
        return _refuse_export(request, access, newest_runs, {"limit": str(error)})


def _send_file(
    request: HttpRequest, access: Access, form: str, newest_runs: int | None, choice: str | None
) -> HttpResponse:
    """`choice` says what becomes of credentials."""
    session, is_browser = access.session, "text/html" in request.headers.get("Accept", "")
    if choice is None and is_browser and (found := credentials_in(session)):
        return _refuse_export(request, access, newest_runs, {"listed_credentials": list_credentials(found)})
    state = RunsState.of(session)
    file = pack(session, newest_runs, keeps_credentials=choice == "keep")
    data, is_checked = write_compact(file), "anyway" not in request.GET
    try:
        if is_checked:
            read_session_file(data)
        if form == "html":
            data = write_html(session, file, data, state=state, is_masked=choice != "keep")
            if is_checked and len(data) > MAX_IMPORT_BYTES:
                read_session_file(data)
    except InputError as error:
        return _refuse_export(request, access, newest_runs, {"reason": str(error), "megabytes": len(data) / MEGABYTE})
    if form == "json" and "compact" not in request.GET:
        data = write_inline(file) or data
    name = f"{slugify(file.title, allow_unicode=True)[:60] or 'session'}.toolwire.{form}"
    headers = {"Content-Disposition": content_disposition_header(True, name)}
    return HttpResponse(data, content_type=_CONTENT_TYPES[form], headers=headers)


@require_http_methods(["GET", "HEAD", "POST"])
def import_session(request: HttpRequest) -> HttpResponse:
    owner, upload = acting_user(request), request.FILES.get("file")
    if request.method != "POST":
        return render(request, "sharing/import.html")
    if upload is None:
        return _refuse_import(request, "Choose a session file first.")
    try:
        file = read_session_file(upload.read(MAX_IMPORT_BYTES + 1))
    except InputError as error:
        return _refuse_import(request, f"Nothing was imported from {upload.name}. {'At ' * bool(error.place)}{error}")
    return redirect(import_file(file, owner))


@require_safe
def schema(request: HttpRequest) -> HttpResponse:
    return JsonResponse(json_schema(), json_dumps_params={"indent": 2})


def _refuse_export(request: HttpRequest, access: Access, newest_runs: int | None, why: dict[str, Any]) -> HttpResponse:
    count = access.session.runs.all()[:newest_runs].count()
    kept = urlencode({name: request.GET[name] for name in ("credentials", "format") if name in request.GET})
    fewer = sorted({each for each in (count // 2, 1) if 0 < each < count}, reverse=True)
    context = {"access": access, "run_count": count, "fewer": fewer, "kept_query": kept and f"&{kept}"}
    return render(request, "sharing/export_refused.html", context | why, status=409)


def _refuse_import(request: HttpRequest, message: str) -> HttpResponse:
    return render(request, "sharing/import.html", {"error": message})


def _read_run_count(text: str | None) -> int | None:
    if text is not None and not (text.isascii() and text.isdigit() and len(text) < 10):
        raise Refusal("`runs` is how many of the newest runs to export: a whole number, 0 or more.")
    return None if text is None else int(text)
