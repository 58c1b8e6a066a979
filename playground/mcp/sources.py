"""Which of a session's tools came from which server. A link is to the tool's id, so it survives edits and renames."""

from typing import Annotated

from pydantic import Field

from playground.base import database
from playground.base.json_merge import is_identical
from playground.base.refusal import Refusal
from playground.mcp.models import Offer, Source
from playground.sessions.draft import ShortId
from playground.sessions.models import Session
from translators.values import JsonObject, Value

__all__ = ["Loaded", "Memory", "Source", "allow", "offered_before", "remember", "sources_by_id", "sources_of"]


ServerKey = Annotated[str, Field(pattern=r"^[a-z0-9-]{1,40}$")]


class Loaded(Value):
    """A source without its approval."""

    server_key: ServerKey
    server_name: str = Field(pattern=r"^[^\x00]*$")
    definition: JsonObject


class Memory(Value):
    """A change to what a session knows about servers."""

    # By the id of a tool. None for a tool that is no server's.
    sources: dict[ShortId, Loaded | None] = {}
    # By server: the names that it listed.
    offers: dict[ServerKey, list[str]] = {}


def sources_by_id(session: Session) -> dict[str, Source]:
    """By the id of the tool's entry, in the draft's order."""
    stored = {source.entry_id: source for source in Source.objects.filter(session=session)}
    return {entry.id: stored[entry.id] for entry in session.draft.tools if entry.id in stored}


def sources_of(session: Session) -> dict[str, Source]:
    """By the tool's name in the draft."""
    by_id = sources_by_id(session)
    return {entry.tool.name: by_id[entry.id] for entry in session.draft.tools if entry.id in by_id}


def allow(session: Session, name: str, allowed: bool) -> None:
    if (source := sources_of(session).get(name)) is None:
        raise Refusal(f"{name} did not come from an MCP server, so it cannot be run.", status=409)
    # A changed definition is a new row, so a reload in between is not approved by this.
    database.in_turn(Source.objects.filter(id=source.id).update, is_allowed=allowed)


def offered_before(session: Session, server_key: str) -> list[str]:
    offer = Offer.objects.filter(session=session, server_key=server_key).first()
    return offer.names if offer else []


def remember(session: Session, memory: Memory) -> Memory:
    """Store it, and return what undoes that. An approval stays only with a source that does not change."""
    rows = {source.entry_id: source for source in Source.objects.filter(session=session)}
    changed = {each: loaded for each, loaded in memory.sources.items() if not _is_same(loaded, rows.get(each))}
    new = [Source(session=session, entry_id=each, **dict(loaded)) for each, loaded in changed.items() if loaded]
    undoing = Memory(
        sources={each: _loaded(rows.get(each)) for each in changed},
        offers={key: offered_before(session, key) for key in memory.offers},
    )

    def store() -> None:
        Source.objects.filter(id__in=[rows[each].id for each in changed.keys() & rows.keys()]).delete()
        Source.objects.bulk_create(new)
        for key, names in memory.offers.items():
            Offer.objects.update_or_create(session=session, server_key=key, defaults={"names": names})

    if changed or memory.offers:
        database.transact(store)
    return undoing


def _is_same(loaded: Loaded | None, source: Source | None) -> bool:
    if loaded is None or source is None:
        return loaded is None and source is None
    return loaded.server_key == source.server_key and is_identical(loaded.definition, source.definition)


def _loaded(source: Source | None) -> Loaded | None:
    if source is None:
        return None
    return Loaded(server_key=source.server_key, server_name=source.server_name, definition=source.definition)
