"""Failures in plain words: what happened, the provider's own words, and what to try."""

import math
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

from playground.base.endings import Ending
from translators.reply import Reply


@dataclass(frozen=True)
class Failure:
    title: str
    detail: str = ""
    provider_words: str = ""
    hint: str = ""
    # Whether the cure is on the Connections page.
    about_connection: bool = False
    is_key_refused: bool = False


_ENDING_HINTS = {
    Ending.UNREACHABLE: "Check the connection's base URL, and that its server is running.",
    Ending.TIMED_OUT: "For a slow model, raise TOOLWIRE_STALL_TIMEOUT or TOOLWIRE_TOTAL_TIMEOUT.",
    Ending.BROKEN: "What arrived before the break is kept.",
    Ending.TOO_LARGE: "The reply is kept up to the limit.",
    Ending.INTERRUPTED: "What had arrived is kept. The request was not sent again.",
}
_STATUSES = {
    400: ("The provider refused the request", "Compare its words with the request as sent."),
    402: ("The account has no credit", ""),
    403: ("The key may not do this", "Check that the account has access to this model."),
    404: ("The provider knows no such model or path", "Check the model's name, the dialect and the base URL."),
    407: ("The proxy asks for a name and a password", "Check those in HTTP_PROXY or ALL_PROXY."),
    413: ("The request is too large for the provider", "Switch some tools off."),
    422: ("The provider refused the request", "Compare its words with the request as sent."),
    429: ("Rate limited", ""),
}
# With how many of its units make a second, the most exact first.
_WAIT_HEADERS = {"retry-after-ms": 1000, "x-amz-retry-after": 1000, "retry-after": 1}
# A header that was sent twice has its values joined.
_WAIT_NUMBER = re.compile(r"\s*(\d{1,12}(?:\.\d+)?)\s*(?:, .*)?")


def explain_ending(ending: Ending, detail: str) -> Failure:
    about_connection = ending in {Ending.UNSENT, Ending.UNREACHABLE}
    return Failure(ending.label, detail, hint=_ENDING_HINTS.get(ending, ""), about_connection=about_connection)


def explain_reply(reply: Reply, status: int, wait_s: float | None) -> Failure | None:
    """None if the provider delivered a whole reply, however bad the model's part in it."""
    words = (reply.error.message or "") if reply.error else ""
    # With no words of the provider's, the decoder's account of the body (an HTML page, nothing) stands in.
    detail = "" if words else next((f.message for f in reply.findings if f.code == "provider-error"), "")
    if 300 <= status < 400:
        hint = "Redirects are not followed, so that a key never reaches another host. Use the final address."
        return Failure(f"The provider answered with a redirect (HTTP {status})", hint=hint, about_connection=True)
    if status == 401 or (reply.error and reply.error.refuses_key):
        title = "The provider did not accept the key" + (f" (HTTP {status})" if status >= 400 else "")
        hint = "Check the key, and that it belongs to this provider."
        return Failure(title, detail, words, hint, about_connection=True, is_key_refused=True)
    if status >= 400:
        title, hint = _STATUSES.get(status, ("The provider or a gateway failed", ""))
        if wait_s is not None:
            hint = f"The provider asks you to wait {math.ceil(wait_s):,} s."
        return Failure(f"{title} (HTTP {status})", detail, words, hint, about_connection=status == 403)
    if reply.error:
        return Failure("The provider reported an error", detail, words)
    cut = next((finding for finding in reply.findings if finding.code == "stream-cut"), None)
    return Failure("The reply was cut off", cut.message, hint=cut.hint) if cut else None


def read_wait_s(headers: Mapping[str, str], now: datetime) -> float | None:
    """How long the response's headers ask a client to wait. Zero, a past date and junk ask for nothing."""
    for name, units_per_second in _WAIT_HEADERS.items():
        if (number := _WAIT_NUMBER.fullmatch(headers.get(name, ""))) and float(number[1]):
            return float(number[1]) / units_per_second
    until = _read_date(headers.get("retry-after", ""))
    # The provider's clock may differ from ours.
    since = _read_date(headers.get("date", "")) or now
    return (until - since).total_seconds() if until and until > since else None


def _read_date(text: str) -> datetime | None:
    with suppress(ValueError, OverflowError):
        date = parsedate_to_datetime(text)
        return date.replace(tzinfo=date.tzinfo or UTC)
    return None


def root_cause(error: BaseException) -> str:
    while cause := error.exceptions[0] if isinstance(error, ExceptionGroup) else error.__cause__ or error.__context__:
        error = cause
    if isinstance(error, ConnectionRefusedError):
        return "the connection was refused"
    return (getattr(error, "strerror", None) or str(error) or "it was closed").rstrip(".")
