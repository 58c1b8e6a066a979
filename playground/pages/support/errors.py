"""Failures as people see them: a notice on the page they are on, or a page of its own."""

from http import HTTPStatus

from django.core.exceptions import RequestDataTooBig
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string

from playground.access.sessions import LinkPaused
from playground.base.refusal import Refusal
from playground.pages.support.responses import is_htmx, notice, respond
from translators.limits import MAX_IMPORT_BYTES, MEGABYTE


def show_refusal(request: HttpRequest, refusal: Refusal) -> HttpResponse:
    if is_htmx(request):
        return respond(notice(str(refusal), "error"), status=refusal.status)
    context = {"status": refusal.status, "title": HTTPStatus(refusal.status).phrase, "message": str(refusal)}
    # Without the request, so that the page needs no database.
    return HttpResponse(render_to_string("errors/page.html", context), status=refusal.status)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    if isinstance(exception, RequestDataTooBig):
        return show_refusal(
            request, Refusal(f"That is over the limit of {MAX_IMPORT_BYTES // MEGABYTE} MB.", status=413)
        )
    return show_refusal(request, Refusal("Toolwire could not read this request, or does not answer to this host name."))


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    return show_refusal(request, Refusal(str(exception) or "You are not allowed to do this.", status=403))


def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    return show_refusal(
        request, Refusal("This request did not come from a current Toolwire page. Reload and try again.", status=403)
    )


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    if isinstance(exception, LinkPaused):
        return show_refusal(request, Refusal(str(exception), status=HTTPStatus.LOCKED))
    message = "There is nothing here. It may have been deleted, or its link revoked or expired."
    return show_refusal(request, Refusal(message, status=404))


def server_error(request: HttpRequest) -> HttpResponse:
    return show_refusal(request, Refusal("Toolwire itself failed. The server's log has the details.", status=500))
