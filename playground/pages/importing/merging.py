"""Adds imported tools to a draft. No two that come in end up with the same name."""

from collections import Counter
from collections.abc import Iterable

from playground.base.refusal import Refusal
from playground.sessions.draft import Draft, ToolEntry
from translators.conversation import unused_id
from translators.limits import MAX_TOOLS
from translators.tool import Tool

CLASH_CHOICES = {"replace": "Replace", "both": "Keep both", "skip": "Skip"}


def merge_tools(draft: Draft, tools: list[Tool], on_clash: str) -> tuple[Counter[str], dict[str, str]]:
    """Return how many were added, replaced, renamed and skipped, and by entry id the name that each came with.

    A replaced tool keeps its place, switch and mock.
    """
    outcomes = Counter[str]()
    names: dict[str, str] = {}
    existing = {entry.tool.name: entry for entry in reversed(draft.tools)}
    taken = {*existing, *(tool.name for tool in tools)}
    seen: set[str] = set()
    for tool in tools:
        clashes = tool.name in existing
        if clashes and on_clash == "skip":
            outcomes["skipped"] += 1
            continue
        if tool.name in seen or (clashes and on_clash == "both"):
            name = unused_id(tool.name, taken)
            taken.add(name)
            draft.tools.append(entry := ToolEntry(tool=tool.model_copy(update={"name": name})))
            outcomes["added under a new name"] += 1
        elif clashes:
            entry = existing[tool.name]
            entry.tool, entry.imported, entry.written_here = tool, None, False
            outcomes["replaced"] += 1
        else:
            draft.tools.append(entry := ToolEntry(tool=tool))
            outcomes["added"] += 1
        seen.add(tool.name)
        names[entry.id] = tool.name
    if len(draft.tools) > MAX_TOOLS:
        raise Refusal(
            f"That would make {len(draft.tools):,} tools, and the limit is {MAX_TOOLS:,}. "
            f"Untick {len(draft.tools) - MAX_TOOLS:,}, or remove the session’s current tools."
        )
    return outcomes, names


def describe_outcomes(outcomes: Iterable[tuple[str, int]]) -> str:
    counts = [f"{count:,} {'tool' if count == 1 else 'tools'} {outcome}" for outcome, count in outcomes if count]
    return f"{', '.join(counts)}."
