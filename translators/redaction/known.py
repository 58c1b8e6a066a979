"""Finds secrets whose values are known, whole or in part. The cost does not grow with their number."""

import json
import sys
from collections.abc import Iterable, Iterator
from hashlib import blake2b
from urllib.parse import quote

from translators.redaction.escapes import SLICE_BYTES, Span, unescape

# Any run of this many of a secret's characters counts, which also catches one that was cut short.
RUN = 12
# Local servers take placeholders such as "ollama", which ordinary text holds too.
SHORTEST_SECRET = 8
# Text that ends in this many of a secret's characters may be about to repeat it. Fewer would match ordinary words.
OPENING = 4
_MOST_INDEXED_BYTES = 200_000
_MOST_SHORT_SECRETS = 100
# Text is probed in words of 8 bytes, 4 apart, so every run holds a whole probe.
_PROBE, _STRIDE = 8, 4


class KnownSecrets:
    """All the text that it is given has been unescaped."""

    def __init__(self, secrets: Iterable[str] = ()) -> None:
        self._spellings: set[bytes] = set()
        self._short: list[bytes] = []
        self._runs: set[bytes] = set()
        self._probes: set[int] = set()
        self._openings: set[bytes] = set()
        self._indexed_bytes = 0
        # Equal for two that would find the same.
        self.fingerprint = b""
        for secret in secrets:
            self.add(secret)

    def __bool__(self) -> bool:
        return bool(self._spellings)

    def add(self, secret: str) -> None:
        if len(secret) < SHORTEST_SECRET or self._indexed_bytes > _MOST_INDEXED_BYTES:
            return
        raw = secret[:SLICE_BYTES].encode(errors="replace")
        self.fingerprint = blake2b(raw, key=self.fingerprint).digest()
        escaped = json.dumps(secret[:SLICE_BYTES])[1:-1].encode()
        for spelling in {unescape(raw), unescape(escaped), quote(raw, safe="").encode()} - self._spellings:
            self._spellings.add(spelling)
            self._indexed_bytes += len(spelling)
            self._openings.update(_pieces(spelling, OPENING))
            if len(spelling) >= RUN:
                self._runs.update(_pieces(spelling, RUN))
                self._probes.update(int.from_bytes(piece, sys.byteorder) for piece in _pieces(spelling, _PROBE))
            elif len(spelling) >= SHORTEST_SECRET and len(self._short) < _MOST_SHORT_SECRETS:
                self._short.append(spelling)

    def may_continue(self, text: bytes) -> bool:
        return text[-OPENING:] in self._openings

    def opens_with(self, text: bytes) -> bool:
        return any(spelling.startswith(text) for spelling in self._spellings)

    def find(self, text: bytes) -> list[Span]:
        """In order, with those that overlap joined."""
        if len(text) <= SLICE_BYTES and not self._may_be_in(text):
            return []
        spans: list[Span] = []
        for offset in range(0, len(text), SLICE_BYTES):
            piece = text[offset : offset + SLICE_BYTES + RUN]
            for start, end in sorted(self._find_in_slice(piece)) if self._may_be_in(piece) else ():
                if spans and offset + start < spans[-1][1]:
                    spans[-1] = spans[-1][0], max(spans[-1][1], offset + end)
                else:
                    spans.append((offset + start, offset + end))
        return spans

    def _may_be_in(self, text: bytes) -> bool:
        for secret in self._short:
            if secret in text:
                return True
        if len(text) < RUN:
            return False
        return not (self._probes.isdisjoint(_words(text, 0)) and self._probes.isdisjoint(_words(text, _STRIDE)))

    def _find_in_slice(self, text: bytes) -> Iterator[Span]:
        for secret in self._short:
            at = -1
            while (at := text.find(secret, at + 1)) >= 0:
                yield at, at + len(secret)
        for shift in (0, _STRIDE) if len(text) >= RUN else ():
            for number, word in enumerate(_words(text, shift)):
                if word in self._probes:
                    at = shift + number * _PROBE
                    starts = range(max(0, at - _STRIDE + 1), at + 1)
                    yield from ((start, start + RUN) for start in starts if text[start : start + RUN] in self._runs)


def _pieces(text: bytes, length: int) -> Iterator[bytes]:
    return (text[start : start + length] for start in range(len(text) - length + 1))


def _words(text: bytes, shift: int) -> memoryview:
    return memoryview(text[shift : len(text) - (len(text) - shift) % _PROBE]).cast("Q")
