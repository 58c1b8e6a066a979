"""Records what is about to be sent. Credentials are not part of the record: they are attached on sending."""

from dataclasses import dataclass

from django.db import transaction
from django.db.models import Max

from playground.accounts.allowance import spend_request
from playground.base.refusal import Refusal
from playground.connections.endpoints import Endpoint
from playground.connections.outbound import COMMON_HEADERS
from playground.runs.models import ACTIVE_STATES, Exchange, Run
from playground.sessions.draft import Lane
from playground.sessions.models import Session
from translators.conversation import Conversation
from translators.providers import request_url
from translators.requests import encode_request


@dataclass(frozen=True)
class Job:
    exchange: Exchange
    endpoint: Endpoint

    @property
    def session_id(self) -> str:
        return self.exchange.run.session_id


def create_run(session: Session, trials: int = 1) -> Run:
    with transaction.atomic():
        # The lock makes two presses of Run take different numbers.
        draft = Session.objects.select_for_update().get(id=session.id).draft
        last = session.runs.aggregate(last=Max("number"))["last"] or 0
        return Run.objects.create(session=session, number=last + 1, inputs=draft, trials=trials)


def draft_exchange(lane: Lane, conversation: Conversation, endpoint: Endpoint) -> Exchange:
    """The exchange that this lane would start. It is not saved, so it also serves as a preview."""
    target = endpoint.target_for(lane)
    sent = encode_request(conversation, target)
    return Exchange(
        lane_id=lane.id,
        lane=lane,
        connection_label=endpoint.label,
        target=target,
        conversation=conversation,
        url=request_url(endpoint.base_url, sent.path, target) if endpoint.base_url else sent.path,
        request_headers=COMMON_HEADERS | dict(sent.headers) | endpoint.headers(target, hidden=True),
        request_body=sent.content,
        request_findings=list(sent.findings),
    )


def plan_exchange(
    run: Run,
    lane: Lane,
    conversation: Conversation,
    endpoint: Endpoint,
    *,
    parent_id: int | None = None,
    trial: int = 0,
) -> Job:
    """Raise `Refusal` if the session's owner has used up their requests."""
    exchange = draft_exchange(lane, conversation, endpoint)
    exchange.run, exchange.parent_id, exchange.trial = run, parent_id, trial
    if lane.simulated:
        # The flaky scenario is seeded by this, so that its trials differ and can be reproduced.
        exchange.request_headers["x-simulator-trial"] = str(trial)
    with transaction.atomic():
        if endpoint.provider and not endpoint.problem and (owner_id := run.session.owner_id):
            spend_request(owner_id)
        exchange.save()
    return Job(exchange, endpoint)


def lock_idle_lane(run: Run, lane_id: str) -> None:
    """Call in the transaction that plans the lane's next exchange, so that a double click never pays twice."""
    Run.objects.select_for_update().only("id").get(id=run.id)
    if run.exchanges.filter(lane_id=lane_id, state__in=ACTIVE_STATES).exists():
        raise Refusal("This lane is still running. Wait for it, or stop it first.", status=409)
