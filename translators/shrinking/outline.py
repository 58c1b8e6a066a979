"""A request as units that can be left out, what each one needs, and the body that any choice of them gives.

With every unit kept, the body is the one that was sent.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import KW_ONLY, dataclass, field
from heapq import heappop, heappush
from typing import Any, Literal

from translators.pointers import enclosing_pointers, join_pointer, split_pointer

Kind = Literal["tool", "property", "schema", "keyword", "value", "message", "part", "field", "setting", "text"]

ABSENT: Any = object()
# What stands where a text is needed and none of the original is kept.
STAND_IN_TEXT = "Hi"


@dataclass(slots=True, eq=False, repr=False)
class Unit:
    number: int
    kind: Kind
    pointer: str
    parent: "Unit | None"
    # The keyword, the field's name or the part's type.
    name: str = ""
    # For a stretch of text.
    text: str = ""
    # One of each of these must be kept with it. The first is taken if none is there anyway.
    needs: list[Sequence["Unit"]] = field(default_factory=list)

    @property
    def root(self) -> "Unit":
        return self.parent.root if self.parent else self

    def is_like(self, other: "Unit") -> bool:
        return (self.kind, self.name) == (other.kind, other.name)

    def need(self, *units: "Unit") -> None:
        self.needs += [(unit,) for unit in units if unit is not self]

    def need_one_of(self, units: Sequence["Unit"]) -> None:
        if units:
            self.needs.append(units)


Kept = Set[Unit]
Member = tuple[str | int, "Node"]


@dataclass(slots=True, eq=False, repr=False)
class Node:
    """A value of the body. Without `members` it is written whole."""

    value: Any
    unit: Unit | None = None
    _: KW_ONLY
    members: list[Member] | None = None
    # What is written in its place when its unit is left out.
    stand_in: Any = ABSENT
    # It is there only while one of these is kept.
    with_any: Sequence[Unit] = ()
    # It is our own filler, there only while none of these is kept.
    unless: Sequence[Unit] = ()

    def is_shown(self, kept: Kept) -> bool:
        if (self.with_any and kept.isdisjoint(self.with_any)) or (self.unless and not kept.isdisjoint(self.unless)):
            return False
        return self.unit is None or self.unit in kept or self.stand_in is not ABSENT

    def shown_members(self, kept: Kept) -> list[Member]:
        return [member for member in self.members or () if member[1].is_shown(kept)]

    def write(self, kept: Kept) -> Any:
        if self.unit is not None and self.unit not in kept:
            return self.stand_in
        if self.members is None:
            return self.value
        if isinstance(self.value, dict):
            return {key: node.write(kept) for key, node in self.shown_members(kept)}
        written = [node.write(kept) for _, node in self.shown_members(kept)]
        if isinstance(self.value, str):
            return "".join(written) if written else STAND_IN_TEXT
        return written


class Outline:
    def __init__(self) -> None:
        self.units: list[Unit] = []
        self.body = Node({})
        # What people call a tool or a message, by its pointer. Places inside it are given from there.
        self.labels: dict[str, str] = {}
        # Settings that stay in every probe, since they bound its cost or say where its data may go.
        self.guards: list[Unit] = []
        # The guards that a small request can do without. A low token limit stands in for the real one.
        self.light_guards: list[Unit] = []
        # The guards that cut an accepted request short: streaming, and the token limit.
        self.brakes: list[Unit] = []
        self._by_pointer: dict[str, Unit] = {}

    def add(self, kind: Kind, pointer: str, parent: Unit | None, name: str = "", text: str = "") -> Unit:
        unit = Unit(len(self.units), kind, pointer, parent, name, text)
        self.units.append(unit)
        self._by_pointer.setdefault(pointer, unit)
        return unit

    def unit_around(self, pointer: str) -> Unit | None:
        return next(filter(None, map(self._by_pointer.get, enclosing_pointers(pointer))), None)

    def lacking(self, wanted: Iterable[Unit], kept: Kept = frozenset()) -> set[Unit]:
        """What must be added to `kept` for a well-formed request that has the wanted units."""
        added: set[Unit] = set()
        pending = list(wanted)
        choices: list[tuple[int, int]] = []
        while pending or choices:
            if not pending:
                number, position = heappop(choices)
                options = self.units[number].needs[position]
                pending += options[:1] if added.isdisjoint(options) and kept.isdisjoint(options) else ()
            elif (unit := pending.pop()) not in added and unit not in kept:
                added.add(unit)
                pending += [unit.parent] if unit.parent else ()
                for position, options in enumerate(unit.needs):
                    if len(options) == 1:
                        pending += options
                    else:
                        heappush(choices, (unit.number, position))
        return added

    def without(self, kept: Kept, unwanted: Iterable[Unit]) -> set[Unit]:
        """Leave units out, and with them all that cannot stay."""
        dependants: defaultdict[Unit | None, list[Unit]] = defaultdict(list)
        for unit in kept:
            for needed in (unit.parent, *(option for options in unit.needs for option in options)):
                dependants[needed].append(unit)
        left = set(kept)
        pending = list(unwanted)
        while pending:
            if (gone := pending.pop()) in left:
                left.remove(gone)
                pending += (
                    unit for unit in dependants[gone] if unit.parent is gone or any(map(left.isdisjoint, unit.needs))
                )
        return left

    def steps(self, wanted: Iterable[Unit], kept: Kept) -> Iterator[list[Unit]]:
        """Add units to `kept` in the smallest steps that keep it well formed, so what a unit needs comes before it."""
        kept = set(kept)
        for unit in wanted:
            lacking = in_order(self.lacking([unit], kept))
            if len(lacking) > 1:
                lacking.sort(key=lambda each: len(self.lacking([each], kept)))
            for each in lacking:
                if step := self.lacking([each], kept):
                    kept |= step
                    yield in_order(step)

    def place_in(self, kept: Kept, pointer: str) -> str:
        """Where a value of the original stands in the body that `kept` gives, or else what is left around it."""
        node, place, steps = self.body, "", split_pointer(pointer)
        for depth, step in enumerate(steps):
            if node.members is None:
                return join_pointer(place, *steps[depth:])
            shown = enumerate(node.shown_members(kept))
            found = next(((at, member) for at, (key, member) in shown if str(key) == step), None)
            if found is None:
                break
            place, node = join_pointer(place, found[0] if isinstance(node.value, list) else step), found[1]
        return place


def in_order(units: Iterable[Unit]) -> list[Unit]:
    return sorted(units, key=lambda unit: unit.number)
