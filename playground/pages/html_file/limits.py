"""How large a session can be for an HTML file. The file as a whole is bound by the limit of an import."""

from playground.runs.models import Exchange
from playground.sessions.models import Session
from translators.limits import MEGABYTE

MAX_EXCHANGES = 2_000
MAX_RESPONSE_BYTES = 20 * MEGABYTE
# Only decoding counts these, so they are checked as the file is drawn.
MAX_FRAMES = 200_000


class TooLarge(Exception):
    """The message names the limit."""


def check_size(session: Session, newest_runs: int | None) -> None:
    """No request or response is read to tell."""
    runs = list(session.runs.order_by("-number").values_list("id", flat=True)[:newest_runs])
    exchanges = Exchange.objects.filter(run__in=runs)
    if len(runs) > MAX_EXCHANGES or exchanges.count() > MAX_EXCHANGES:
        raise TooLarge(f"An HTML file can hold up to {MAX_EXCHANGES:,} requests, and this one would hold more.")
    size = sum(length for exchange in exchanges.only("stored_chunks").iterator() for length, _ in exchange.chunks)
    if size > MAX_RESPONSE_BYTES:
        limit, held = MAX_RESPONSE_BYTES // MEGABYTE, size / MEGABYTE
        raise TooLarge(f"An HTML file can hold up to {limit} MB of responses, and this one would hold {held:.1f} MB.")
