"""The Connections page. Nothing is contacted until the user presses Test."""

from urllib.parse import urlencode

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.template.loader import render_to_string
from django.urls import reverse
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from playground.access.sessions import open_as_owner
from playground.connections.endpoints import editable_connections, list_endpoints, open_connection, usable_connections
from playground.connections.models import Connection
from playground.connections.probing import probe_connection
from playground.engine.engine import engine
from playground.pages.connections.forms import ConnectionForm
from playground.pages.lanes.forms import point_at
from playground.pages.support.editing import editing, find_by_id
from playground.pages.support.responses import field_errors, go_to, respond
from playground.pages.support.users import acting_user
from translators.providers import PROVIDERS


@require_safe
def list_connections(request: HttpRequest) -> HttpResponse:
    user = acting_user(request)
    saved = [(row, open_connection(row)) for row in usable_connections(user)]
    context = {
        "own": [(row, endpoint) for row, endpoint in saved if not row.is_team],
        "team": [(row, endpoint) for row, endpoint in saved if row.is_team],
        "usual": [endpoint for reference, endpoint in list_endpoints(user).items() if reference in PROVIDERS],
        "just_saved": request.GET.get("saved"),
    }
    return render(request, "connections/list.html", context)


@require_http_methods(["GET", "POST"])
def edit_connection(request: HttpRequest, connection_id: str | None = None) -> HttpResponse:
    user = acting_user(request)
    if connection_id:
        connection = get_object_or_404(editable_connections(user), id=connection_id)
    else:
        provider = PROVIDERS.get(request.GET.get("provider", ""), PROVIDERS["openai"])
        connection = Connection(owner=user, provider=provider.id, base_url=provider.base_url)
    form = ConnectionForm(request.POST if request.method == "POST" else None, connection, user)
    if request.method == "GET":
        context = {"form": form, "providers": PROVIDERS.values(), "is_new": connection_id is None}
        return render(request, "connections/edit.html", context)
    if not form.is_valid():
        # Only the messages go back, so the typed key stays in its field without ever being echoed.
        return respond(*field_errors(form))
    form.save()
    if "lane" in request.GET:
        return go_to(request, _hand_to_lane(request, connection))
    return go_to(request, f"{reverse('connections')}?{urlencode({'saved': connection.id})}")


def _hand_to_lane(request: HttpRequest, connection: Connection) -> str:
    """Point the lane that the user came from at the new connection, and return the address of its settings."""
    access, lane_id = open_as_owner(request.user, request.GET.get("session", "")), request.GET["lane"]
    with editing(request, access) as draft:
        lane = find_by_id(draft.lanes, lane_id)
        draft.lanes[draft.lanes.index(lane)] = point_at(lane, open_connection(connection))
    return reverse("lane", args=[access.key, lane_id])


@require_POST
def delete_connection(request: HttpRequest, connection_id: str) -> HttpResponse:
    get_object_or_404(editable_connections(acting_user(request)), id=connection_id).delete()
    return go_to(request, reverse("connections"))


@require_POST
def test_connection(request: HttpRequest) -> HttpResponse:
    endpoint = list_endpoints(acting_user(request)).get(request.POST.get("connection", ""))
    if endpoint is None:
        raise Http404
    probe = engine.wait_for(probe_connection(engine.client, endpoint))
    return HttpResponse(render_to_string("connections/_probe.html", {"probe": probe}))
