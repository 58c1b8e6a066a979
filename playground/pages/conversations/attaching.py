"""Attaching files by hand. An upload becomes a held file, and a form then names it by its token."""

from contextlib import suppress

from django.core.files.uploadedfile import UploadedFile
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string

from playground.access.sessions import Access
from playground.base.refusal import Refusal
from playground.pages.conversations.held_files import HeldFiles
from playground.pages.support.guards import owner_writes
from playground.runs.files import MAX_SHOWN_FILES, ShownFile
from translators.limits import MEGABYTE
from translators.media_types import UNKNOWN, type_by_name
from translators.parts import Media

# A file is sent again on every turn, so a larger one would soon pass what a provider takes.
MAX_FILE_MEGABYTES = 5
MAX_ATTACHED_FILES = MAX_SHOWN_FILES


def read_attached(tokens: str, held: HeldFiles) -> list[Media]:
    """`tokens` is a form's field."""
    return list(map(held.read, _within_limit(tokens.split())))


@owner_writes
def attach(request: HttpRequest, access: Access) -> HttpResponse:
    """Add the uploads in `file` to the tokens in `files`. Answers with all the tokens, and their list for a page."""
    held, uploads = HeldFiles(access.session), request.FILES.getlist("file")
    tokens = _within_limit(request.POST.get("files", "").split(), len(uploads))
    added = list(map(_read_upload, uploads))
    files = {}
    for token in tokens:
        # One that is gone must still be listed, or it could not be removed.
        files[token] = ShownFile("No longer on the server", UNKNOWN)
        with suppress(Refusal):
            files[token] = ShownFile.of(held.read(token), held.address_for(token))
    for media in added:
        token = held.hold(media)
        files[token] = ShownFile.of(media, held.address_for(token))
    html = render_to_string("conversations/_attached.html", {"files": list(files.items())})
    return JsonResponse({"files": " ".join(files), "html": html})


def _within_limit(tokens: list[str], more: int = 0) -> list[str]:
    if len(tokens) + more > MAX_ATTACHED_FILES:
        raise Refusal(f"Nothing was attached: the limit is {MAX_ATTACHED_FILES} files at a time.")
    return tokens


def _read_upload(upload: UploadedFile) -> Media:  # type: ignore[type-arg]
    name = upload.name or ""
    if not upload.size:
        raise Refusal(f"Nothing was attached: {name} is empty.")
    if upload.size > MAX_FILE_MEGABYTES * MEGABYTE:
        raise Refusal(f"Nothing was attached: {name} is over the limit of {MAX_FILE_MEGABYTES} MB.", status=413)
    return Media.of(upload.read(), type_by_name(name, upload.content_type or UNKNOWN), name)
