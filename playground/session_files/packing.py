"""A session to its document. What is stored is trusted, so nothing is validated and nothing can be refused."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from pydantic import BaseModel

from playground.base.endings import Ending
from playground.connections.endpoints import Endpoint, list_endpoints
from playground.engine.recorder import Recorder
from playground.runs.credentials import credentials_in
from playground.runs.models import Exchange, Run, ToolRun
from playground.session_files.format import (
    FORMAT,
    VERSION,
    Body,
    FileExchange,
    FileInputs,
    FileLane,
    FileRun,
    FileToolRun,
    SessionFile,
    SessionKind,
)
from playground.session_files.masking import INPUT_FIELDS, Masking
from playground.session_files.shared_values import KINDS, MIN_SHARED_BYTES, SharedWriter, adapter_for
from playground.sessions.draft import Draft, Lane
from playground.sessions.models import Session

# The fields that a row and the file hold in the same form.
PLAIN_FIELDS = (
    "trial", "connection_label", "is_pasted", "target", "url", "request_headers", "state", "started_at", "status",
    "response_headers", "ending_detail", "first_token_ms", "duration_ms", "case_id",
)  # fmt: skip
TOOL_RUN_FIELDS = ("position", "server_name", "tool_name", "started_at", "duration_ms", "findings")
SHARED_FIELDS = tuple(field for field in KINDS if field in FileExchange.model_fields)
STILL_ARRIVING = "This copy was made while the reply was still arriving. It holds what had come by then."

Model = TypeVar("Model", bound=BaseModel)


def pack(session: Session, newest_runs: int | None = None, *, keeps_credentials: bool = False) -> SessionFile:
    """Large values are shared, so the document is as small as its distinct bytes."""
    masking = Masking(None if keeps_credentials else credentials_in(session))
    packer = _Packer(masking, list_endpoints(session.owner))
    runs = [packer.pack_run(run) for run in list(session.runs.order_by("-number")[:newest_runs])[::-1]]
    file = SessionFile.model_construct(
        format=FORMAT,
        version=VERSION,
        title=masking.value(session.title),
        kind=cast(SessionKind, str(session.kind)),
        search=session.search and masking.value(session.search),
        inputs=packer.pack_inputs(masking.value(session.draft)),
        runs=runs,
        **packer.writer.fields(),
    )
    file._is_trusted = True
    return file


class _Packer:
    def __init__(self, masking: Masking, endpoints: dict[str, Endpoint]) -> None:
        self._masking, self._endpoints = masking, endpoints
        self.writer = SharedWriter()
        self._numbers: dict[int, int] = {}
        self._packed: dict[tuple[str, bytes | None], Any] = {}

    def pack_run(self, run: Run) -> FileRun:
        inputs = self._value("inputs", run, lambda: self.pack_inputs(run.inputs).model_dump_json().encode())
        run.unload_values()
        exchanges = [
            self._pack_exchange(exchange) for exchange in run.exchanges.order_by("id").prefetch_related("tool_runs")
        ]
        return FileRun.model_construct(
            number=run.number, created_at=run.created_at, trials=run.trials, inputs=inputs, exchanges=exchanges
        )

    def pack_inputs(self, draft: Draft) -> FileInputs:
        return recast(draft, FileInputs, lanes=list(map(self._pack_lane, draft.lanes)))

    def _pack_lane(self, lane: Lane) -> FileLane:
        if lane.simulated:
            return recast(lane, FileLane, connection="simulator")
        endpoint = self._endpoints.get(lane.connection)
        origin = self._masking.value(endpoint.origin) if endpoint else lane.origin
        return recast(lane, FileLane, connection="provider", origin=origin)

    def _pack_exchange(self, exchange: Exchange) -> FileExchange:
        if exchange.is_active:
            _end_here(exchange)
        self._masking.exchange(exchange)
        self._numbers[exchange.id] = len(self._numbers) + 1
        packed = FileExchange.model_construct(
            **{name: getattr(exchange, name) for name in PLAIN_FIELDS},
            **{name: self._value(name, exchange) for name in SHARED_FIELDS},
            chunks=exchange.chunks,
            cost=exchange.cost,
            id=self._numbers[exchange.id],
            parent=self._numbers.get(exchange.parent_id or 0),
            lane=self._pack_lane(exchange.lane),
            ending=Ending(exchange.ending),
            tool_runs=list(map(self._pack_tool_run, exchange.tool_runs.all())),
        )
        packed._mismatch = exchange.mismatch
        exchange.unload_values()
        return packed

    def _pack_tool_run(self, row: ToolRun) -> FileToolRun:
        fields = {name: getattr(row, name) for name in TOOL_RUN_FIELDS}
        packed = FileToolRun.model_construct(
            **fields, ending=Ending(row.ending or Ending.CANCELLED), outcome=row.outcome
        )
        self._masking.learn_from(row)
        return self._masking.value(packed)

    def _value(self, field: str, row: Run | Exchange, read: Callable[[], bytes] | None = None) -> Any:
        """Rows that hold the same reference hold the same bytes, which are then not read again."""
        stored = row.stored_values[field]
        key = field, stored.reference(row)
        if key[1] is None or key not in self._packed:
            data = read() if read else stored.as_bytes(row)
            if field in INPUT_FIELDS:
                data = self._masking.data(data)
            if len(data) >= MIN_SHARED_BYTES:
                self._packed[key] = self.writer.add(data)
            else:
                self._packed[key] = Body.of(data) if KINDS[field] is Body else adapter_for(field).validate_json(data)
        return self._packed[key]


def _end_here(exchange: Exchange) -> None:
    chunks = list(exchange.read_chunks())
    # Its batches are deleted as it ends, so they count only if it has still not ended.
    exchange.refresh_from_db()
    if exchange.is_active:
        Recorder(exchange).record_whole(chunks, Ending.CANCELLED, STILL_ARRIVING)


def recast(value: BaseModel, kind: type[Model], **changes: Any) -> Model:
    return kind.model_construct(**dict(value, **changes))
