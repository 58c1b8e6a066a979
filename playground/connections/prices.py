"""The prices that users have set. They stay on this server: a copy of a session holds only the costs."""

from hashlib import blake2b

from django.db.models import QuerySet

from playground.base import database
from playground.connections.models import Price
from playground.costs.cost import UserPrice
from translators.providers import provider_of
from translators.target import Target


def model_key(target: Target) -> str:
    names = (provider_of(target).id, target.host, target.model.strip())
    return blake2b(ascii(names).encode(), digest_size=16).hexdigest()


def find_price(owner_id: int | None, target: Target) -> UserPrice | None:
    return _rows(owner_id, target).values_list("rates", flat=True).last()


def set_price(owner_id: int | None, target: Target, rates: UserPrice | None) -> None:
    """None removes it."""

    def replace() -> None:
        _rows(owner_id, target).delete()
        if rates:
            Price.objects.create(owner_id=owner_id, model_key=model_key(target), rates=rates)

    database.transact(replace)


def _rows(owner_id: int | None, target: Target) -> QuerySet[Price]:
    return Price.objects.filter(owner=owner_id, model_key=model_key(target))
