"""What a repeat or a run of cases will send, and roughly what that will cost. Nothing is sent."""

from dataclasses import dataclass
from string import ascii_uppercase

from django.utils import timezone

from playground.connections.endpoints import Endpoint, endpoint_of, list_endpoints
from playground.connections.prices import find_price
from playground.costs.cost import Cost, Total, total
from playground.costs.pricing import cost_of
from playground.costs.tokens import estimate_input_tokens, estimate_text_tokens
from playground.engine.planning import draft_exchange
from playground.runs.lines import text_of
from playground.runs.models import Exchange, State
from playground.sessions.case import Case, user_message
from playground.sessions.draft import Draft, Lane
from playground.sessions.models import Session
from playground.trials.repeating import Plan
from translators.reply import Usage
from translators.reply_codec.wire_values import as_count

# Of a reply, until the lane's model has given some.
ASSUMED_OUTPUT_TOKENS = 150
_RECENT_REPLIES = 10


@dataclass(frozen=True)
class LaneEstimate:
    letter: str
    lane: Lane
    requests: int
    # Of one request, on average.
    usage: Usage | None = None
    # Of all of them. None if the lane is simulated.
    cost: Cost | None = None
    # Why the lane cannot send.
    problem: str = ""


@dataclass(frozen=True)
class Estimate:
    lanes: list[LaneEstimate]

    @property
    def requests(self) -> int:
        return sum(each.requests for each in self.lanes)

    @property
    def real_requests(self) -> int:
        return sum(each.requests for each in self.lanes if not each.lane.simulated)

    @property
    def cost(self) -> Total:
        return total(each.cost for each in self.lanes if each.cost)


def estimate(session: Session, inputs: Draft, plan: Plan) -> Estimate:
    """Each lane encodes one request with no history. The histories are counted once, for all of them."""
    endpoints, lanes = list_endpoints(session.owner), list[LaneEstimate]()
    histories = {case.id: case.messages for case in inputs.cases} or {"": tuple(inputs.messages)}
    tokens: dict[str, int] = {}
    for letter, lane in zip(ascii_uppercase, inputs.lanes, strict=False):
        counts = {case.id if case else "": len(trials) for case, trials in plan.get(lane.id, ())}
        if not (requests := sum(counts.values())):
            continue
        if lane.simulated:
            lanes.append(LaneEstimate(letter, lane, requests))
            continue
        for key in counts.keys() - tokens.keys():
            tokens[key] = sum(estimate_text_tokens(text_of(part)) for each in histories[key] for part in each.parts)
        endpoint = endpoint_of(lane, endpoints)
        history_tokens = round(sum(tokens[key] * count for key, count in counts.items()) / requests)
        usage, cost = _one_request(session, inputs, lane, endpoint, history_tokens)
        if cost.dollars is not None:
            # Even at the user's own price, the tokens are a guess.
            cost = Cost(source="estimate", dollars=cost.dollars * requests)
        lanes.append(LaneEstimate(letter, lane, requests, usage, cost, endpoint.problem))
    return Estimate(lanes)


def _one_request(
    session: Session, inputs: Draft, lane: Lane, endpoint: Endpoint, history_tokens: int
) -> tuple[Usage, Cost]:
    exchange = draft_exchange(lane, inputs.conversation(Case(messages=(user_message("."),))), endpoint)
    input_tokens = estimate_input_tokens(exchange.request_body, lane.model) + history_tokens
    usage = Usage(input_tokens=input_tokens, output_tokens=_usual_output_tokens(session, lane))
    return usage, cost_of(usage, exchange.target, find_price(session.owner_id, exchange.target), at=timezone.now())


def _usual_output_tokens(session: Session, lane: Lane) -> int:
    done = Exchange.objects.filter(run__session=session, lane_id=lane.id, state=State.DONE).order_by("-id")
    recent = (each for each in done.only("lane", "stored_reply")[:_RECENT_REPLIES] if each.lane.model == lane.model)
    counts = [count for each in recent if (count := as_count(each.reply.usage.output_tokens))]
    return (
        round(sum(counts) / len(counts))
        if counts
        else min(lane.max_tokens or ASSUMED_OUTPUT_TOKENS, ASSUMED_OUTPUT_TOKENS)
    )
