"""What LangChain's `pretty_print()` writes: each message under a ruled title, with its calls as an outline."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from translators.reading.literals import read_literals
from translators.reading.pastes import Found, Paste
from translators.values import JsonObject

_TITLE = re.compile(r"^={5,}+ (Ai|Human|Tool|System) Message ={5,}+ *+$", re.MULTILINE)
_CALL = re.compile(r"^  (\S++) \([^()\n]*+\)\n Call ID: (\S++)\n(?:  Error: .*+\n)?  Args:$", re.MULTILINE)
_CALLS_HEADING = re.compile(r"^(?:Invalid )?Tool Calls:$", re.MULTILINE)
_ARGUMENT = re.compile(r"^    ([\w.-]++): ", re.MULTILINE)
_TOOL_NAME = re.compile(r"\A\s*+Name: .*+\n")
_NOTE = "`pretty_print()` shows no types, so an argument that looks like a number, a list or an object was read as one."


def with_pretty_messages(paste: Paste) -> Paste:
    before, *sections = _TITLE.split(paste.text)
    if not sections:
        return paste
    return replace(
        paste, found=[Found(list(_messages(sections)), len(before), end=len(paste.text))], is_code=False, notes=(_NOTE,)
    )


def _messages(sections: list[str]) -> Iterator[JsonObject]:
    # A result does not show its call's id, but results come in the order of their calls.
    unanswered: Iterator[str] = iter(())
    for role, section in zip(sections[::2], sections[1::2], strict=True):
        words, *outlines = _CALLS_HEADING.split(section) if role == "Ai" else [section]
        _, *fields = _CALL.split("".join(outlines))
        calls = [
            {"name": name, "id": call_id, "args": _arguments(outline)}
            for name, call_id, outline in zip(fields[::3], fields[1::3], fields[2::3], strict=True)
        ]
        content = _TOOL_NAME.sub("", words).strip()
        blocks = _literal(content) if content.startswith("[{'") and role == "Ai" else content
        message: JsonObject = {"type": role, "content": blocks, "tool_calls": calls, "additional_kwargs": {}}
        if role == "Tool":
            message["tool_call_id"] = next(unanswered, None)
        else:
            unanswered = iter(fields[1::3])
        yield message


def _arguments(outline: str) -> JsonObject | str:
    """Arguments that did not parse are printed as they came."""
    unparsed, *fields = _ARGUMENT.split(outline)
    values = (_literal(text.rstrip("\n")) for text in fields[1::2])
    return unparsed.strip() or dict(zip(fields[::2], values, strict=True))


def _literal(text: str) -> Any:
    try:
        (document,) = read_literals(text)
    except ValueError:
        return text
    return text if isinstance(document.value, str) or repr(document.value) != text else document.value
