"""The step from local mode to team mode. It is one way: a database with accounts always asks for a login."""

from django.conf import settings
from django.contrib.auth.models import User
from django.utils.crypto import salted_hmac

from playground.connections.models import Connection
from playground.mcp.models import SavedServer
from playground.sessions.models import Session


def setup_token() -> str | None:
    """What makes the first admin, until there is an account. It comes from the secret, so all workers agree on it."""
    return None if User.objects.exists() else salted_hmac("toolwire.setup", "", algorithm="sha256").hexdigest()[:32]


def settle_mode() -> None:
    """Call this before serving. The settings cannot, since they are read before the database is open."""
    if User.objects.exists():
        settings.TEAM_MODE = True
        adopt_local_work()


def adopt_local_work() -> None:
    if first_admin := User.objects.filter(is_superuser=True, is_active=True).order_by("id").first():
        Session.objects.filter(owner=None).update(owner=first_admin)
        Connection.objects.filter(owner=None, is_team=False).update(owner=first_admin)
        SavedServer.objects.filter(owner=None).update(owner=first_admin)
