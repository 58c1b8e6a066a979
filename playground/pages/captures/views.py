"""The capture page. The input stays in the browser until it is opened, so a question about it loses nothing."""

from collections.abc import Iterable
from typing import BinaryIO, cast
from urllib.parse import urlencode

from django.contrib.auth.models import User
from django.core.files.uploadedfile import UploadedFile
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.template.loader import render_to_string
from django.views.decorators.http import require_POST, require_safe

from playground.access.lookup import find_exchange
from playground.access.sessions import Access
from playground.base.endings import Ending
from playground.base.limits import MAX_TITLE_LENGTH
from playground.base.raw_text import show_controls
from playground.base.refusal import Refusal
from playground.captures.storing import read_again, store_capture
from playground.pages.importing.source import Source, read_source
from playground.pages.support.editing import editing
from playground.pages.support.guards import owner_writes
from playground.pages.support.responses import go_to, partial, respond
from playground.pages.support.users import acting_user
from playground.runs.models import Exchange
from playground.traffic.archives import new_recording, store_captures
from translators.captures import Capture, looks_like_har, read_capture, stream_har
from translators.captures.har_stream import HEAD_BYTES
from translators.errors import InputError
from translators.limits import MAX_HAR_BYTES, MEGABYTE
from translators.registry import DIALECTS

ALL_ENTRIES = "all"
LISTED_HAR_BYTES = 2 * MEGABYTE


@require_safe
def show(request: HttpRequest) -> HttpResponse:
    acting_user(request)
    return render(request, "captures/page.html", {"largest_upload": MAX_HAR_BYTES + 1})


@require_POST
def preview(request: HttpRequest) -> HttpResponse:
    acting_user(request)
    if _large_archive(request):
        return respond(partial("capture-preview", render_to_string("captures/_archive.html"), "innerHTML"))
    source = read_source(request)
    try:
        return _preview(source, captures=[] if source.is_blank else read_capture(source.data))
    except InputError as error:
        return _preview(source, error=error)


@require_POST
def open_capture(request: HttpRequest) -> HttpResponse:
    owner = acting_user(request)
    if archive := _large_archive(request):
        return _open_archive(request, owner, archive)
    source = read_source(request)
    try:
        captures = read_capture(source.data)
    except InputError as error:
        return _preview(source, error=error)
    # Choices that were made for an earlier input do not count.
    choices = request.POST.dict() if request.POST.get("digest", source.digest) == source.digest else {}
    if len(captures) > 1 and choices.get("entry", ALL_ENTRIES) == ALL_ENTRIES:
        return _open_all(request, owner, source, captures, str(choices.get("dialect", "")))
    by_position = {str(position): capture for position, capture in enumerate(captures)}
    capture = captures[0] if len(captures) == 1 else by_position.get(str(choices.get("entry")))
    dialect = str(choices.get("dialect") or (capture and capture.dialect))
    if capture is None or dialect not in DIALECTS:
        return _preview(source, captures=captures)
    return go_to(request, _debugger_url(store_capture(owner, capture, dialect)))


@owner_writes
def change_dialect(request: HttpRequest, access: Access, exchange_id: int) -> HttpResponse:
    earlier, dialect = find_exchange(access, exchange_id), request.POST.get("dialect", "")
    if not earlier.is_pasted or not access.session.is_playground:
        raise Refusal("Only a pasted capture can be read in another dialect.")
    if dialect not in DIALECTS:
        raise Refusal(f"Choose one of these dialects: {', '.join(DIALECTS)}.")
    exchange = read_again(earlier, dialect)
    if access.session.draft == earlier.run.inputs:
        with editing(request, access):
            access.session.draft = exchange.run.inputs
    return go_to(request, _debugger_url(exchange))


def _large_archive(request: HttpRequest) -> "UploadedFile[bytes] | None":
    """A HAR that is read as a stream. Its calls are not listed first, since that would read it twice."""
    file = request.FILES.get("file")
    if file is None or (file.size or 0) <= LISTED_HAR_BYTES:
        return None
    is_har = looks_like_har(file.read(HEAD_BYTES))
    file.seek(0)
    return file if is_har else None


def _open_archive(request: HttpRequest, owner: User | None, file: "UploadedFile[bytes]") -> HttpResponse:
    source = Source(b"", file.name or "file")
    try:
        return _open_all(request, owner, source, stream_har(cast(BinaryIO, file)))
    except InputError as error:
        return _preview(source, error=error)


def _open_all(
    request: HttpRequest, owner: User | None, source: Source, captures: Iterable[Capture], dialect: str = ""
) -> HttpResponse:
    title = " ".join(show_controls(source.file_name or "Pasted traffic").split())[:MAX_TITLE_LENGTH]
    session = new_recording(owner, title)
    try:
        store_captures(session, captures, dialect if dialect in DIALECTS else "")
    except InputError as error:
        return _preview(source, error=error)
    return go_to(request, session.get_absolute_url())


def _preview(source: Source, captures: list[Capture] | None = None, error: InputError | None = None) -> HttpResponse:
    detected = {capture.dialect for capture in captures or ()}
    context = {
        "source": source,
        "captures": captures,
        "error": error,
        "dialects": DIALECTS.values(),
        "detected": [dialect.label for dialect in DIALECTS.values() if dialect.id in detected],
        "notes": list(dict.fromkeys(note for capture in captures or () for note in capture.notes)),
    }
    return respond(partial("capture-preview", render_to_string("captures/_preview.html", context), "innerHTML"))


def _debugger_url(exchange: Exchange) -> str:
    dock = f"exchanges/{exchange.id}/{'request/' if exchange.ending == Ending.NO_RESPONSE else 'frames/'}"
    query = urlencode({"run": exchange.run.number, "dock": dock}, safe="/")
    return f"{exchange.run.session.get_absolute_url()}?{query}"
