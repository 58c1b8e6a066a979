"""Starts a lane's work. Every request that a user asks for passes through here."""

from functools import partial

from django.db import transaction

from playground.base.refusal import Refusal
from playground.connections.endpoints import endpoint_of, list_endpoints
from playground.engine.auto_continue import converse
from playground.engine.engine import engine
from playground.engine.planning import Job, create_run, plan_exchange
from playground.runs.models import Run
from playground.sessions.models import Session


def start_run(session: Session) -> Run:
    if not session.draft.lanes:
        raise Refusal("There is no lane to run. Add one first.")
    endpoints = list_endpoints(session.owner)
    with transaction.atomic():
        run = create_run(session)
        conversation = run.inputs.conversation()
        jobs = [plan_exchange(run, lane, conversation, endpoint_of(lane, endpoints)) for lane in run.inputs.lanes]
    for job in jobs:
        start_job(job)
    return run


def start_job(job: Job) -> None:
    engine.launch(job.exchange.run, job.exchange.lane_id, partial(converse, job))
