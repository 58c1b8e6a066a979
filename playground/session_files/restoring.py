"""A document to a new session."""

from collections.abc import Callable
from typing import Any

from django.contrib.auth.models import User
from django.db import IntegrityError

from playground.base import database
from playground.connections.endpoints import SAVED, list_endpoints, usable_connections
from playground.engine.filling import filling
from playground.runs.models import Exchange, Run, holder_of
from playground.session_files.format import FileExchange, FileInputs, FileLane, FileRun, SessionFile, Shared
from playground.session_files.packing import PLAIN_FIELDS, SHARED_FIELDS, recast
from playground.session_files.shared_values import SharedReader
from playground.session_files.verifying import mark_mismatches
from playground.sessions.draft import CAPTURED, SIMULATOR, Draft, Lane
from playground.sessions.models import Session
from playground.sharing.models import Link
from playground.storage.pieces import SessionGone
from translators.providers import provider_of

STEP_ROWS = 20

# Gives a provider's id the connection that its lanes will use.
Binding = Callable[[str], str]


def import_file(file: SessionFile, owner: User | None) -> Session:
    """Restore a file from elsewhere, whose replies may not be what its bytes say."""
    mark_mismatches(file)
    return restore(file, owner)


def restore(file: SessionFile, owner: User | None) -> Session:
    """A new session of `owner`'s, with each lane on a connection of theirs."""
    endpoints = list_endpoints(owner).values()
    teams = {SAVED + row.id for row in usable_connections(owner).filter(is_team=True)}

    def own_connection(provider_id: str) -> str:
        fitting = [each for each in endpoints if each.provider and each.provider.id == provider_id]
        best = min(fitting, key=lambda each: (bool(each.problem), _rank(each.reference, teams)), default=None)
        return best.reference if best else CAPTURED

    session = Session(title=file.title, draft=_bind_inputs(file.inputs, own_connection), owner=owner)
    with filling(session):
        _Restorer(file, session, own_connection).restore_runs()
    return session


def freeze(file: SessionFile, link: Link) -> None:
    """Save the link with a snapshot, whose lanes have no connection, so that changing one changes nothing in it."""

    def unbound(provider_id: str) -> str:
        return CAPTURED

    draft, original = _bind_inputs(file.inputs, unbound), link.session
    link.snapshot = snapshot = Session(title=file.title, draft=draft, owner=original.owner, snapshot_of=original)
    try:
        with filling(snapshot):
            _Restorer(file, snapshot, unbound).restore_runs()
            database.in_turn(link.save)
    except IntegrityError as error:
        if Session.objects.filter(id=original.id, hidden_at=None).exists():
            raise
        raise SessionGone from error


class _Restorer:
    def __init__(self, file: SessionFile, session: Session, binding: Binding) -> None:
        self._file, self._session, self._binding = file, session, binding
        self._values = SharedReader(file)
        self._references: dict[tuple[str, int], Any] = {}
        self._model_names: dict[Any, list[str]] = {}
        self._rows: dict[int, Exchange] = {}
        self._unsaved: list[Exchange] = []

    def restore_runs(self) -> None:
        for saved_run in self._file.runs:
            run = self._restore_run(saved_run)
            for saved in saved_run.exchanges:
                self._restore_exchange(saved, run)
        self._save_rows()

    def _restore_run(self, saved: FileRun) -> Run:
        run = Run(session=self._session, number=saved.number, created_at=saved.created_at, trials=saved.trials)
        self._store(run, saved, "inputs", lambda inputs: _bind_inputs(inputs, self._binding))
        if run.stored_inputs not in self._model_names:
            self._model_names[run.stored_inputs] = [lane.model for lane in run.inputs.lanes]
        run.model_names = self._model_names[run.stored_inputs]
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
            lane=_bind_lane(saved.lane, self._binding),
            ending=saved.ending,
            mismatch=saved._mismatch,
        )
        for field in SHARED_FIELDS:
            self._store(row, saved, field)
        row.with_values(chunks=saved.chunks).store_values()
        row.unload_values()
        self._unsaved.append(row)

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


def _rank(reference: str, teams: set[str]) -> int:
    """A private connection comes first, then the team's, then the provider's usual address."""
    return int(reference in teams) if reference.startswith(SAVED) else 2


def _bind_lane(lane: FileLane, binding: Binding) -> Lane:
    connection = SIMULATOR if lane.simulated else binding(provider_of(lane.target()).id)
    return recast(lane, Lane, connection=connection)


def _bind_inputs(inputs: FileInputs, binding: Binding) -> Draft:
    return recast(inputs, Draft, lanes=[_bind_lane(lane, binding) for lane in inputs.lanes])
