"""Starts a lane's work. Every request that a user asks for passes through here."""

from functools import partial

from playground.base import database
from playground.base.refusal import Refusal
from playground.engine.auto_continue import converse
from playground.engine.engine import engine
from playground.engine.planning import Job, place_job, place_run, prepare_lanes, prepare_run
from playground.runs.models import Run
from playground.sessions.models import Session


def start_run(session: Session) -> Run:
    if not session.draft.lanes:
        raise Refusal("There is no lane to run. Add one first.")
    run = prepare_run(session, session.draft)
    jobs = database.transact(_place_all, run, prepare_lanes(run))
    for job in jobs:
        start_job(job)
    return run


def start_job(job: Job) -> None:
    run = job.exchange.run
    engine.launch(run, job.exchange.lane_id, partial(converse, job, run.inputs))


def _place_all(run: Run, prepared: list[Job]) -> list[Job]:
    place_run(run)
    return [place_job(job, run) for job in prepared]
