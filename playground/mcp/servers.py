"""Which servers a user may reach."""

from django.conf import settings
from django.contrib.auth.models import User
from django.db.models import QuerySet

from playground.accounts.roles import is_admin
from playground.mcp.config import named_servers
from playground.mcp.models import SavedServer
from playground.mcp.values import Server, make_key

__all__ = ["Server", "find_server", "named_servers_for", "open_saved", "saved_servers", "servers_for"]


def servers_for(user: User | None) -> list[Server]:
    """None is the local user, and in team mode nobody."""
    return [*map(open_saved, saved_servers(user)), *named_servers_for(user)]


def find_server(user: User | None, key: str) -> Server | None:
    return next((server for server in servers_for(user) if server.key == key), None)


def saved_servers(user: User | None) -> QuerySet[SavedServer]:
    return SavedServer.objects.none() if settings.TEAM_MODE and user is None else SavedServer.objects.filter(owner=user)


def named_servers_for(user: User | None) -> list[Server]:
    return list(named_servers()) if is_admin(user) or not settings.TEAM_MODE else []


def open_saved(saved: SavedServer) -> Server:
    key, credentials = make_key("saved", saved.id, saved.url), saved.read_credentials()
    if credentials is None:
        problem = f"The headers of {saved.name} were saved under another secret and cannot be read. Enter them again."
        return Server(key, saved.name, saved.url, problem=problem)
    return Server(key, saved.name, saved.url, credentials.headers)
