"""Adding, editing and testing a server. Only an address can be given here, never a command."""

from typing import Any
from urllib.parse import urlsplit

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.template.loader import render_to_string
from django.urls import reverse
from django.views.decorators.http import require_http_methods, require_POST

from playground.connections.base_urls import fault_in_base_url
from playground.connections.models import Credentials
from playground.engine.engine import engine
from playground.mcp.client import list_tools
from playground.mcp.config import ONLY_ON_THE_COMMAND_LINE, is_config
from playground.mcp.models import SavedServer
from playground.mcp.servers import saved_servers
from playground.pages.importing.servers import chosen_server
from playground.pages.support.headers import HeadersField
from playground.pages.support.responses import field_errors, go_to, respond
from playground.pages.support.users import acting_user
from translators.providers import origin_of

_LAUNCHERS = ("npx ", "uvx ", "uv ", "node ", "python", "docker ", "bunx ", "deno ")


class ServerForm(forms.Form):
    url = forms.CharField(max_length=8000)
    headers = HeadersField()
    forget_headers = forms.BooleanField(required=False)
    name = forms.CharField(max_length=80, required=False)

    def __init__(self, data: Any, server: SavedServer) -> None:
        super().__init__(data, initial={"name": server.name, "url": server.url})
        self.server = server
        self.stored = (server.read_credentials() or Credentials()).headers

    def clean_url(self) -> str:
        url: str = self.cleaned_data["url"]
        if url.startswith(_LAUNCHERS) or is_config(url.encode(errors="replace")):
            raise forms.ValidationError(ONLY_ON_THE_COMMAND_LINE)
        if fault := fault_in_base_url(url, place_for_key="a header", example="http://localhost:3000/mcp"):
            raise forms.ValidationError(fault)
        return url

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        if data.get("forget_headers"):
            self.stored = {}
        has_moved = "url" in data and origin_of(data["url"]) != origin_of(self.server.url)
        if has_moved and self.stored and data.get("headers") == {}:
            self.add_error("headers", "The saved headers are bound to the old host. Enter them again, or forget them.")
        return data

    def save(self) -> None:
        data, server = self.cleaned_data, self.server
        server.url, server.name = data["url"], data["name"] or urlsplit(data["url"]).netloc[:80]
        server.store_credentials(Credentials(headers=data["headers"] or self.stored))
        server.save()


@require_http_methods(["GET", "POST"])
def edit(request: HttpRequest, server_id: str | None = None) -> HttpResponse:
    user = acting_user(request)
    server = get_object_or_404(saved_servers(user), id=server_id) if server_id else SavedServer(owner=user)
    form = ServerForm(request.POST if request.method == "POST" else None, server)
    if request.method == "GET":
        return render(request, "mcp/edit.html", {"form": form, "title": server.name or "Add an MCP server"})
    if not form.is_valid():
        return respond(*field_errors(form))
    form.save()
    return go_to(request, f"{reverse('connections')}?saved={server.id}")


@require_POST
def delete(request: HttpRequest, server_id: str) -> HttpResponse:
    get_object_or_404(saved_servers(acting_user(request)), id=server_id).delete()
    return go_to(request, reverse("connections"))


@require_POST
def test(request: HttpRequest) -> HttpResponse:
    server = chosen_server(request)
    listing = engine.wait_for(list_tools(server, afresh=True))
    return HttpResponse(render_to_string("mcp/_test.html", {"server": server, "listing": listing}))
