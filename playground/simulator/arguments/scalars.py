"""Strings, numbers and enum values that suit a property's name and the user's message.

A choice depends on the name and the rules, never on `default` or `examples`: some dialects drop those,
and lanes should agree.
"""

import math
import sys
from collections import Counter
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

from playground.simulator.arguments.mentions import Mentions, words
from playground.simulator.arguments.patterns import MAX_LENGTH, example_of
from playground.simulator.arguments.validity import checker
from translators.values import JsonObject

_FORMATS = {
    "date-time": "2026-03-14T09:30:00Z",
    "date": "2026-03-14",
    "time": "09:30:00Z",
    "duration": "PT30M",
    "email": "ada@example.com",
    "hostname": "example.com",
    "ipv4": "192.0.2.1",
    "ipv6": "2001:db8::1",
    "uuid": "3f2b8c1e-5d4a-4b7e-9c6f-1a2b3c4d5e6f",
    "uri": "https://example.com/docs",
    "json-pointer": "/example",
}
# The words of a property's name, the kind of mention that fills it, and what to say when there is none.
_TOPICS = (
    ("email recipient", "email", ("ada@example.com", "grace@example.com")),
    ("url uri link website", "uri", ("https://example.com/docs", "https://example.com/blog")),
    ("date day since until checkin checkout", "date", ("2026-03-14", "2026-03-15")),
    ("timezone tz", "", ("Europe/Paris", "Europe/Oslo")),
    ("time", "time", ("09:30", "14:00")),
    ("path file filename directory folder", "path", ("docs/notes.txt", "docs/plan.txt")),
    ("city location place destination origin town address airport region", "name", ("Lisbon", "Kyoto", "Nairobi")),
    ("country", "", ("France", "Norway")),
    ("currency", "", ("EUR", "USD")),
    ("language lang locale", "", ("en", "fr")),
    ("name user username author owner person customer assignee", "name", ("Ada", "Grace", "Alan")),
    ("query q question search text message prompt topic content body title subject keyword", "quote", ()),
)
_TOPIC_BY_WORD = {word: (kind, fallbacks) for names, kind, fallbacks in _TOPICS for word in names.split()}
_NUMBERS = {"latitude": 48.86, "lat": 48.86, "longitude": 2.35, "lon": 2.35, "lng": 2.35, "year": 2026, "page": 1}
_STRING_RULES = ("pattern", "format", "minLength", "maxLength")
_QUOTED_CHARACTERS = 80


def number_rule(schema: JsonObject, keyword: str) -> Fraction | None:
    value = schema.get(keyword)
    is_number = type(value) is int or (type(value) is float and math.isfinite(value))
    return Fraction(str(value)) if is_number else None


def size_rule(schema: JsonObject, keyword: str, default: int) -> int:
    value = number_rule(schema, keyword)
    return default if value is None else max(0, min(int(value), MAX_LENGTH))


