"""What changed in the inputs between two runs."""

import json
from dataclasses import dataclass
from hashlib import sha256
from string import ascii_uppercase
from typing import Any

from playground.base.json_values import flatten
from playground.comparison.alignment import ABSENT
from playground.comparison.answers import fingerprint
from playground.sessions.draft import Draft
from translators.parts import Media, Part, ToolResult


@dataclass(frozen=True)
class Change:
    subject: str
    # Inside the subject; empty for the subject as a whole.
    pointer: str
    before: str | None
    after: str | None


def changes_between(before: Draft, after: Draft) -> list[Change]:
    old, new = _subjects(before), _subjects(after)
    changes = []
    for key in old | new:
        if key not in old or key not in new:
            name = (old | new)[key][0]
            changes.append(Change(name, "", "present" if key in old else None, "present" if key in new else None))
            continue
        was, now = dict(flatten(old[key][1])), dict(flatten(new[key][1]))
        changes += [
            Change(new[key][0], pointer, _shown(was.get(pointer, ABSENT)), _shown(now.get(pointer, ABSENT)))
            for pointer in was | now
            if fingerprint(was.get(pointer, ABSENT)) != fingerprint(now.get(pointer, ABSENT))
        ]
    return changes


def _subjects(draft: Draft) -> dict[str, tuple[str, Any]]:
    """Each thing that can change, by a key that survives renaming and reordering, with its name and value."""
    subjects: dict[str, tuple[str, Any]] = {
        "system": ("System prompt", draft.system),
        "choice": ("Tool choice", draft.tool_choice.name or draft.tool_choice.mode),
        "parallel": ("Parallel calls", draft.parallel_calls),
        "expectation": ("Expectation", draft.expectation.model_dump() if draft.expectation else "none"),
    }
    for number, message in enumerate(draft.messages, 1):
        parts = list(map(_comparable, message.parts))
        subjects[f"message {number} {message.role}"] = (f"Message {number}", parts[0] if len(parts) == 1 else parts)
    for case in draft.cases:
        messages = [list(map(_comparable, message.parts)) for message in case.messages]
        asked = {"messages": messages} if case.message is None else {"message": case.message}
        expectation = case.expectation.model_dump() if case.expectation else "none"
        subjects[f"case {case.id}"] = (f"Case “{case.title}”", asked | {"expectation": expectation})
    for entry in filter(lambda entry: entry.enabled, draft.tools):
        subjects[f"tool {entry.id}"] = (f"Tool {entry.tool.name}", entry.tool.model_dump())
    for letter, lane in zip(ascii_uppercase, draft.lanes, strict=False):
        subjects[f"lane {lane.id}"] = (f"Lane {letter}", lane.model_dump(exclude={"connection", "origin"}))
    return subjects


def _comparable(part: Part) -> Any:
    """A file is its name, its type and a digest, since nobody can read Base64."""
    if isinstance(part, Media):
        return f"{part.label}, digest {sha256(part.source.encode(errors='replace')).hexdigest()[:8]}"
    if isinstance(part, ToolResult) and part.media:
        return _comparable(part.with_media(())) | {"media": list(map(_comparable, part.media))}
    return part.text if part.type == "text" else part.model_dump(exclude_defaults=True)


def _shown(value: Any) -> str | None:
    if value is ABSENT:
        return None
    return value if isinstance(value, str) else json.dumps(value)
