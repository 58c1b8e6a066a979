"""Records what is about to be sent. Credentials are not part of the record: they are attached on sending.

Preparing a job encodes its request and stores the bytes, which can take seconds and holds no lock. Placing it in a run
is one short write.
"""

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, replace

from django.db.models import Max, Q
from django.utils import timezone

from playground.accounts.allowance import spend_request
from playground.base import database
from playground.base.refusal import Refusal
from playground.connections.endpoints import Endpoint, endpoint_of, list_endpoints
from playground.connections.outbound import COMMON_HEADERS
from playground.runs.models import ACTIVE_STATES, Exchange, Run, holder_of
from playground.sessions.draft import Draft, Lane
from playground.sessions.models import Session
from playground.storage.pieces import SessionGone
from translators.conversation import Conversation
from translators.providers import request_url
from translators.requests import encode_request


@dataclass(frozen=True)
class Job:
    exchange: Exchange
    endpoint: Endpoint
    # Takes the status and the bytes so far, and says whether to hang up.
    is_enough: Callable[[int, bytes], bool] | None = None

    @property
    def session_id(self) -> str:
        return self.exchange.run.session_id


def prepare_run(session: Session, inputs: Draft, trials: int = 1, *, of_cases: bool = False) -> Run:
    inputs = inputs.for_run(of_cases=of_cases)
    models = [lane.model for lane in inputs.lanes]
    run = Run(session=session, trials=trials, case_count=len(inputs.cases), model_names=models)
    run.with_values(inputs=inputs).store_values()
    return run


def place_run(run: Run) -> Run:
    """Call in a transaction. The lock makes two presses of Run take different numbers."""
    if not Session.objects.select_for_update(no_key=True).filter(id=run.session_id).values("id"):
        raise SessionGone
    run.number = (run.session.runs.aggregate(last=Max("number"))["last"] or 0) + 1
    run.save()
    return run


def draft_exchange(lane: Lane, conversation: Conversation, endpoint: Endpoint) -> Exchange:
    """The exchange that this lane would start. It is not saved, so it also serves as a preview."""
    return _encode_into(Exchange().with_values(conversation=conversation), lane, endpoint)


def prepare_lanes(run: Run) -> list[Job]:
    """The first turn of each of a run's lanes."""
    endpoints, shared = (
        list_endpoints(run.session.owner),
        Exchange().with_values(conversation=run.inputs.conversation()),
    )
    shared.store_values(run.holder)
    return [_prepare(run.session, copy(shared), lane, endpoint_of(lane, endpoints)) for lane in run.inputs.lanes]


def prepare_turn(run: Run, lane: Lane, conversation: Conversation, endpoint: Endpoint, case_id: str = "") -> Job:
    return _prepare(run.session, Exchange(case_id=case_id).with_values(conversation=conversation), lane, endpoint)


def place_job(prepared: Job, run: Run, *, parent_id: int | None = None, trial: int = 0) -> Job:
    """Call in a transaction, as often as the job is to be sent. Raise `Refusal` if the owner has no requests left."""
    exchange, endpoint = copy(prepared.exchange), prepared.endpoint
    exchange.run, exchange.parent_id, exchange.trial = run, parent_id, trial
    exchange.started_at = exchange.heartbeat_at = timezone.now()
    if exchange.lane.simulated:
        # The flaky scenario is seeded by this, so that its trials differ and can be reproduced.
        exchange.request_headers = exchange.request_headers | {"x-simulator-trial": str(trial)}
    if endpoint.provider and not endpoint.problem and (owner_id := run.session.owner_id):
        spend_request(owner_id)
    exchange.save()
    return replace(prepared, exchange=exchange)


def plan_exchange(
    run: Run,
    lane: Lane,
    conversation: Conversation,
    endpoint: Endpoint,
    *,
    parent_id: int | None = None,
    trial: int = 0,
    check: Callable[[], None] = lambda: None,
) -> Job:
    """Prepare and place one exchange. `check` runs with the run locked, so that a double click never pays twice."""
    prepared = prepare_turn(run, lane, conversation, endpoint)

    def place() -> Job:
        if not Run.objects.select_for_update().filter(id=run.id).values("id"):
            raise SessionGone
        check()
        return place_job(prepared, run, parent_id=parent_id, trial=trial)

    return database.transact(place)


def check_may_send(session: Session) -> None:
    if not session.is_playground:
        raise Refusal("This is a record, and sends nothing. Open one of its requests as a session.", status=409)


def check_lane_is_idle(run: Run, lane_id: str) -> None:
    is_at_work = Q(state__in=ACTIVE_STATES) | Q(tool_runs__ending="")
    if run.exchanges.filter(is_at_work, lane_id=lane_id).exists():
        raise Refusal("This lane is still running. Wait for it, or stop it first.", status=409)


def _prepare(session: Session, exchange: Exchange, lane: Lane, endpoint: Endpoint) -> Job:
    check_may_send(session)
    _encode_into(exchange, lane, endpoint).store_values(holder_of(session))
    # Sending does not need the findings, and a thousand tools can have thousands.
    Exchange.request_findings.unload(exchange)
    return Job(exchange, endpoint)


def _encode_into(exchange: Exchange, lane: Lane, endpoint: Endpoint) -> Exchange:
    target = endpoint.target_for(lane)
    sent = encode_request(exchange.conversation, target)
    exchange.lane_id, exchange.lane, exchange.target, exchange.connection_label = lane.id, lane, target, endpoint.label
    exchange.url = request_url(endpoint.base_url, sent.path, target) if endpoint.base_url else sent.path
    exchange.request_headers = COMMON_HEADERS | dict(sent.headers) | endpoint.headers(target, hidden=True)
    exchange.request_body, exchange.request_findings = sent.content, list(sent.findings)
    return exchange
