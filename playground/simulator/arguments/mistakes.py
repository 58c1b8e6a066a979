"""Arguments that break one rule of their schema, in the way that a model might."""

from collections.abc import Iterator
from typing import Any

from playground.simulator.arguments.builder import Slot, make_arguments
from playground.simulator.arguments.mentions import Mentions
from playground.simulator.arguments.validity import checker
from translators.values import JsonObject

_SLOTS_TRIED = 50


def make_wrong_arguments(schema: JsonObject, mentions: Mentions) -> JsonObject | None:
    """Prefer a value outside an enum, then a wrong type, then a wrong set of keys. None if nothing is wrong."""
    arguments, slots = make_arguments(schema, mentions)
    fits = checker(schema)
    for slot, wrong in _wrong_values(slots):
        right, slot.owner[slot.name] = slot.owner[slot.name], wrong
        if not fits(arguments):
            return arguments
        slot.owner[slot.name] = right
    return next((wrong for wrong in ({}, arguments | {"unexpected": True}) if not fits(wrong)), None)


def _wrong_values(slots: list[Slot]) -> Iterator[tuple[Slot, Any]]:
    for slot in [slot for slot in slots if isinstance(slot.schema.get("enum"), list)][:_SLOTS_TRIED]:
        yield slot, "kelvin" if "celsius" in slot.schema["enum"] else "unlisted"
    for slot in slots[:_SLOTS_TRIED]:
        yield slot, 42 if isinstance(slot.owner[slot.name], str) else "several"
