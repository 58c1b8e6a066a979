"""The Connections page. Nothing is contacted until the user presses Test."""

from urllib.parse import urlencode

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.template.loader import render_to_string
from django.urls import reverse
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from playground.access.sessions import open_as_owner
from playground.connections.endpoints import editable_connections, list_endpoints, open_connection, usable_connections
from playground.connections.lanes import count_sessions_using, move_lane, update_lanes_of
from playground.connections.models import Connection
from playground.connections.probing import probe_connection
from playground.engine.engine import engine
from playground.mcp.servers import named_servers_for, open_saved, saved_servers
from playground.pages.connections.forms import ConnectionForm
from playground.pages.support.editing import editing, find_by_id
from playground.pages.support.responses import field_errors, go_to, respond
from playground.pages.support.users import acting_user
from translators.providers import PROVIDERS


@require_safe
def list_connections(request: HttpRequest) -> HttpResponse:
    user = acting_user(request)
    rows = list(usable_connections(user))
    saved = list(zip(rows, map(open_connection, rows), count_sessions_using(rows), strict=True))
    context = {
        "own": [each for each in saved if not each[0].is_team],
        "team": [each for each in saved if each[0].is_team],
        "usual": [endpoint for reference, endpoint in list_endpoints(user).items() if reference in PROVIDERS],
        "saved_servers": [(row, open_saved(row)) for row in saved_servers(user)],
        "named_servers": named_servers_for(user),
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
        # A lane that is on a gateway must not lead to a form that would give the gateway's key to the vendor.
        base_url = "" if "elsewhere" in request.GET else provider.base_url
        connection = Connection(owner=user, provider=provider.id, base_url=base_url)
    form = ConnectionForm(request.POST if request.method == "POST" else None, connection, user)
    if request.method == "GET":
        context = {"form": form, "providers": PROVIDERS.values(), "is_new": connection_id is None}
        return render(request, "connections/edit.html", context)
    if not form.is_valid():
        # Only the messages go back, so the typed key stays in its field without ever being echoed.
        return respond(*field_errors(form))
    has_new_provider = form.cleaned_data["provider"] != connection.provider
    form.save()
    if connection_id:
        update_lanes_of(connection, has_new_provider=has_new_provider)
    if "lane" in request.GET:
        return go_to(request, _hand_to_lane(request, connection))
    return go_to(request, f"{reverse('connections')}?{urlencode({'saved': connection.id})}")


def _hand_to_lane(request: HttpRequest, connection: Connection) -> str:
    """Point the lane that the user came from at the connection, and return the address of its settings."""
    access, lane_id = open_as_owner(request.user, request.GET.get("session", "")), request.GET["lane"]
    with editing(request, access) as draft:
        lane = find_by_id(draft.lanes, lane_id)
        if lane.connection != (endpoint := open_connection(connection)).reference:
            draft.lanes[draft.lanes.index(lane)] = move_lane(access.session, lane, endpoint)
    return reverse("lane", args=[access.key, lane_id])


@require_POST
def delete_connection(request: HttpRequest, connection_id: str) -> HttpResponse:
    connection = get_object_or_404(editable_connections(acting_user(request)), id=connection_id)
    Connection.objects.filter(id=connection.id).delete()
    update_lanes_of(connection, has_new_provider=False)
    return go_to(request, reverse("connections"))


@require_POST
def test_connection(request: HttpRequest) -> HttpResponse:
    endpoint = list_endpoints(acting_user(request)).get(request.POST.get("connection", ""))
    if endpoint is None:
        raise Http404
    probe = engine.wait_for(probe_connection(engine.client, endpoint))
    return HttpResponse(render_to_string("connections/_probe.html", {"probe": probe}))
