"""A history's outline: a short mark for each entry, which the prompt's form carries in place of the history.

An edit names its entry by the place that it had in the tab. With the outline, the server finds that entry in the
saved history, even after another tab has added, moved or removed others. It never guesses between two.
"""

from base64 import urlsafe_b64encode
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from hashlib import sha256
from itertools import pairwise

from pydantic_core import to_json

from translators.conversation import Message
from translators.parts import Reasoning, ToolResult

# A mark starts with a digest of what no field can change, and ends with one of the whole entry.
_FRAME_LENGTH = 2
_MARK_LENGTH = 8


@dataclass(frozen=True)
class Outline:
    marks: list[str]
    # Of the whole history. Unlike the marks, it is long enough to stand for it.
    digest: str

    @classmethod
    def of(cls, messages: Sequence[Message]) -> "Outline":
        marks, whole = [], sha256()
        for message in messages:
            digest = sha256(to_json(message)).digest()
            frame = sha256(to_json(_frame_of(message))).digest()
            marks.append((urlsafe_b64encode(frame)[:_FRAME_LENGTH] + urlsafe_b64encode(digest))[:_MARK_LENGTH].decode())
            whole.update(digest)
        return cls(marks, whole.hexdigest())

    @property
    def text(self) -> str:
        return "".join(self.marks)


def read_marks(text: str) -> list[str]:
    return [text[start : start + _MARK_LENGTH] for start in range(0, len(text), _MARK_LENGTH)]


def find_entries(seen: list[str], saved: list[str], edited: Collection[int]) -> dict[int, int]:
    """From an entry's index in the tab to its index in the saved history, for those that can be told.

    The tab's earlier saves have changed the marks of its `edited` entries, so their neighbours place them.
    """
    counts, known = Counter(saved), Counter(seen)
    unique = {mark: index for index, mark in enumerate(saved) if counts[mark] == known[mark] == 1}
    found = {index: unique[mark] for index, mark in enumerate(seen) if mark in unique and index not in edited}
    anchors = [(-1, -1), *found.items(), (len(seen), len(saved))]
    gaps = [(range(a + 1, b), range(to_a + 1, to_b)) for (a, to_a), (b, to_b) in pairwise(anchors) if b > a + 1]
    taken = set(found.values())

    def could_be(index: int, place: int) -> bool:
        is_another = index not in edited and saved[place] != seen[index] and saved[place] in known
        return _frame(seen[index]) == _frame(saved[place]) and place not in taken and not is_another

    def settle(pairs: dict[int, int]) -> None:
        found.update(pairs)
        taken.update(pairs.values())

    for indexes, places in gaps:
        if len(indexes) == len(places) and all(map(could_be, indexes, places)):
            settle(dict(zip(indexes, places, strict=True)))
    for index, mark in enumerate(seen):
        if index not in found and mark in unique and unique[mark] not in taken:
            settle({index: unique[mark]})
    # What is left was changed, and so was what lies around it. It may be the only one of its kind there.
    for indexes, places in gaps:
        if lost := [index for index in indexes if index not in found]:
            new = [place for place in places if place not in taken and saved[place] not in known]
            ours, theirs = _alone(lost, seen), _alone(new, saved)
            settle({ours[frame]: theirs[frame] for frame in ours.keys() & theirs.keys()})
    return found


def _frame_of(message: Message) -> object:
    parts = [
        (part.type, None if isinstance(part, ToolResult) else part.opaque, isinstance(part, Reasoning) and part.text)
        for part in message.parts
    ]
    return message.role, message.issuer, parts


def _frame(mark: str) -> str:
    return mark[:_FRAME_LENGTH]


def _alone(indexes: list[int], marks: list[str]) -> dict[str, int]:
    """By frame, those entries that share theirs with no other."""
    counts = Counter(_frame(marks[index]) for index in indexes)
    return {_frame(marks[index]): index for index in indexes if counts[_frame(marks[index])] == 1}
