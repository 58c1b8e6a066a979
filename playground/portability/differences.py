"""What differs between two versions of a tool."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from translators.json_schema.keywords import compact
from translators.pointers import join_pointer
from translators.tool import Tool

MAX_LISTED = 100


@dataclass(frozen=True)
class Difference:
    # A JSON pointer into the schema, or the name of another field of the tool.
    place: str
    # Each holds one value, or none if that version has nothing there.
    before: tuple[Any, ...]
    after: tuple[Any, ...]


@dataclass(frozen=True)
class Differences:
    listed: list[Difference]
    unlisted_count: int


def differences(before: Tool, after: Tool) -> Differences:
    found = list(_between(before, after))
    return Differences(found[:MAX_LISTED], len(found[MAX_LISTED:]))


def _between(before: Tool, after: Tool) -> Iterator[Difference]:
    old, new = ({"name": tool.name, "description": tool.description} | tool.hints for tool in (before, after))
    for name in old | new:
        yield from _compare(_member(old, name), _member(new, name), name)
    yield from _compare((before.parameters,), (after.parameters,), "")


def _member(holder: dict[str, Any], name: str) -> tuple[Any, ...]:
    return (holder[name],) if name in holder else ()


def _compare(before: tuple[Any, ...], after: tuple[Any, ...], place: str) -> Iterator[Difference]:
    match before, after:
        case [dict() as old], [dict() as new]:
            old_order, new_order = [name for name in old if name in new], [name for name in new if name in old]
            if old_order != new_order:
                yield Difference(f"the order in {place or 'the schema'}", (old_order,), (new_order,))
            for name in old | new:
                yield from _compare(_member(old, name), _member(new, name), join_pointer(place, name))
        case [list() as old], [list() as new] if len(old) == len(new):
            for index, (was, now) in enumerate(zip(old, new, strict=True)):
                yield from _compare((was,), (now,), f"{place}/{index}")
        # As text, since Python holds 1, 1.0 and true to be equal.
        case _ if compact(before) != compact(after):
            yield Difference(place, before, after)
