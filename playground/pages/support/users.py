"""Who is asking. Local mode has no accounts: there, every request acts as the one user, who is `None`."""

from django.conf import settings
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest


class SignInRequired(PermissionDenied):
    """Sends the visitor to the sign-in page, and then back."""


def acting_user(request: HttpRequest) -> User | None:
    """The owner of whatever this request lists or creates."""
    if not settings.TEAM_MODE:
        return None
    if not isinstance(request.user, User):
        raise SignInRequired("Sign in first.")
    return request.user
