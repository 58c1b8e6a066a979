"""A session to its document, and a document to a new session."""

from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Prefetch
from pydantic import BaseModel

from playground.base.endings import Ending
from playground.connections.endpoints import SAVED, list_endpoints, usable_connections
from playground.engine.recorder import Recording
from playground.runs.models import Chunk, ChunkBatch, Exchange, Run
from playground.session_files.format import (
    FORMAT,
    VERSION,
    Body,
    FileExchange,
    FileInputs,
    FileLane,
    FileRun,
    SessionFile,
)
from playground.sessions.draft import CAPTURED, SIMULATOR, Draft, Lane
from playground.sessions.models import Session
from translators.providers import provider_of

# The fields that a row and the file hold in the same form.
PLAIN_FIELDS = (
    "trial", "connection_label", "is_pasted", "target", "conversation", "url", "request_headers", "request_findings",
    "state", "started_at", "status", "response_headers", "ending_detail", "reply", "blocks", "first_token_ms",
    "duration_ms",
)  # fmt: skip
STILL_ARRIVING = "This copy was made while the reply was still arriving. It holds what had come by then."

# Gives a provider's id the connection that its lanes will use.
Binding = Callable[[str], str]
Model = TypeVar("Model", bound=BaseModel)


def pack(session: Session, newest_runs: int | None = None) -> SessionFile:
    """The session's document. What is stored is trusted, so nothing is validated and nothing can be refused."""
    runs = list(session.runs.order_by("-number")[:newest_runs])[::-1]
    numbers: dict[int, int] = {}
    return SessionFile.model_construct(
        format=FORMAT,
        version=VERSION,
        title=session.title,
        inputs=_pack_inputs(session.draft),
        runs=[_pack_run(run, numbers) for run in runs],
    )


def restore(file: SessionFile, owner: User | None) -> Session:
    """A new session of `owner`'s, with each lane on a connection of theirs."""
    endpoints = list_endpoints(owner).values()
    teams = {SAVED + row.id for row in usable_connections(owner).filter(is_team=True)}

    def own_connection(provider_id: str) -> str:
        fitting = [each for each in endpoints if each.provider and each.provider.id == provider_id]
        best = min(fitting, key=lambda each: (bool(each.problem), _rank(each.reference, teams)), default=None)
        return best.reference if best else CAPTURED

    return _store(file, own_connection, owner=owner)


def freeze(file: SessionFile, original: Session) -> Session:
    """A snapshot. Its lanes have no connection, so that renaming or deleting one changes nothing in it."""
    return _store(file, lambda _: CAPTURED, owner=original.owner, snapshot_of=original)


def _rank(reference: str, teams: set[str]) -> int:
    """A private connection comes first, then the team's, then the provider's usual address."""
    return int(reference in teams) if reference.startswith(SAVED) else 2


def _pack_lane(lane: Lane) -> FileLane:
    return _recast(lane, FileLane, connection="simulator" if lane.simulated else "provider")


def _pack_inputs(draft: Draft) -> FileInputs:
    return _recast(draft, FileInputs, lanes=[_pack_lane(lane) for lane in draft.lanes])


def _pack_run(run: Run, numbers: dict[int, int]) -> FileRun:
    # Rows are read before their bytes, so an exchange that ends in between is never whole in name only.
    batches = Prefetch("batches", ChunkBatch.objects.order_by("offset"))
    exchanges = []
    for exchange in run.exchanges.order_by("id").prefetch_related(batches).iterator(chunk_size=200):
        numbers[exchange.id] = len(numbers) + 1
        exchanges.append(_pack_exchange(exchange, numbers))
    return FileRun.model_construct(
        number=run.number,
        created_at=run.created_at,
        trials=run.trials,
        inputs=_pack_inputs(run.inputs),
        exchanges=exchanges,
    )


def _pack_exchange(exchange: Exchange, numbers: dict[int, int]) -> FileExchange:
    batches = exchange.batches.all()
    body, marks = b"".join(batch.data for batch in batches), [mark for batch in batches for mark in batch.marks]
    if exchange.is_active:
        recording = Recording(exchange)
        for chunk in _split(body, marks):
            recording.feed(chunk)
        recording.end(Ending.CANCELLED, STILL_ARRIVING)
    return FileExchange.model_construct(
        **{name: getattr(exchange, name) for name in PLAIN_FIELDS},
        id=numbers[exchange.id],
        parent=numbers.get(exchange.parent_id or 0),
        lane=_pack_lane(exchange.lane),
        request_body=Body.of(bytes(exchange.request_body)),
        response_body=Body.of(body),
        chunks=marks,
        ending=Ending(exchange.ending),
    )


def _split(body: bytes, marks: list[tuple[int, float | None]]) -> Iterator[Chunk]:
    start = 0
    for length, at_ms in marks:
        yield Chunk(body[start : start + length], at_ms)
        start += length


def _store(file: SessionFile, binding: Binding, **fields: Any) -> Session:
    session = Session(title=file.title, draft=_bind_inputs(file.inputs, binding), **fields)
    runs, rows, batches = [], {}, []
    for saved_run in file.runs:
        run = Run(**saved_run.model_dump(include={"number", "created_at", "trials"}), session=session)
        run.inputs = _bind_inputs(saved_run.inputs, binding)
        runs.append(run)
        for saved in saved_run.exchanges:
            rows[saved.id] = row = _exchange_row(saved, run, binding)
            if saved.chunks:
                batches.append(ChunkBatch(exchange=row, offset=0, data=saved.response_body.data, marks=saved.chunks))
    parents = {saved.id: saved.parent for run in file.runs for saved in run.exchanges if saved.parent}
    with transaction.atomic():
        session.save(force_insert=True)
        Run.objects.bulk_create(runs, batch_size=200)
        Exchange.objects.bulk_create(rows.values(), batch_size=200)
        ChunkBatch.objects.bulk_create(batches, batch_size=200)
        for child, parent in parents.items():
            rows[child].parent = rows[parent]
        Exchange.objects.bulk_update([rows[child] for child in parents], ["parent"], batch_size=200)
    return session


def _exchange_row(saved: FileExchange, run: Run, binding: Binding) -> Exchange:
    return Exchange(
        **{name: getattr(saved, name) for name in PLAIN_FIELDS},
        run=run,
        lane_id=saved.lane.id,
        lane=_bind_lane(saved.lane, binding),
        request_body=saved.request_body.data,
        ending=saved.ending,
    )


def _bind_lane(lane: FileLane, binding: Binding) -> Lane:
    connection = SIMULATOR if lane.simulated else binding(provider_of(lane.target()).id)
    return _recast(lane, Lane, connection=connection)


def _bind_inputs(inputs: FileInputs, binding: Binding) -> Draft:
    return _recast(inputs, Draft, lanes=[_bind_lane(lane, binding) for lane in inputs.lanes])


def _recast(value: BaseModel, kind: type[Model], **changes: Any) -> Model:
    return kind.model_construct(**dict(value, **changes))
