"""Gives an ended exchange its cost, which is then frozen with it, and adds costs up."""

from django.db.models import Count, Q, QuerySet, Sum

from playground.base import database
from playground.base.bus import SessionChanged, bus
from playground.base.endings import Ending
from playground.connections.prices import find_price, model_key
from playground.costs.cost import Total
from playground.costs.pricing import cost_of, is_billed
from playground.runs.models import Exchange, State
from playground.sessions.models import Session
from translators.target import Target

COST_FIELDS = ("cost", "cost_source", "cost_usd")


def freeze_cost(exchange: Exchange, owner_id: int | None) -> None:
    """Call it in a thread. It saves nothing."""
    # A pasted reply often comes without its status.
    status = exchange.status or (200 if exchange.ending == Ending.FINISHED and not exchange.reply.error else None)
    if not exchange.lane.simulated and is_billed(usage := exchange.reply.usage, status):
        # Some streams open with counts, which say nothing of the output that came before they broke off.
        is_cut = exchange.state != State.DONE and usage.cost_usd is None
        price = find_price(owner_id, exchange.target)
        exchange.set_cost(cost_of(None if is_cut else usage, exchange.target, price, at=exchange.started_at))


def total_cost(exchanges: QuerySet[Exchange]) -> Total | None:
    """None if none of them was billed."""
    sums = exchanges.exclude(cost_source="").aggregate(
        dollars=Sum("cost_usd"),
        count=Count("id"),
        estimated=Count("id", filter=Q(cost_source="estimate")),
        unknown=Count("id", filter=Q(cost_source="unknown")),
    )
    return Total(**sums) if sums["count"] else None


def unpriced_in(session: Session, target: Target) -> list[int]:
    """The ids of the session's exchanges with this model that lack only a price."""
    rows = Exchange.objects.filter(run__session=session, cost_source="unknown").values_list("id", "target", "cost")
    key = model_key(target)
    return [each for each, its_target, cost in rows.iterator() if cost.lacks_price and model_key(its_target) == key]


def price_unpriced(session: Session, target: Target) -> None:
    """The one change to an ended exchange: a cost that was unknown becomes known. A known one is never touched."""
    unknown = Exchange.objects.filter(cost_source="unknown")
    for exchange_id in unpriced_in(session, target):
        for exchange in unknown.filter(id=exchange_id):
            freeze_cost(exchange, session.owner_id)
            costs = {name: getattr(exchange, name) for name in COST_FIELDS}
            database.in_turn(unknown.filter(id=exchange_id).update, **costs)
    bus.publish(SessionChanged(session.id))
