"""Spans of a body, joined, unescaped and searched, and the way from what was found back to the body."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate

from translators.redaction.assignments import find_assignments
from translators.redaction.escapes import QUOTES, Span, Unescaped
from translators.redaction.known import KnownSecrets
from translators.redaction.tokens import Sighting, find_tokens

REPEAT = "a repeat of a credential"
_PLAIN_QUOTES = bytes.maketrans(QUOTES, b'"' * len(QUOTES))


@dataclass(frozen=True, slots=True)
class Cut:
    start: int
    end: int
    # Empty for the later pieces of a credential that deltas split.
    kind: str


class SearchedText:
    """`sightings` are those of an earlier search of the same bytes."""

    def __init__(self, body: bytes, spans: list[Span], sightings: list[Sighting] | None = None) -> None:
        self._spans = spans
        self._starts = list(accumulate((end - start for start, end in spans), initial=0))
        self._plain = Unescaped(b"".join([body[start:end] for start, end in spans]))
        self.text = self._plain.text
        self.sightings = [*find_tokens(self.text), *find_assignments(self.text)] if sightings is None else sightings

    def secrets(self) -> Iterator[tuple[str, str]]:
        for sighting in self.sightings:
            value = self.text[sighting.start : sighting.end].translate(_PLAIN_QUOTES)
            yield value.decode(errors="replace"), sighting.kind

    def find_cuts(self, known: KnownSecrets) -> Iterator[Cut]:
        repeats = [Sighting(*span, REPEAT) for span in known.find(self.text)] if known else []
        return (cut for sighting in (*self.sightings, *repeats) for cut in self._cuts(sighting))

    def _cuts(self, sighting: Sighting) -> Iterator[Cut]:
        start, end = self._plain.as_written(sighting.start, sighting.end)
        first = bisect_right(self._starts, start) - 1
        for piece in range(first, bisect_left(self._starts, end)):
            span, shift = self._spans[piece], self._spans[piece][0] - self._starts[piece]
            yield Cut(max(span[0], start + shift), min(span[1], end + shift), sighting.kind * (piece == first))
