"""Finds a model's rates in the data that `genai-prices` bundles. Its updater is never started.

The package is slow to import, so this module is imported on first use.
"""

import re
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from functools import lru_cache

import genai_prices
from genai_prices import types
from genai_prices.data import providers

from playground.costs.cost import Item
from translators.providers import CUSTOM, provider_of
from translators.registry import dialect_named
from translators.target import Target

NAME = f"genai-prices {genai_prices.__version__}"
# The data carries no date, so this is the day of its release. A test compares it with `uv.lock`.
DATE = {"0.4.0": date(2026, 12, 16)}.get(genai_prices.__version__)

_SELLERS = {seller.id: seller for seller in providers}
# Where the list's id for a provider is not ours.
_SELLER_IDS = {"xai": "x-ai", "bedrock": "aws"}
# The list's key for each item, and what turns its price into one per million.
_PRICE_KEYS: dict[Item, tuple[str, int]] = {
    "input": ("input_mtok", 1),
    "cache_read": ("cache_read_mtok", 1),
    "cache_write": ("cache_write_mtok", 1),
    "cache_write_1h": ("cache_write_1h_mtok", 1),
    "output": ("output_mtok", 1),
    "reasoning": ("output_reasoning_mtok", 1),
    "web_search": ("web_searches_kcount", 1000),
    "request": ("requests_kcount", 1000),
}
# Each provider's prices name the class of service under one of these.
_TIER_KEYS = ("service_tier", "speed", "processing")
# An ending that names a release of a model, and not another model: a date, a revision or a channel.
_RELEASE = re.compile(r"(?:[-@](?:latest|preview|exp|\d{3,8}|\d\d-\d\d|\d\d-20\d\d|v1|v\d+(?=:))|:\d+)*$")
_LONGEST_NAME = 300


@dataclass(frozen=True)
class Listing:
    model_id: str
    per_million: dict[Item, Decimal]


def find_listing(target: Target, at: datetime, input_tokens: int, service_tier: str | None) -> Listing | None:
    """The rates that held at that time, for a prompt of that size."""
    name = target.model.strip().removeprefix(dialect_named(target.dialect).model_prefix).lower()
    found = _find_model(provider_of(target).id, target.host, name) if len(name) <= _LONGEST_NAME else None
    if found is None:
        return None
    model, is_own = found
    # A reseller's tiers are not those of the model's maker.
    prices = model.get_prices(at, dict.fromkeys(_TIER_KEYS, service_tier) if service_tier and is_own else None)
    rates = {
        item: _rate_at(price, input_tokens) * factor
        for item, (key, factor) in _PRICE_KEYS.items()
        if (price := vars(prices).get(key)) is not None
    }
    # An entry with no token prices may be free, or billed by the hour or the page.
    return Listing(model.id, rates) if rates.get("input") and rates.get("output") else None


def _rate_at(price: Decimal | types.TieredPrices, input_tokens: int) -> Decimal:
    if isinstance(price, Decimal):
        return price
    return next((tier.price for tier in reversed(price.tiers) if input_tokens > tier.start), price.base)


@lru_cache(maxsize=1024)
def _find_model(provider_id: str, host: str, name: str) -> tuple[types.ModelInfo, bool] | None:
    """The entry, and whether it is the seller's own."""
    if provider_id == CUSTOM:
        seller = next((each for each in providers if re.match(each.api_pattern, f"https://{host}/")), None)
    else:
        seller = _SELLERS.get(_SELLER_IDS.get(provider_id, provider_id))
    if seller is None:
        return None
    stem_length = len(_RELEASE.sub("", name, count=1))
    for source in (seller, *(_SELLERS[each] for each in seller.fallback_model_providers or ())):
        for model in source.models:
            if _names_whole_model(model.match, name, stem_length):
                return model, source is seller
    return None


def _names_whole_model(clause: types.MatchLogic, name: str, stem_length: int) -> bool:
    """The list's rules match parts of names, and would price `gemini-3.8-flash-lite` as `gemini-3.8-flash`.

    So a rule counts only if all that it leaves over is a release at the end, and a region, maker or path in front.
    """
    if not clause.is_match(name):
        return False
    match clause:
        case types.ClauseOr(or_=members) | types.ClauseAnd(and_=members):
            return any(_names_whole_model(member, name, stem_length) for member in members)
        case types.ClauseRegex(regex=pattern):
            found = re.search(pattern, name)
        case types.ClauseStartsWith(text) | types.ClauseEndsWith(text) | types.ClauseContains(text):
            found = re.search(re.escape(text.lower()), name)
        case _:
            return True
    if found is None or found.end() < stem_length:
        return False
    return found.start() == 0 or name[found.start() - 1] in "./" or found[0].startswith("/")
