"""How a call's arguments in the next request differ from those that the model wrote."""

from collections.abc import Container, Iterator, Sequence
from typing import Any

from translators.findings import Finding
from translators.findings import app_codes as codes
from translators.parts import ToolCall
from translators.pointers import join_pointer
from translators.request_codec.wire import objects_in
from translators.tool import Tool
from translators.turns.digests import canonical_json, without_space
from translators.turns.wording import first_difference, quoted

_ABSENT = object()


def absorbed_calls(made: ToolCall, sent: ToolCall, calls: Sequence[ToolCall], kept: Container[str]) -> list[ToolCall]:
    """The reply's other calls of which something ended up in `sent`. `kept` has the ids of those that came back."""
    others = [call for call in calls if call is not made and call.arguments is not None]
    lost = [call for call in others if call.id not in kept]
    if sent.arguments is None:
        text, own = without_space(sent.arguments_text), without_space(made.arguments_text)
        # Fragments of calls that streamed side by side are shuffled together, so only the length shows it.
        if lost and len(text) == len(own) + sum(len(without_space(call.arguments_text)) for call in lost):
            return lost
        rest = text.replace(own, "", 1)
        joined = [call for call in others if call.arguments and without_space(call.arguments_text) in rest]
        return [call for call in joined if call.id not in kept] or joined
    held, own_members = _members(sent), _members(made)
    # Where arguments must be an object, an app may wrap the joined text in one.
    texts = [without_space(value) for value in sent.arguments.values() if isinstance(value, str)]
    return [
        call
        for call in lost
        if ((members := _members(call)) <= held and not members <= own_members)
        or (call.arguments and any(without_space(call.arguments_text) in text for text in texts))
        or (call.name and sent.name.startswith(made.name + call.name))
    ]


def _members(call: ToolCall) -> set[tuple[str, str]]:
    return {(name, canonical_json(value)) for name, value in (call.arguments or {}).items()}


def check_arguments(made: ToolCall, sent: ToolCall, tool: Tool | None, pointer: str) -> Finding:
    subject = f"The arguments of {quoted(made.name)}"
    if sent.arguments is None:
        offset = first_difference(made.arguments_text, sent.arguments_text)
        message = (
            f"{subject} were a JSON object in the last reply. In this request they are not: "
            f"{quoted(sent.arguments_text)} differs from character {offset + 1:,} on."
        )
        return codes.ARGUMENTS_ALTERED.found(message, pointer=pointer)
    # A validator fills in the schema's defaults and drops nulls, and the call still means the same.
    defaults = {
        canonical_json(node["default"]) for node in objects_in(tool.parameters if tool else {}) if "default" in node
    }
    defaults.add("null")
    differences = list(_differences(made.arguments, sent.arguments, ""))
    serious = [
        (place, old, new)
        for place, old, new in differences
        if not ((old is None or old is _ABSENT) and (new is _ABSENT or canonical_json(new) in defaults))
    ]
    place, old, new = (serious or differences)[0]
    before, after = ("nothing" if value is _ABSENT else quoted(canonical_json(value)) for value in (old, new))
    message = f"{subject} differ at {quoted(place)}: the last reply had {before}, and this request has {after}."
    return codes.ARGUMENTS_ALTERED.found(message, pointer=pointer, severity="warning" if serious else "info")


def _differences(old: Any, new: Any, pointer: str) -> Iterator[tuple[str, Any, Any]]:
    if isinstance(old, dict) and isinstance(new, dict):
        for name in old | new:
            yield from _differences(old.get(name, _ABSENT), new.get(name, _ABSENT), join_pointer(pointer, name))
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for position, items in enumerate(zip(old, new, strict=True)):
            yield from _differences(*items, join_pointer(pointer, position))
    elif old is _ABSENT or new is _ABSENT or canonical_json(old) != canonical_json(new):
        yield pointer, old, new
