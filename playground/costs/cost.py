"""A cost as it is frozen with its exchange, the sum of many, and how both are written."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from math import fsum
from typing import Annotated, Literal

from pydantic import Field

from translators.values import Value

MAX_RATE = 1_000_000
# Keeps any sum of costs finite.
MAX_DOLLARS = 1e30

Dollars = Annotated[float, Field(ge=0, le=MAX_DOLLARS, allow_inf_nan=False)]
Rate = Annotated[Dollars, Field(le=MAX_RATE)]
Source = Literal["provider", "estimate", "user", "unknown"]
Item = Literal["input", "cache_read", "cache_write", "cache_write_1h", "output", "reasoning", "web_search", "request"]

_SMALLEST_SHOWN = 0.000001


class UserPrice(Value):
    """Dollars per million tokens. A cache rate that is left out is the input rate."""

    input: Rate
    output: Rate
    cache_read: Rate | None = None
    cache_write: Rate | None = None


class Charge(Value):
    """One line of a bill. No token is on two lines, so here the input excludes the cache, and the output reasoning."""

    item: Item
    count: int
    per_million: Dollars
    dollars: Dollars

    def __str__(self) -> str:
        return format_dollars(self.dollars)

    @property
    def label(self) -> str:
        return "cache write, for an hour" if self.item == "cache_write_1h" else self.item.replace("_", " ")


class Cost(Value):
    source: Source = "unknown"
    # None when the source is unknown.
    dollars: Dollars | None = None
    # Empty for a provider's own figure.
    breakdown: tuple[Charge, ...] = ()
    # What an unknown cost lacks. A user's price helps only with the second.
    missing: Literal["usage", "price"] | None = None
    # For an estimate: the entry in the price list, and the list's release and date.
    priced_as: str = ""
    price_list: str = ""
    price_date: date | None = None

    @property
    def lacks_price(self) -> bool:
        return self.missing == "price"

    def __str__(self) -> str:
        return ("~" if self.source == "estimate" else "") + format_dollars(self.dollars)

    @property
    def explanation(self) -> str:
        if self.source == "estimate":
            dated = f" of {self.price_date}" if self.price_date else ""
            return f"Estimated from the price of {self.priced_as} in {self.price_list}{dated}."
        if self.source == "unknown":
            return "No price is known for this model." if self.missing == "price" else "No final token counts came."
        return "Reported by the provider." if self.source == "provider" else "Worked out from the price that you set."


@dataclass(frozen=True)
class Total:
    # The sum of the known costs. None if all of them are unknown.
    dollars: float | None
    count: int
    estimated: int
    unknown: int

    def __str__(self) -> str:
        amount = ("~" if self.estimated else "") + format_dollars(self.dollars)
        return f"{amount} + {self.unknown:,} unknown" if 0 < self.unknown < self.count else amount

    @property
    def explanation(self) -> str:
        said = f"The sum for {self.count:,} {'reply' if self.count == 1 else 'replies'}."
        said += f" Estimated from a price list: {self.estimated:,}." if self.estimated else ""
        return said + (f" With no known price or no token counts: {self.unknown:,}." if self.unknown else "")

    def as_json(self) -> dict[str, float | None]:
        return {"dollars": self.dollars, "replies": self.count, "estimated": self.estimated, "unknown": self.unknown}


def total(costs: Iterable[Cost]) -> Total:
    every = list(costs)
    known = [cost.dollars for cost in every if cost.dollars is not None]
    estimated = sum(cost.source == "estimate" for cost in every)
    return Total(fsum(known) if known or not every else None, len(every), estimated, len(every) - len(known))


def total_of(costs: Iterable[Cost | None]) -> Total | None:
    """None if nothing was billed."""
    billed = [cost for cost in costs if cost]
    return total(billed) if billed else None


def format_dollars(dollars: float | None) -> str:
    """Two significant digits below ten cents, then cents, and whole dollars from a thousand. Only nothing is $0."""
    if dollars is None:
        return "unknown"
    if dollars == 0:
        return "$0"
    if dollars < _SMALLEST_SHOWN:
        return f"<${_SMALLEST_SHOWN:f}"
    if dollars < 0.1:
        return f"${Decimal(f'{dollars:.1e}'):f}"
    return f"${dollars:,.2f}" if round(dollars, 2) < 1000 else f"${dollars:,.0f}"
