"""What every page is told about its visitor."""

from collections.abc import Callable

from django.http import HttpRequest

from playground.access.sessions import needs_sign_in


def visitor(request: HttpRequest) -> dict[str, Callable[[], bool]]:
    # A function, so that only the templates that ask read the account.
    return {"needs_sign_in": lambda: needs_sign_in(request.user)}
