"""Panels: parts of the session page with an address of their own.

The sheet covers the lanes, the dock sits under them, and the dialog is modal. A link with `data-panel` loads its
address into one. Opened directly, that address gives the whole page with the panel showing, so links stay links.
"""

from typing import Any, Literal
from urllib.parse import urlencode

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.loader import render_to_string
from django.utils.safestring import SafeString

from playground.access.sessions import Access
from playground.pages.support.responses import is_htmx, partial, respond

Panel = Literal["sheet", "dock", "dialog"]


def show_panel(
    request: HttpRequest, access: Access, panel: Panel, template: str, context: dict[str, Any]
) -> HttpResponse:
    """The reply of a GET view that fills a panel."""
    address = request.get_full_path().removeprefix(access.url)
    if not is_htmx(request):
        return redirect(f"{access.url}?{urlencode([(panel, address)], safe='/')}")
    return respond(fill_panel(panel, render_to_string(template, {"access": access, **context}, request), address))


def fill_panel(panel: Panel, html: SafeString, address: str = "") -> SafeString:
    """An update that opens a panel. `address`, relative to the session, is what a reload will show in it."""
    return partial(panel, render_to_string("sessions/_panel.html", {"html": html, "address": address}), "innerHTML")


def close_panel(panel: Panel) -> SafeString:
    return partial(panel, "", "innerHTML")
