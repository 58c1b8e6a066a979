"""Slows password guessing. Failures count against where they came from, so they lock nobody else out."""

import ipaddress
import unicodedata
from collections.abc import Callable
from datetime import timedelta

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.crypto import salted_hmac

from playground.accounts.models import PasswordAttempt
from playground.base.ids import new_id

WINDOW_MINUTES = 10
TRIES_FOR_ONE_NAME = 5
TRIES_FOR_ALL_NAMES = 30
# Past this many failures from all sides, each address gets one try at the name.
SIEGE_FAILURES = 50
BROWSER_COOKIE = "toolwire_browser"
BROWSER_COOKIE_AGE = timedelta(days=365)


class Throttled(Exception):
    def __init__(self) -> None:
        super().__init__(f"Too many wrong passwords. Wait {WINDOW_MINUTES} minutes, then try again.")


def try_password(request: HttpRequest, username: str, is_right: Callable[[], bool]) -> bool:
    """Call `is_right`, unless this source has used up its tries: then raise `Throttled`."""
    name = _digest(username)
    browser = request.get_signed_cookie(BROWSER_COOKIE, default=None, salt=name, max_age=BROWSER_COOKIE_AGE)
    source = browser or _network_of(request.META.get("REMOTE_ADDR", ""))
    attempts = PasswordAttempt.objects
    attempts.filter(made_at__lte=timezone.now() - timedelta(minutes=WINDOW_MINUTES)).delete()
    # Written before the check, so that guesses sent at once cannot all pass as the first.
    attempt = attempts.create(name_digest=name, source=source)
    at_name = attempts.filter(name_digest=name)
    tries = 1 if not browser and at_name.count() > SIEGE_FAILURES else TRIES_FOR_ONE_NAME
    if at_name.filter(source=source).count() > tries or attempts.filter(source=source).count() > TRIES_FOR_ALL_NAMES:
        attempt.delete()
        raise Throttled
    if not is_right():
        return False
    at_name.filter(source=source).delete()
    return True


def remember_browser(response: HttpResponse, username: str) -> None:
    """Give a browser that has signed in tries of its own, in case a guesser shares its address."""
    response.set_signed_cookie(
        BROWSER_COOKIE,
        new_id(),
        salt=_digest(username),
        max_age=BROWSER_COOKIE_AGE,
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",
    )


def forget_failures(username: str) -> None:
    PasswordAttempt.objects.filter(name_digest=_digest(username)).delete()


def _digest(username: str) -> str:
    name = unicodedata.normalize("NFKC", username.strip()).casefold()
    return salted_hmac("toolwire.attempts", name, algorithm="sha256").hexdigest()


def _network_of(address: str) -> str:
    """One IPv6 subscriber has a whole /64 to guess from."""
    try:
        parsed = ipaddress.ip_address(address)
    except ValueError:
        return "unknown"
    if isinstance(parsed, ipaddress.IPv6Address):
        return str(parsed.ipv4_mapped or ipaddress.IPv6Network((int(parsed), 64), strict=False))
    return str(parsed)
