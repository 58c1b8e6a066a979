"""Failures as people see them: a notice on the page they are on, or a page of its own."""

from http import HTTPStatus

from django.core.exceptions import RequestDataTooBig
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string

from playground.web.responses import is_htmx, notice, respond
from translators.limits import MAX_IMPORT_BYTES, MEGABYTE


class Refusal(Exception):
    """Raise this anywhere under a view to decline a request. The message names the cause and what to do."""

    def __init__(self, message: str, *, status: int = 400) -> None:
        super().__init__(message)
        self.status = status

    def respond(self, request: HttpRequest) -> HttpResponse:
        if is_htmx(request):
            return respond(notice(str(self), "error"), status=self.status)
        context = {"status": self.status, "title": HTTPStatus(self.status).phrase, "message": str(self)}
        # Without the request, so that the page needs no database.
        return HttpResponse(render_to_string("errors/page.html", context), status=self.status)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    if isinstance(exception, RequestDataTooBig):
        return Refusal(f"That is over the limit of {MAX_IMPORT_BYTES // MEGABYTE} MB.", status=413).respond(request)
    return Refusal("Toolwire could not read this request, or does not answer to this host name.").respond(request)


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    return Refusal(str(exception) or "You are not allowed to do this.", status=403).respond(request)


def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    return Refusal("This request did not come from a current Toolwire page. Reload and try again.", status=403).respond(
        request
    )


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    message = "There is nothing here. It may have been deleted, or its link revoked or expired."
    return Refusal(message, status=404).respond(request)


def server_error(request: HttpRequest) -> HttpResponse:
    return Refusal("Toolwire itself failed. The server's log has the details.", status=500).respond(request)
