"""Outlines the conversation: which messages go together, and the fillers that keep the roles in their order."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from typing import Any

from translators.parts import Native, Part, Reasoning, ToolCall, ToolResult
from translators.pointers import split_pointer
from translators.request_codec.reader import RequestReader
from translators.request_codec.wire import objects_in
from translators.requests.pairing import Place, pair_results
from translators.requests.signatures import is_signed
from translators.shrinking.outline import Kept, Member, Node, Outline, Unit
from translators.shrinking.outlining.messages import MessageOutliner
from translators.shrinking.outlining.tools import ToolOutliner
from translators.untyped import as_object, as_string

_UNREAD_ROLES = {"user": "user", "assistant": "assistant", "model": "assistant"}
_ID_FIELDS = ("id", "call_id", "tool_use_id", "toolUseId", "approval_request_id", "tool_id")


@dataclass
class _Item:
    unit: Unit
    role: str
    parts: list[tuple[Part, Unit]]


@dataclass(slots=True, eq=False, repr=False)
class _History(Node):
    items: list[_Item] = field(default_factory=list)
    # A short message for each of the roles `user` and `assistant`.
    fillers: dict[str, Any] = field(default_factory=dict)

    def shown_members(self, kept: Kept) -> list[Member]:
        filled = dict(self._fill_gaps(kept))
        return [
            ("", Node(self.fillers[filled[at]])) if at in filled else member
            for at, member in enumerate(self.members or ())
            if at in filled or member[1].is_shown(kept)
        ]

    def _fill_gaps(self, kept: Kept) -> Iterator[tuple[int, str]]:
        """Yield the messages left out that a filler must stand for, so that no role follows one that it did not."""
        roles = [*(item.role for item in self.items), ""]
        stops = [at for at, item in enumerate(self.items) if item.unit in kept and item.role != "system"]
        for before, after in pairwise([-1, *stops, len(self.items)]):
            start, gap = before + 1, roles[before + 1 : after]
            lacks_user = "user" in gap and "user" not in (roles[before], roles[after])
            if "assistant" in gap and roles[before] in ("user", "tool"):
                answer = roles.index("assistant", start)
                if roles[after] == "user" or (lacks_user and "user" in roles[answer:after]):
                    start = answer
                    yield answer, "assistant"
            if lacks_user:
                yield roles.index("user", start), "user"


class HistoryOutliner:
    def __init__(self, outline: Outline, messages: MessageOutliner, tools: ToolOutliner, reader: RequestReader) -> None:
        self._outline = outline
        self._messages = messages
        self._tools = tools
        self._reader = reader
        # The results that answer no call in the request.
        self.orphans: list[Unit] = []

    def history(self, messages: list[Any], pointer: str, fillers: dict[str, Any]) -> Node:
        read: defaultdict[str, list[tuple[str, Part, str]]] = defaultdict(list)
        for turn in self._reader.turns:
            for part, place in zip(turn.parts, turn.pointers, strict=True):
                read["".join(split_pointer(place)[1:2])].append((turn.role, part, place))
        items, members = [], list[Member]()
        for at, message in enumerate(messages):
            unit = self._outline.add("message", f"{pointer}/{at}", None)
            members.append((at, self._messages.message(message, unit)))
            parts = [(part, self._outline.unit_around(place) or unit) for _, part, place in read[str(at)]]
            items.append(_Item(unit, _role_of(message, [role for role, _, _ in read[str(at)]]), parts))
            said = as_string(as_object(message).get("role") or as_object(message).get("type"))
            self._outline.labels[unit.pointer] = f"message {at + 1} ({said[:40]})" if said else f"message {at + 1}"
        self._link_results()
        self._link_names(items)
        current = max((item.unit.number for item in items if item.role == "user"), default=-1)
        for role, run in groupby(items, lambda item: item.role):
            if role == "assistant":
                _link_turn(list(run), current)
        if all(item.role != "user" for item in items):
            self._outline.guards += [item.unit for item in items[-1:]]
        return _History(messages, members=members, items=items, fillers=fillers)

    def _link_results(self) -> None:
        pairing = pair_results(self._reader.messages(), joins_messages=self._reader.profile.joins_messages)
        for one, other in (*pairing.answers.items(), *pairing.updates.items(), *pairing.native_answers.items()):
            _tie(self._unit_at(one), self._unit_at(other))
        self.orphans = [unit for place in pairing.orphans if (unit := self._unit_at(place))]

    def _unit_at(self, place: Place) -> Unit | None:
        return self._outline.unit_around(self._reader.turns[place[0]].pointers[place[1]])

    def _link_names(self, items: list[_Item]) -> None:
        """A part needs the tools that it names, and a provider's own blocks go with those that share an id."""
        tools, by_id, loaders = self._tools, dict[str, Unit](), dict[str, Unit]()
        for item in items:
            for part, unit in item.parts:
                if isinstance(part, ToolCall) and part.name in loaders:
                    unit.need(loaders[part.name])
                elif isinstance(part, ToolCall):
                    unit.need_one_of(tools.by_name.get(part.name) or tools.functions or tools.others)
                elif isinstance(part, Native) and item.role == "assistant":
                    unit.need(*(each for each in tools.others if not each.needs))
                for fields in objects_in(part.opaque) if isinstance(part, Native | ToolResult) else ():
                    unit.need_one_of(tools.by_name.get(as_string(fields.get("tool_name")), ()))
                    if isinstance(part, Native):
                        for name in filter(None, (as_string(fields.get(name)) for name in _ID_FIELDS)):
                            _tie(unit, by_id.setdefault(name, unit))
                        if fields is not part.opaque and (name := as_string(fields.get("name"))):
                            loaders[name] = unit


def _role_of(message: Any, read_roles: list[str]) -> str:
    if read_roles:
        return "tool" if "tool" in read_roles else read_roles[0]
    return _UNREAD_ROLES.get(as_string(as_object(message).get("role")), "system")


def _tie(one: Unit | None, other: Unit | None) -> None:
    if one and other:
        one.need(other)
        other.need(one)


def _link_turn(items: list[_Item], current: int) -> None:
    """Link what the model wrote in one go. `current` is the number of the user's last message."""
    parts = [each for item in items for each in item.parts]
    calls = [unit for part, unit in parts if isinstance(part, ToolCall)]
    first = next((part for part, _ in parts if isinstance(part, ToolCall)), None)
    # Providers check the reasoning of the turn that is under way, and the signature of its first call.
    proofs = [
        unit
        for part, unit in parts
        if (part is first and is_signed(part)) or (isinstance(part, Reasoning) and unit.number > current)
    ]
    for call in calls:
        call.need(*proofs)
    thought = None
    for item, following in zip(items, [*items[1:], None], strict=True):
        if item.unit not in calls:
            item.unit.need_one_of(calls)
        if thought:
            item.unit.need(thought)
        if following and [type(part) for part, unit in item.parts if unit is item.unit] == [Reasoning]:
            thought = item.unit
            thought.need(following.unit)
