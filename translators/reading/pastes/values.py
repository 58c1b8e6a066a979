"""What a paste holds: plain data, objects with a class name, and gaps where there is no value to read."""

import base64
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from translators.errors import InputError
from translators.limits import MAX_NESTING
from translators.reading import plain
from translators.text import error_at, place_of

Steps = tuple[str | int, ...]

# Room for the deepest schema in its envelopes.
MAX_DEPTH = 2 * MAX_NESTING
# What a string inside a string counts for. Each is parsed again, so few are followed.
STRING_DEPTH = MAX_DEPTH // 4
_LISTED_PLACES = 3
_ELIDED = (
    "The program that printed this shortened it here, so the paste is incomplete. Print it whole: with "
    "JSON.stringify(value) in JavaScript, or value.model_dump_json() in Python."
)
_COMPUTED = "This is a name or an expression, not a value, and code is never run. Print the value and paste that."


class Record(dict[str, Any]):
    """An object that was printed or built with its class name, such as `Function(name='f')`."""

    def __init__(self, kind: str, members: dict[str, Any]) -> None:
        super().__init__(members)
        self.kind = kind


@dataclass(eq=False)
class Gap:
    """Code that would have to run, or a part that the printer left out."""

    offset: int
    is_elided: bool = False
    # For a string with placeholders: its text as written.
    written: str | None = None

    @property
    def reason(self) -> str:
        return _ELIDED if self.is_elided else _COMPUTED


@dataclass(eq=False)
class Call(Gap):
    """Its result is unknown, but its arguments may be what was looked for."""

    name: str = ""
    arguments: list[Any] = field(default_factory=list)
    keywords: dict[str, Any] = field(default_factory=dict)


class BrokenError(Exception):
    """A value with a syntax error. Logs are full of them, so its line is only worked out if it is reported."""

    def __init__(self, reason: str, offset: int) -> None:
        self.reason = reason
        self.offset = offset

    def detached(self) -> "BrokenError":
        """A copy to keep, without the parser's frames."""
        return BrokenError(self.reason, self.offset)


@dataclass(frozen=True)
class Found:
    # A `BrokenError` for a value that was begun and could not be read.
    value: Any
    offset: int
    # The text between the value before and this one, or its end.
    label: str = ""
    end: int = 0


@dataclass(frozen=True)
class Paste:
    # Offsets count in this text, which has the paste's lines.
    text: str
    # What it was read as, to follow "Read as".
    form: str
    found: list[Found]
    is_code: bool = False
    notes: tuple[str, ...] = ()

    def error(self, fault: Gap | BrokenError) -> InputError:
        return error_at(self.text, fault.offset, fault.reason)

    def words(self) -> str:
        """The text with its objects and lists blanked out."""
        pieces, position = [], 0
        for found in self.found:
            if isinstance(found.value, dict | list) and found.end > found.offset >= position:
                pieces += [self.text[position : found.offset], " " * (found.end - found.offset)]
                position = found.end
        return "".join([*pieces, self.text[position:]])

    def describe_gaps(self, gaps: Iterable[Gap]) -> list[str]:
        offsets: dict[str, set[int]] = {}
        for gap in gaps:
            if gap.written is not None:
                what = "Text that the program fills in was kept as a placeholder"
            elif gap.is_elided:
                what = "The program that printed this left parts out, so they are missing"
            else:
                what = "Toolwire never runs pasted code, so values that the code would compute were left out"
            offsets.setdefault(what, set()).add(gap.offset)
        return [f"{what}: {self._places(sorted(each))}." for what, each in offsets.items()]

    def _places(self, offsets: list[int]) -> str:
        places = ["line {}, column {}".format(*place_of(self.text, offset)) for offset in offsets[:_LISTED_PLACES]]
        more = [f"and {len(offsets) - _LISTED_PLACES:,} more"] if len(offsets) > _LISTED_PLACES else []
        return "; ".join([*places, *more])


def kind_of(value: Any) -> str:
    return value.kind if isinstance(value, Record) else ""


def settle(value: Any) -> tuple[Any, list[tuple[Steps, Gap]]]:
    """Plain JSON data, and the gaps that were taken out of it. A record's unset fields go too."""
    gaps: list[tuple[Steps, Gap]] = []

    def is_kept(member: Any, steps: Steps, step: str | int) -> bool:
        if not isinstance(member, Gap):
            return True
        gaps.append(((*steps, step), member))
        return member.written is not None

    def convert(held: Any, steps: Steps) -> Any:
        if len(steps) > MAX_DEPTH:
            raise InputError(plain.TOO_DEEP)
        if isinstance(held, dict):
            keeps_none = not isinstance(held, Record)
            return {
                key: convert(member, (*steps, key))
                for key, member in held.items()
                if (keeps_none or member is not None) and is_kept(member, steps, key)
            }
        if isinstance(held, list):
            return [convert(item, (*steps, index)) for index, item in enumerate(held) if is_kept(item, steps, index)]
        if isinstance(held, bytes):
            return base64.b64encode(held).decode()
        return held.written if isinstance(held, Gap) else held

    return convert(value, ()), gaps
