"""Turns a reply's usage into its cost: the provider's own figure, else the user's price, else an estimate."""

from collections.abc import Mapping
from datetime import datetime
from decimal import Decimal

from playground.costs.cost import MAX_DOLLARS, Charge, Cost, Item, UserPrice
from translators.reply import Usage
from translators.reply_codec.wire_values import as_count
from translators.target import Target

_MILLION = 1_000_000
# What an item costs as, when it has no rate of its own. Each comes after the one that it falls back on.
_FALLBACKS: dict[Item, Item] = {
    "cache_read": "input",
    "cache_write": "input",
    "cache_write_1h": "cache_write",
    "reasoning": "output",
}


def cost_of(usage: Usage | None, target: Target, user_price: UserPrice | None = None, *, at: datetime) -> Cost:
    """`at` is when the request was sent, since prices change by date and by hour. The first estimate loads the list."""
    usage = usage or Usage()
    if usage.cost_usd is not None and usage.cost_usd <= MAX_DOLLARS:
        return Cost(source="provider", dollars=usage.cost_usd)
    prompt = as_count(usage.input_tokens if usage.billed_input_tokens is None else usage.billed_input_tokens)
    output = as_count(usage.output_tokens if usage.billed_output_tokens is None else usage.billed_output_tokens)
    # A host that does not count sends zeros.
    if prompt is None or output is None or prompt + output == 0:
        return Cost(missing="usage")
    counts = _split(usage, prompt, output)
    if user_price:
        dollars, breakdown = _bill(counts, _rates_of(user_price))
        return Cost(source="user", dollars=dollars, breakdown=breakdown)

    from playground.costs import price_list

    listing = price_list.find_listing(target, at, prompt, usage.service_tier)
    if listing is None:
        return Cost(missing="price")
    dollars, breakdown = _bill(counts, listing.per_million)
    return Cost(
        source="estimate",
        dollars=dollars,
        breakdown=breakdown,
        priced_as=listing.model_id,
        price_list=price_list.NAME,
        price_date=price_list.DATE,
    )


def is_billed(usage: Usage, status: int | None) -> bool:
    """A request that was refused, or that got no answer, is taken to cost nothing unless it reports some use."""
    return bool(usage.input_tokens or usage.output_tokens or usage.cost_usd) or 200 <= (status or 0) < 300


def _split(usage: Usage, prompt: int, output: int) -> dict[Item, int]:
    """Puts each token under one item. A part never exceeds its whole, whatever the host said."""
    # Where only some of the prompt is billed, the cached tokens are among the rest.
    cacheable = 0 if prompt < (usage.input_tokens or 0) else prompt
    read = _part(usage.cached_tokens, cacheable)
    written = _part(usage.cache_write_tokens, cacheable - read)
    for_an_hour = _part(usage.cache_write_1h_tokens, written)
    reasoning = _part(usage.reasoning_tokens, output)
    return {
        "input": prompt - read - written,
        "cache_read": read,
        "cache_write": written - for_an_hour,
        "cache_write_1h": for_an_hour,
        "output": output - reasoning,
        "reasoning": reasoning,
        "web_search": as_count(usage.web_searches) or 0,
        "request": 1,
    }


def _part(count: int | None, whole: int) -> int:
    return min(as_count(count) or 0, whole)


def _rates_of(price: UserPrice) -> dict[Item, Decimal]:
    given: dict[Item, float | None] = {
        "input": price.input,
        "output": price.output,
        "cache_read": price.cache_read,
        "cache_write": price.cache_write,
    }
    return {item: Decimal(str(rate)) for item, rate in given.items() if rate is not None}


def _bill(counts: Mapping[Item, int], per_million: Mapping[Item, Decimal]) -> tuple[float, tuple[Charge, ...]]:
    rates = dict(per_million)
    for item, other in _FALLBACKS.items():
        rates.setdefault(item, rates[other])
    amounts = {item: rates[item] * count / _MILLION for item, count in counts.items() if count and item in rates}
    return float(sum(amounts.values())), tuple(
        Charge(item=item, count=counts[item], per_million=float(rates[item]), dollars=float(amount))
        for item, amount in amounts.items()
    )
