"""Export and import."""

from typing import Any

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.utils.http import content_disposition_header
from django.utils.text import slugify
from django.views.decorators.http import require_http_methods, require_safe

from playground.access.sessions import Access
from playground.base.refusal import Refusal
from playground.pages.support.guards import viewer_reads
from playground.pages.support.users import acting_user
from playground.runs.credentials import credentials_in, list_credentials
from playground.session_files.format import json_schema
from playground.session_files.packing import pack
from playground.session_files.reading import read_session_file
from playground.session_files.restoring import import_file
from playground.session_files.writing import write_compact, write_inline
from translators.errors import InputError
from translators.limits import MAX_IMPORT_BYTES, MEGABYTE


@viewer_reads
def export(request: HttpRequest, access: Access) -> HttpResponse:
    """`?runs=N` keeps the newest N runs, and `?compact` writes repeated bytes once even where they would fit.

    A file that import would refuse is sent only with `?anyway`. Credentials are masked unless
    `?credentials=keep`, and a browser is asked first.
    """
    if (choice := request.GET.get("credentials")) not in (None, "mask", "keep"):
        raise Refusal("`credentials` is `mask` or `keep`.")
    is_browser = "text/html" in request.headers.get("Accept", "")
    if choice is None and is_browser and (found := credentials_in(access.session)):
        context: dict[str, Any] = {"access": access, "listed_credentials": list_credentials(found)}
        return render(request, "sharing/export_refused.html", context, status=409)
    file = pack(access.session, _read_run_count(request.GET.get("runs")), keeps_credentials=choice == "keep")
    data = write_compact(file)
    if "anyway" not in request.GET:
        try:
            read_session_file(data)
        except InputError as error:
            count = len(file.runs)
            fewer = sorted({each for each in (count // 2, 1) if 0 < each < count}, reverse=True)
            context = {"access": access, "reason": str(error), "megabytes": len(data) / MEGABYTE, "fewer": fewer}
            context |= {"run_count": count, "credentials_query": f"&credentials={choice}" if choice else ""}
            return render(request, "sharing/export_refused.html", context, status=409)
    if "compact" not in request.GET:
        data = write_inline(file) or data
    name = f"{slugify(file.title, allow_unicode=True)[:60] or 'session'}.toolwire.json"
    headers = {"Content-Disposition": content_disposition_header(True, name)}
    return HttpResponse(data, content_type="application/json", headers=headers)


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


def _refuse_import(request: HttpRequest, message: str) -> HttpResponse:
    return render(request, "sharing/import.html", {"error": message})


def _read_run_count(text: str | None) -> int | None:
    if text is not None and not (text.isascii() and text.isdigit() and len(text) < 10):
        raise Refusal("`runs` is how many of the newest runs to export: a whole number, 0 or more.")
    return None if text is None else int(text)
