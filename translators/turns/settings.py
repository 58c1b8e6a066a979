"""What changed around the messages: the model, its settings, the tools and the system prompt."""

from collections.abc import Iterator
from dataclasses import dataclass

from translators.conversation import Conversation
from translators.json_text import dump_json
from translators.providers import provider_of
from translators.registry import dialect_named
from translators.requests.provider_tools import IN_HISTORY
from translators.turns.digests import canonical_json, without_cache_marks
from translators.turns.turn import Pair, Turn
from translators.turns.wording import first_difference, quoted, were
from translators.untyped import fields_beside
from translators.values import JsonObject

_SETTINGS = ("stream", "strict", "max_tokens", "temperature", "reasoning_effort", "betas")


@dataclass(frozen=True)
class ToolChange:
    sentence: str
    # The first tool that it is about.
    name: str


def compare_setup(pair: Pair) -> Iterator[str]:
    old, new = pair.earlier.target, pair.later.target
    for what, before, after in (
        ("provider", provider_of(old).label, provider_of(new).label),
        ("dialect", dialect_named(old.dialect).label, dialect_named(new.dialect).label),
        ("model", quoted(old.model), quoted(new.model)),
    ):
        if before != after:
            yield f"The {what} changed from {before} to {after}."
    yield from _compare_settings(pair)
    yield from (change.sentence for change in compare_tools(pair))
    if (offset := system_difference(pair)) is not None:
        yield describe_system_change(pair, offset)


def _compare_settings(pair: Pair) -> Iterator[str]:
    old, new = _settings(pair.earlier), _settings(pair.later)
    for name in old:
        if old[name] != new[name]:
            before, after = ("unset" if each in (None, "") else quoted(str(each)) for each in (old[name], new[name]))
            yield f"The setting `{name}` changed from {before} to {after}."
    if pair.earlier.target.dialect == pair.later.target.dialect:
        stored = pair.dialect.stored_history_fields
        old, new = (fields_beside(turn.target.extra_body, *stored) for turn in (pair.earlier, pair.later))
        if names := [quoted(name) for name in old | new if old.get(name) != new.get(name)]:
            yield were("The field", names, "changed")


def _settings(turn: Turn) -> JsonObject:
    choice = turn.conversation.tool_choice
    settings = {name: getattr(turn.target, name) for name in _SETTINGS}
    return settings | {"tool_choice": choice.name or choice.mode, "parallel_calls": turn.conversation.parallel_calls}


def compare_tools(pair: Pair, *, only_in_prompt: bool = False) -> list[ToolChange]:
    """A tool that is deferred, or that the history loads, is not in the opening of the prompt."""
    old, new = (_definitions(turn.conversation, only_in_prompt) for turn in (pair.earlier, pair.later))
    kept = [name for name in new if name in old]
    # Each dialect has its own spelling of a schema.
    comparable = kept if pair.earlier.target.dialect == pair.later.target.dialect else []
    differing = [name for name in comparable if dump_json(old[name]) != dump_json(new[name])]
    is_equal = {name: canonical_json(old[name]) == canonical_json(new[name]) for name in differing}
    groups = {
        "added": [name for name in new if name not in old],
        "removed": [name for name in old if name not in new],
        "changed": [name for name in differing if not is_equal[name]],
        "written with keys in another order": [name for name in differing if is_equal[name]],
    }
    changes = [
        ToolChange(were("The tool", [quoted(name) for _, name in names], verb), names[0][1])
        for verb, names in groups.items()
        if names
    ]
    for was, now in zip((name for name in old if name in new), kept, strict=True):
        if was != now:
            sentence = f"The tools were reordered: {quoted(now[1])} now comes before {quoted(was[1])}."
            return [*changes, ToolChange(sentence, now[1])]
    return changes


def _definitions(conversation: Conversation, only_in_prompt: bool) -> dict[tuple[str, str], JsonObject]:
    """By namespace and name."""
    definitions = {
        (tool.namespace, tool.name): {"about": tool.description, "schema": tool.parameters, **tool.hints}
        for tool in conversation.tools
    }
    for tool in conversation.server_tools:
        definitions["", tool.name] = tool.definition
    return {
        name: kept
        for name, fields in definitions.items()
        if (kept := without_cache_marks(fields))
        and not (only_in_prompt and (fields.get("defer_loading") or fields.get(IN_HISTORY)))
    }


def system_difference(pair: Pair) -> int | None:
    """Where the system prompts first differ."""
    old, new = pair.earlier.conversation.system, pair.later.conversation.system
    # A stored history may hold the system prompt too.
    return None if old == new or (pair.is_stored and not new) else first_difference(old, new)


def describe_system_change(pair: Pair, offset: int) -> str:
    old, new = pair.earlier.conversation.system, pair.later.conversation.system
    if not (old and new):
        return f"The system prompt was {'added' if new else 'removed'}."
    start = max(0, offset - 20)
    before, after = (quoted("…" * bool(start) + " ".join(text[start : offset + 200].split())) for text in (old, new))
    return f"The system prompt changed at character {offset + 1:,}, from {before} to {after}."
