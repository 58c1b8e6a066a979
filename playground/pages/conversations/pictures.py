"""Serves the raster images of a conversation. No other file is ever served, so none can run as a page of ours."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from django.http import Http404, HttpRequest, HttpResponse

from playground.access.lookup import find_exchange
from playground.access.sessions import Access
from playground.base.refusal import Refusal
from playground.pages.conversations.held_files import HeldFiles
from playground.pages.support.guards import owner_reads, viewer_reads
from playground.runs.files import digest_of_picture, is_picture, media_in
from playground.runs.lines import Line
from translators.conversation import Message
from translators.parts import Media

_HEADERS = {
    "X-Content-Type-Options": "nosniff",
    "Content-Security-Policy": "sandbox; default-src 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    # An address names its bytes, so a redraw need not load them again.
    "Cache-Control": "private, max-age=600",
}


def address_in_turn(exchange_id: int, digest: str) -> str:
    """Relative to the session, so that the markup serves every viewer."""
    return f"turns/{exchange_id}/picture/?digest={digest}"


def with_pictures(lines: Iterable[Line], exchange_id: int) -> list[Line]:
    """The lines of what an exchange was sent, with an address for each image."""
    return [
        replace(
            line, files=tuple(replace(each, address=address_in_turn(exchange_id, each.digest)) for each in line.files)
        )
        for line in lines
    ]


def picture_among(messages: Sequence[Message], request: HttpRequest) -> HttpResponse:
    if not (digest := request.GET.get("digest")):
        raise Refusal("This address names no image.")
    return _serve(next((media for media in media_in(reversed(messages)) if digest_of_picture(media) == digest), None))


@viewer_reads
def in_turn(request: HttpRequest, access: Access, exchange_id: int) -> HttpResponse:
    return picture_among(find_exchange(access, exchange_id).conversation.messages, request)


@owner_reads
def held(request: HttpRequest, access: Access) -> HttpResponse:
    return _serve(HeldFiles(access.session).read(request.GET.get("token", "")))


def _serve(media: Media | None) -> HttpResponse:
    if media is None or not is_picture(media) or not (content := media.content()):
        raise Http404
    return HttpResponse(content, content_type=media.type_by_content(), headers=_HEADERS)
