"""Finds the credentials that a session holds: typed into its inputs, or recorded in its runs.

Every request through a share link asks, so each thing is searched once and the answer is remembered.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from hashlib import blake2b
from string import ascii_uppercase
from typing import NamedTuple

from django.db.models import Count, Max, Q, QuerySet
from django.shortcuts import get_object_or_404
from django.utils.crypto import salted_hmac
from pydantic_core import to_json

from playground.connections.endpoints import HIDDEN
from playground.runs.models import ACTIVE_STATES, Exchange, Run, ToolRun
from playground.sessions.draft import Draft
from playground.sessions.models import Session
from playground.storage.cutting import cut
from playground.storage.values import StoringModel
from translators.cache import SizedCache
from translators.limits import MEGABYTE
from translators.redaction import Removal, find_credentials, is_secret_header, list_removals

# Each credential's kind and place, by its value.
Found = dict[str, Removal]

_ENTRY_BYTES = 300
_searched: SizedCache[Found] = SizedCache(30 * MEGABYTE)


@dataclass(frozen=True)
class Credential:
    value: str = field(repr=False)
    # Its kind and the first place that holds it.
    removal: Removal

    @property
    def fingerprint(self) -> str:
        """Safe to store and to put in a page, however weak the password is."""
        return salted_hmac(__name__, self.value, algorithm="sha256").hexdigest()[:16]


class RunsState(NamedTuple):
    """Changes whenever a session's runs have more to be searched."""

    last_run: int | None
    last_exchange: int | None
    exchange_count: int
    active_count: int
    ended_tool_runs: int

    @classmethod
    def of(cls, session: Session) -> "RunsState":
        active = Count("exchanges", filter=Q(exchanges__state__in=ACTIVE_STATES))
        newest = {"last_run": Max("id"), "last_exchange": Max("exchanges__id")}
        ended = _ended_tool_runs(session).count() if session.is_playground else 0
        counts = session.runs.aggregate(**newest, exchange_count=Count("exchanges"), active_count=active)
        return cls(**counts, ended_tool_runs=ended)


def credentials_in(session: Session, runs: RunsState | None = None) -> list[Credential]:
    found = _merge(
        _search(to_json(session.title), "the title"),
        _search(to_json(session.search), "the search’s report"),
        _search_once((session.id, session.created_at, session.revision), lambda: _search_draft(session.draft, "")),
        _search_once((session.id, session.created_at, runs or RunsState.of(session)), lambda: _search_runs(session)),
    )
    return [Credential(value, removal) for value, removal in found.items()]


def list_credentials(credentials: Iterable[Credential]) -> list[str]:
    return list_removals(credential.removal for credential in credentials)


def exposed_headers(exchange: Exchange) -> dict[str, str]:
    """A lane's are hidden before they are recorded, but those of an imported file may not be."""
    headers = exchange.request_headers.items()
    return {name: value for name, value in headers if is_secret_header(name, value) and not value.endswith(HIDDEN)}


def credentials_of(exchange: Exchange) -> Found:
    request, reply = (f"a {kind} of run {exchange.run.number}" for kind in ("request", "reply"))
    found = [
        {value: Removal("a header that may be a key", request) for value in exposed_headers(exchange).values()},
        *(_search_stored(exchange, name, request) for name in ("request_body", "conversation", "request_findings")),
        _search(to_json((exchange.lane, exchange.target, exchange.url, exchange.connection_label)), request),
        *(_search_stored(exchange, name, reply) for name in ("response_body", "reply")),
        _search(to_json((exchange.response_headers, exchange.ending_detail)), reply),
    ]
    return _merge(*found)


def credentials_of_tool(row: ToolRun) -> Found:
    found = _search(to_json((row.server_name, row.tool_name, row.outcome, row.findings)), "a run of a tool")
    row.unload_values()
    return found


