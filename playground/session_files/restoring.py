"""A document to a new session."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Any

from django.contrib.auth.models import User
from django.db import IntegrityError
from django.utils import timezone

from playground.base import database
from playground.engine.deleting import delete_session
from playground.engine.filling import filling
from playground.runs.models import Exchange, Run, ToolRun, holder_of
from playground.session_files.binding import Binding, ByOrigin
from playground.session_files.format import FileExchange, FileInputs, FileRun, SessionFile, Shared
from playground.session_files.packing import PLAIN_FIELDS, SHARED_FIELDS, TOOL_RUN_FIELDS, recast
from playground.session_files.shared_values import SharedReader
from playground.session_files.verifying import mark_mismatches
from playground.sessions.draft import Draft
from playground.sessions.models import Session
from playground.sharing.models import Link
from playground.storage.pieces import SessionGone
from playground.traffic.filing import summarise_copy

STEP_ROWS = 20


def import_file(file: SessionFile, owner: User | None, binding: Binding | None = None) -> Session:
    """Restore a file from elsewhere, whose replies may not be what its bytes say."""
    mark_mismatches(file)
    return restore(file, owner, binding)


def restore(file: SessionFile, owner: User | None, binding: Binding | None = None) -> Session:
    """A new session of `owner`'s, with each lane on a connection of theirs, or on none."""
    binding = binding or ByOrigin(owner, file)
    session = _new_session(file, binding, owner)
    with filling(session):
        _Restorer(file, session, binding).restore_runs()
    return session


def freeze(file: SessionFile, link: Link) -> None:
    """Save the link with a snapshot, whose lanes have no connection."""
    original = link.session
    link.snapshot = snapshot = _new_session(file, Binding(), original.owner)
    snapshot.snapshot_of = original
    try:
        with filling(snapshot):
            _Restorer(file, snapshot, Binding()).restore_runs()
            database.in_turn(link.save)
    except IntegrityError as error:
        if Session.objects.filter(id=original.id, hidden_at=None).exists():
            raise
        raise SessionGone from error


@contextmanager
def hidden_copy(file: SessionFile, owner: User | None) -> Iterator[tuple[Session, dict[int, int]]]:
    """A session that lasts as long as the block, and for each of its exchanges the id that it has in the file."""
    session = _new_session(file, Binding(), owner)
    session.hidden_at = timezone.now()
    database.in_turn(session.save, force_insert=True)
    try:
        (restorer := _Restorer(file, session, Binding())).restore_runs()
        yield session, restorer.ids_in_file()
    finally:
        delete_session(session.id)


def _new_session(file: SessionFile, binding: Binding, owner: User | None) -> Session:
    draft = _bind_inputs(file.inputs, binding)
    return Session(title=file.title, draft=draft, owner=owner, kind=file.kind, search=file.search)


class _Restorer:
    def __init__(self, file: SessionFile, session: Session, binding: Binding) -> None:
        self._file, self._session, self._binding = file, session, binding
        self._values = SharedReader(file)
        self._references: dict[tuple[str, int], Any] = {}
        # By a run's stored inputs: its models, and how many cases it has.
        self._outlines: dict[Any, tuple[list[str], int]] = {}
        self._rows: dict[int, Exchange] = {}
        self._unsaved: list[Exchange] = []

    def restore_runs(self) -> None:
        runs = [(self._restore_run(saved_run), saved_run.exchanges) for saved_run in self._file.runs]
        placed = [(saved, run) for run, exchanges in runs for saved in exchanges]
        for saved, run in _as_they_happened(placed) if self._session.is_recording else placed:
            self._restore_exchange(saved, run)
        self._save_rows()
        for saved, _ in placed:
            self._restore_tool_runs(saved)
        if self._session.is_recording:
            summarise_copy(self._session)

    def ids_in_file(self) -> dict[int, int]:
        return {row.id: saved_id for saved_id, row in self._rows.items()}

    def _restore_run(self, saved: FileRun) -> Run:
        run = Run(session=self._session, number=saved.number, created_at=saved.created_at, trials=saved.trials)
        self._store(run, saved, "inputs", lambda inputs: _bind_inputs(inputs, self._binding))
        if run.stored_inputs not in self._outlines:
            self._outlines[run.stored_inputs] = [lane.model for lane in run.inputs.lanes], len(run.inputs.cases)
        run.model_names, run.case_count = self._outlines[run.stored_inputs]
        run.unload_values()
        database.in_turn(run.save)
        return run

    def _restore_exchange(self, saved: FileExchange, run: Run) -> None:
        parent = self._rows[saved.parent] if saved.parent else None
        if len(self._unsaved) >= STEP_ROWS or (parent and parent.id is None):
            self._save_rows()
        row = self._rows[saved.id] = Exchange(
            **{name: getattr(saved, name) for name in PLAIN_FIELDS},
            run=run,
            parent=parent,
            lane_id=saved.lane.id,
            lane=self._binding.bind(saved.lane),
            ending=saved.ending,
            mismatch=saved._mismatch,
        )
        row.set_cost(saved.cost)
        for field in SHARED_FIELDS:
            self._store(row, saved, field)
        row.with_values(chunks=saved.chunks).store_values()
        row.unload_values()
        self._unsaved.append(row)

    def _restore_tool_runs(self, saved: FileExchange) -> None:
        for each in saved.tool_runs:
            fields = {name: getattr(each, name) for name in TOOL_RUN_FIELDS}
            row = ToolRun(**fields, session=self._session, exchange=self._rows[saved.id], ending=each.ending)
            row.with_values(outcome=each.outcome).store_values()
            database.in_turn(row.save)

    def _store(
        self,
        row: Run | Exchange,
        saved: FileRun | FileExchange,
        field: str,
        convert: Callable[[Any], Any] = lambda value: value,
    ) -> None:
        """A shared value is read and stored once, and its other uses get the reference."""
        stored, value = row.stored_values[field], getattr(saved, field)
        key = (field, value.shared) if isinstance(value, Shared) else None
        if key in self._references:
            setattr(row, stored.column, self._references[key])
            return
        setattr(row, field, convert(self._values.read(saved, field)))
        stored.store(row, lambda: holder_of(self._session))
        if key:
            self._references[key] = stored.reference(row)

    def _save_rows(self) -> None:
        rows, self._unsaved = self._unsaved, []
        database.in_turn(Exchange.objects.bulk_create, rows)


def _as_they_happened(placed: list[tuple[FileExchange, Run]]) -> list[tuple[FileExchange, Run]]:
    """Conversations overlap. No turn comes before its parent, whatever the clock said."""
    times: dict[int | None, datetime] = {}
    for saved, _ in placed:
        times[saved.id] = max(saved.started_at, times.get(saved.parent, saved.started_at))
    return sorted(placed, key=lambda pair: times[pair[0].id])


def _bind_inputs(inputs: FileInputs, binding: Binding) -> Draft:
    return recast(inputs, Draft, lanes=list(map(binding.bind, inputs.lanes)))
