"""The page of worked examples."""

from urllib.parse import urlencode

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.template.loader import render_to_string
from django.views.decorators.http import require_POST, require_safe

from playground.pages.support.responses import go_to, partial, respond
from playground.pages.support.users import acting_user
from playground.sessions.examples import EXAMPLES, Example
from playground.sessions.models import Session


@require_safe
def list_examples(request: HttpRequest) -> HttpResponse:
    return render(request, "importing/examples.html", {"examples": EXAMPLES})


@require_POST
def start(request: HttpRequest, name: str) -> HttpResponse:
    example = _find(name)
    session = Session.objects.create(owner=acting_user(request), title=example.title, draft=example.make_draft())
    # What an example says to look for is the work of translation.
    query = {"example": name} | ({"dock": f"{example.dock}&view=translated"} if example.dock else {})
    return go_to(request, f"{session.get_absolute_url()}?{urlencode(query)}")


@require_safe
def lesson(request: HttpRequest, name: str) -> HttpResponse:
    """What to look for, as a banner over the session that the example started."""
    return respond(partial("banner", render_to_string("importing/_lesson.html", {"example": _find(name)}), "innerHTML"))


def _find(name: str) -> Example:
    if name not in EXAMPLES:
        raise Http404
    return EXAMPLES[name]