def stretches_of(data: bytes) -> Iterator[bytes]:
    """Cut between messages only, so that no credential is split and most stretches recur in the next request."""
    pending: list[bytes] = []
    for piece in cut(data):
        pending.append(piece)
        if piece.endswith(b"},"):
            yield b"".join(pending)
            pending.clear()
    yield b"".join(pending)


def _search_runs(session: Session) -> Found:
    runs = session.runs.order_by("number")
    found = [_search_once(("run", run.number, _digest(run, "inputs")), partial(_search_run, run)) for run in runs]
    exchanges = Exchange.objects.filter(run__session=session).order_by("id")
    for exchange_id, started_at, state in exchanges.values_list("id", "started_at", "state"):
        key = "exchange", session.id, exchange_id, started_at, state in ACTIVE_STATES
        found.append(_search_once(key, partial(_search_exchange, exchange_id)))
    for row in _ended_tool_runs(session):
        found.append(_search_once(("tool run", session.id, row.id, row.started_at), partial(credentials_of_tool, row)))
    return _merge(*found)


def _ended_tool_runs(session: Session) -> QuerySet[ToolRun]:
    """A try by hand is left out: only the owner sees it, and no copy holds it."""
    return session.tool_runs.exclude(exchange=None).exclude(ending="")


def _search_run(run: Run) -> Found:
    found = _search_draft(run.inputs, f" of run {run.number}")
    run.unload_values()
    return found


def _search_exchange(exchange_id: int) -> Found:
    return credentials_of(get_object_or_404(Exchange.objects.select_related("run"), id=exchange_id))


def _search_draft(draft: Draft, suffix: str) -> Found:
    return _merge(*(_search(to_json(value), place + suffix) for place, value in _places_in(draft)))


def _places_in(draft: Draft) -> Iterator[tuple[str, object]]:
    yield "the system prompt", draft.system
    yield from ((f"message {number}", message) for number, message in enumerate(draft.messages, 1))
    for number, entry in enumerate(draft.tools, 1):
        yield f"tool {number}", entry.tool
        yield f"the mock result of tool {number}", entry.mock
        yield f"tool {number} as it was imported", entry.imported
    yield "the provider’s own tools", draft.server_tools
    for letter, lane in zip(ascii_uppercase, draft.lanes, strict=False):
        yield f"lane {letter}’s Extra JSON", lane.extra_body
        yield f"lane {letter}’s settings", lane
    yield "the expectation", (draft.expectation, draft.tool_choice)
    yield from ((f"case {number}", case) for number, case in enumerate(draft.cases, 1))


def _search_stored(exchange: Exchange, name: str, place: str) -> Found:
    def search() -> Found:
        data = exchange.stored_values[name].as_bytes(exchange)
        if name == "response_body":
            return _search(data, place, is_reply=True)
        return _merge(*(_search(stretch, place) for stretch in stretches_of(data)))

    return _placed(_search_once((name, _digest(exchange, name)), search), place)


def _digest(row: StoringModel, name: str) -> bytes:
    """Equal references stand for equal bytes, which need not be read."""
    stored = row.stored_values[name]
    return blake2b(stored.reference(row) or stored.as_bytes(row)).digest()


def _search(data: bytes, place: str, *, is_reply: bool = False) -> Found:
    def search() -> Found:
        return {value: Removal(kind, place) for value, kind in find_credentials(data, is_reply=is_reply).items()}

    return _placed(_search_once((blake2b(data).digest(), is_reply), search), place)


def _placed(found: Found, place: str) -> Found:
    return {value: Removal(removal.kind, place) for value, removal in found.items()}


def _search_once(key: Hashable, search: Callable[[], Found]) -> Found:
    if (found := _searched.get(key)) is None:
        found = search()
        _searched.put(key, found, _ENTRY_BYTES * (1 + len(found)) + sum(map(len, found)))
    return found


def _merge(*searches: Found) -> Found:
    merged: Found = {}
    for found in searches:
        for value, removal in found.items():
            merged.setdefault(value, removal)
    return merged
