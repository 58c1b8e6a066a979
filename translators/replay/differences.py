"""Where a request differs from a recorded one, whose credentials have been removed."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

from translators.pointers import join_pointer
from translators.redaction import REMOVED
from translators.redaction.redaction import may_be_repeat
from translators.replay.content import spell

_ABSENT = object()
_SHOWN_CHARACTERS = 80
_SHOWN_BEFORE = 25
_SPACE = re.compile(r"(\s+)")


@dataclass(frozen=True)
class Difference:
    pointer: str
    sent: Any
    recorded: Any

    def __str__(self) -> str:
        sent, recorded = (None if value is _ABSENT else spell(value) for value in (self.sent, self.recorded))
        unlike = (at for at, (ours, theirs) in enumerate(zip_longest(sent or "", recorded or "")) if ours != theirs)
        start = max(0, next(unlike, 0) - _SHOWN_BEFORE)
        return f"the request has {_excerpt(sent, start)}, and the recording has {_excerpt(recorded, start)}"


def _excerpt(text: str | None, start: int) -> str:
    if text is None:
        return "nothing"
    if len(text) <= _SHOWN_CHARACTERS:
        return text
    end = start + _SHOWN_CHARACTERS
    return f"{'…' if start else ''}{text[start:end]}{'…' if end < len(text) else ''}"


def find_differences(sent: Any, recorded: Any, pointer: str = "") -> Iterator[Difference]:
    if isinstance(sent, dict) and isinstance(recorded, dict):
        for name in sent | recorded:
            yield from find_differences(
                sent.get(name, _ABSENT), recorded.get(name, _ABSENT), join_pointer(pointer, name)
            )
    elif isinstance(sent, list) and isinstance(recorded, list):
        for index, (ours, theirs) in enumerate(zip_longest(sent, recorded, fillvalue=_ABSENT)):
            # An ignored item leaves a null, and never as the last one.
            if min(len(sent), len(recorded)) <= index < max(len(sent), len(recorded)) - 1 and None in (ours, theirs):
                continue
            yield from find_differences(ours, theirs, f"{pointer}/{index}")
    elif type(sent) is not type(recorded) or not _is_alike(sent, recorded):
        yield Difference(pointer, sent, recorded)


def _is_alike(sent: Any, recorded: Any) -> bool:
    if not isinstance(sent, str):
        return spell(sent) == spell(recorded)
    return sent == recorded or (REMOVED in recorded and _differs_only_in_removals(sent, recorded))


def _differs_only_in_removals(sent: str, recorded: str) -> bool:
    """A recording also loses the repeats of a credential that only another request or a header gave away."""
    ours, theirs = _SPACE.split(sent), _SPACE.split(recorded)
    return len(ours) == len(theirs) and all(map(_word_fits, ours, theirs))


def _word_fits(word: str, recorded: str) -> bool:
    if word == recorded:
        return True
    first, *others = recorded.split(REMOVED)
    if not others or not word.startswith(first):
        return False
    at = len(first)
    for number, kept in enumerate(others, 1):
        end = len(word) - len(kept) if number == len(others) else word.find(kept, at + 1)
        if end < at or not word.startswith(kept, end) or not (word[at:end] == REMOVED or may_be_repeat(word[at:end])):
            return False
        at = end + len(kept)
    return True
