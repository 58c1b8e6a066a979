"""Searches a long request in stretches, and remembers each, since an agent sends its whole history on every turn.

The stretches together give what a search of the whole would. What is remembered is what was found, not the text.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from hashlib import blake2b

from translators.cache import SizedCache
from translators.limits import MEGABYTE
from translators.redaction.assignments import may_end_in_container
from translators.redaction.known import KnownSecrets
from translators.redaction.texts import Cut, SearchedText
from translators.redaction.tokens import Sighting

_SHORTEST_BYTES = 16_000
# Between two objects of a JSON array, as between messages. No credential goes on past the bare quote.
_SEAM = re.compile(rb'\},\s{0,200}+\{\s{0,200}+"')
_ENTRY_BYTES = 400


@dataclass(frozen=True, slots=True)
class _Found:
    sightings: list[Sighting]
    secrets: list[tuple[str, str]]
    may_end_in_container: bool


_found: SizedCache[_Found] = SizedCache(5 * MEGABYTE)
_cuts: SizedCache[list[Cut]] = SizedCache(5 * MEGABYTE)


class Stretch:
    def __init__(self, body: bytes, start: int, end: int) -> None:
        self._data, self._start = memoryview(body)[start:end], start
        self._digest = blake2b(self._data).digest()
        self._earlier = _found.get(self._digest)
        self.found = self._earlier or self._search()

    def secrets(self) -> Iterator[tuple[str, str]]:
        return iter(self.found.secrets)

    def find_cuts(self, known: KnownSecrets) -> Iterator[Cut]:
        if not known and not self.found.sightings:
            return iter(())
        if (cuts := _cuts.get(key := (self._digest, known.fingerprint))) is None:
            cuts = list(self._text.find_cuts(known))
            _cuts.put(key, cuts, _ENTRY_BYTES * (1 + len(cuts)))
        return (Cut(self._start + cut.start, self._start + cut.end, cut.kind) for cut in cuts)

    @cached_property
    def _text(self) -> SearchedText:
        sightings = self._earlier.sightings if self._earlier else None
        return SearchedText(bytes(self._data), [(0, len(self._data))], sightings)

    def _search(self) -> _Found:
        found = _Found(self._text.sightings, list(self._text.secrets()), may_end_in_container(self._text.text))
        _found.put(self._digest, found, _ENTRY_BYTES + sum(_ENTRY_BYTES + len(value) for value, _ in found.secrets))
        return found


def stretches_in(body: bytes) -> Iterator[Stretch]:
    start, length = 0, _SHORTEST_BYTES
    while start < len(body):
        end = seam.end() if (seam := _SEAM.search(body, start + length)) else len(body)
        stretch = Stretch(body, start, end)
        if stretch.found.may_end_in_container and end < len(body):
            # Growing by a factor keeps the cost of the tries in proportion to the body.
            length = 3 * (end - start)
        else:
            yield stretch
            start, length = end, _SHORTEST_BYTES
