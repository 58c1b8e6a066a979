"""Failures in plain words: what happened, the provider's own words, and what to try."""

import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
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


_ENDING_HINTS = {
    Ending.UNREACHABLE: "Check the connection's base URL, and that its server is running.",
    Ending.TIMED_OUT: "For a slow model, raise TOOLWIRE_STALL_TIMEOUT or TOOLWIRE_TOTAL_TIMEOUT.",
    Ending.BROKEN: "What arrived before the break is kept.",
    Ending.TOO_LARGE: "The reply is kept up to the limit.",
    Ending.INTERRUPTED: "What had arrived is kept. The request was not sent again.",
}
_STATUSES = {
    400: ("The provider refused the request", "Compare its words with the request as sent."),
    401: ("The provider did not accept the key", "Check the key, and that it belongs to this provider."),
    402: ("The account has no credit", ""),
    403: ("The key may not do this", "Check that the account has access to this model."),
    404: ("The provider knows no such model or path", "Check the model's name, the dialect and the base URL."),
    413: ("The request is too large for the provider", "Switch some tools off."),
    422: ("The provider refused the request", "Compare its words with the request as sent."),
    429: ("Rate limited", ""),
}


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
    if status >= 400:
        title, hint = _STATUSES.get(status, ("The provider or a gateway failed", ""))
        if wait_s is not None:
            hint = f"The provider asks you to wait {math.ceil(wait_s):,} s."
        return Failure(f"{title} (HTTP {status})", detail, words, hint, about_connection=status in {401, 403})
    if reply.error:
        return Failure("The provider reported an error", detail, words)
    cut = next((finding for finding in reply.findings if finding.code == "stream-cut"), None)
    return Failure("The reply was cut off", cut.message, hint=cut.hint) if cut else None


def read_wait_s(headers: Mapping[str, str], now: datetime) -> float | None:
    """How long the response's headers ask a client to wait."""
    for name, units_per_second in (("retry-after-ms", 1000), ("x-amz-retry-after", 1000), ("retry-after", 1)):
        with suppress(KeyError, ValueError):
            if 0 <= (wait_s := float(headers[name]) / units_per_second) < math.inf:
                return wait_s
    with suppress(KeyError, ValueError, TypeError, OverflowError):
        return max(0.0, (parsedate_to_datetime(headers["retry-after"]) - now).total_seconds())
    return None