class Scalars:
    """Hands out each mention once, so that `origin` and `destination` differ. `turn` says where to start."""

    def __init__(self, mentions: Mentions, turn: int) -> None:
        self._mentions = mentions
        self._turn = turn
        self._taken: Counter[str] = Counter()

    def option(self, options: list[Any], position: int) -> Any:
        options = [option for option in options if option is not None] or [None]
        by_text = {str(option): option for option in options}
        named = [by_text[text] for text in self._mentions.among(list(by_text))]
        if named and not position:
            return named[self._turn % len(named)]
        ordered = named + [option for option in options if option not in named]
        return ordered[position % len(ordered)]

    def string(self, schema: JsonObject, name: str, position: int) -> str:
        plausible = self._plausible_string(str(schema.get("format", "")), name, position)
        rules = {keyword: schema[keyword] for keyword in _STRING_RULES if keyword in schema}
        if not rules:
            return plausible
        return next(filter(checker(rules), self._strings_for(rules, plausible, position)), plausible)

    def number(self, schema: JsonObject, name: str, position: int, *, whole: bool) -> int | float:
        known = next((_NUMBERS[word] for word in words(name) if word in _NUMBERS), None)
        mentioned = self._take("number") if known is None or whole else None
        wanted = Fraction(mentioned) if mentioned else Fraction(str(known or 3)) + self._turn + position
        value = _nearest_allowed(wanted, schema, whole)
        return int(value) if value.denominator == 1 or abs(value) > sys.float_info.max else float(value)

    def _take(self, kind: str) -> str | None:
        values = self._mentions.values.get(kind, [])
        taken = self._taken[kind]
        self._taken[kind] += 1
        return values[(taken + self._turn) % len(values)] if taken < len(values) else None

    def _plausible_string(self, form: str, name: str, position: int) -> str:
        form = form.removeprefix("idn-").removesuffix("-reference").replace("iri", "uri").replace("url", "uri")
        if form == "date-time" and (day := self._take("date")):
            return f"{day}T09:30:00Z"
        if form in _FORMATS:
            return self._take(form) or _FORMATS[form]
        named = words(name)
        topic = next((_TOPIC_BY_WORD[word] for word in reversed(named) if word in _TOPIC_BY_WORD), None)
        ordinal = self._turn + position
        if topic is None or named[-1] == "id":
            return f"{'-'.join(named) or 'value'}-{ordinal + 1}"
        kind, fallbacks = topic
        if mentioned := self._take(kind):
            return mentioned
        if fallbacks:
            return fallbacks[(ordinal + self._taken[kind] - 1 if kind else ordinal) % len(fallbacks)]
        return self._mentions.message.partition("\n")[0][:_QUOTED_CHARACTERS].strip() or "example"

    def _strings_for(self, rules: JsonObject, plausible: str, position: int) -> Iterator[str]:
        shortest, longest = size_rule(rules, "minLength", 0), size_rule(rules, "maxLength", MAX_LENGTH)
        yield plausible[:longest].ljust(shortest, "x")
        yield _FORMATS.get(str(rules.get("format")), plausible)
        if isinstance(pattern := rules.get("pattern"), str):
            yield from (word.strip(".,;:?!\"'()") for word in self._mentions.message.split() if not word.isalpha())
            for stretch in (3 + position, 1, 0, *range(max(shortest - 16, 2), shortest + 1), shortest // 2):
                yield example_of(pattern, stretch)
            # Lookaheads mostly ask for one character of each class.
            yield from (text.ljust(max(shortest, 12), "a") for text in ("Aa1!", "Aa1", example_of(pattern, 1)))


def _nearest_allowed(wanted: Fraction, schema: JsonObject, whole: bool) -> Fraction:
    low, high = number_rule(schema, "minimum"), number_rule(schema, "maximum")
    above, below = number_rule(schema, "exclusiveMinimum"), number_rule(schema, "exclusiveMaximum")
    # In draft 4 the exclusive keywords are flags on the plain bounds.
    above = low if schema.get("exclusiveMinimum") is True else above
    below = high if schema.get("exclusiveMaximum") is True else below
    step = max(number_rule(schema, "multipleOf") or Fraction(0), Fraction(0))
    if whole:
        step = Fraction(step.numerator if step else 1)
    floor = max((bound for bound in (low, above) if bound is not None), default=None)
    ceiling = min((bound for bound in (high, below) if bound is not None), default=None)
    value = wanted if floor is None else max(wanted, floor)
    value = value if ceiling is None else min(value, ceiling)
    if step:
        value = round(value / step) * step
    nudge = step or (min((ceiling - floor) / 2, Fraction(1)) if floor is not None and ceiling is not None else 1)
    if floor is not None and (value < floor or value == above):
        value += nudge
    if ceiling is not None and (value > ceiling or value == below):
        value -= nudge
    return Fraction(value)
