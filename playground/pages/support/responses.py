"""Building blocks for htmx replies and websocket messages. Both are a series of `<hx-partial>` updates."""

from html import escape
from typing import Literal

from django.forms import BaseForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.loader import render_to_string
from django.utils.safestring import SafeString


def is_htmx(request: HttpRequest) -> bool:
    return request.headers.get("HX-Request") == "true"


def partial(element_id: str, html: str, swap: str = "outerMorph") -> SafeString:
    """Update one element. `html` is escaped unless it is marked safe, as a rendered template is."""
    # This runs for every delta, and `format_html` costs several times as much.
    content = html if isinstance(html, SafeString) else escape(html)
    return SafeString(f'<hx-partial hx-target="#{escape(element_id)}" hx-swap="{swap}">{content}</hx-partial>')


def notice(message: str, tone: Literal["info", "error"] = "info") -> SafeString:
    return partial("notices", render_to_string("_notice.html", {"message": message, "tone": tone}), "beforeend")


def field_errors(form: BaseForm) -> list[SafeString]:
    """Fill or clear each field's message, in `#<prefixed name>-error`. What was typed is never touched."""
    return [partial(f"{field.html_name}-error", " ".join(map(str, field.errors)), "innerHTML") for field in form]


def respond(*updates: str, status: int = 200, saved: bool = True) -> HttpResponse:
    """Send updates. `saved=False` tells the page that what was typed has an error and is not stored."""
    return HttpResponse(
        "".join(updates), status=status if updates else 204, headers={} if saved else {"X-Unsaved": "1"}
    )


def go_to(request: HttpRequest, url: str) -> HttpResponse:
    return HttpResponse(status=204, headers={"HX-Redirect": url}) if is_htmx(request) else redirect(url)
