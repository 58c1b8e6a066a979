"""Masks known secrets in a reply as it arrives, wherever its chunks and its deltas split them."""

import re
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import islice

from translators.redaction.checksums import ChecksumMender, is_event_stream
from translators.redaction.deltas import DeltaFinder, StrandName
from translators.redaction.escapes import SLICE_BYTES, Unescaped, unescape
from translators.redaction.known import OPENING, RUN, SHORTEST_SECRET, KnownSecrets

MASK = b"*"
# A text may end in what could open a secret and never go on. The rest of the reply waits for this many deltas.
_PATIENCE = 16
_MOST_HELD_BYTES = 16 * SLICE_BYTES
# Enough for a run in which every character is escaped twice.
_ESCAPED_TAIL_BYTES = 7 * RUN
_UNFINISHED_ESCAPE = re.compile(rb"\\+(?:u[0-9a-fA-F]{0,3})?\Z")


@dataclass(slots=True)
class _Strand:
    """The end of a text that arrives in pieces, and each of those pieces' offset in the stream and length."""

    tail: bytes = b""
    pieces: deque[tuple[int, int]] = field(default_factory=lambda: deque(maxlen=_ESCAPED_TAIL_BYTES + 1))

    def offsets(self) -> list[int]:
        """Where each byte of `tail` stands in the stream."""
        backwards = (at for start, length in reversed(self.pieces) for at in reversed(range(start, start + length)))
        return list(islice(backwards, len(self.tail)))[::-1]


class StreamRedactor:
    """The mask is as long as what it covers, so offsets and length-prefixed frames stay valid.

    Each chunk comes back as it is, unless its text ends in what may open a secret: it then waits for the next delta.
    """

    def __init__(self, secrets: Iterable[str]) -> None:
        self.has_masked = False
        self._known = KnownSecrets(secrets)
        self._deltas = DeltaFinder()
        self._body = _Strand()
        self._strands: dict[StrandName, _Strand] = {}
        self._latest: dict[bytes, _Strand] = {}
        # For each strand that may be inside a secret, the count of deltas at which waiting ends. None is the body.
        self._waiting: dict[StrandName | None, int] = {}
        self._delta_count = self._released = 0
        self._held = bytearray()
        self._masked: set[int] = set()
        # How much of a secret went by before it could be told. A dialect that repeats its deltas must agree with them.
        self._shown: dict[bytes, int] = {}
        self._mender: ChecksumMender | None = None

    def feed(self, chunk: bytes) -> bytes:
        """Return what is safe to store."""
        if not self._known or not chunk:
            return chunk
        if len(chunk) > SLICE_BYTES:
            return b"".join([self.feed(chunk[at : at + SLICE_BYTES]) for at in range(0, len(chunk), SLICE_BYTES)])
        offset = self._released + len(self._held)
        if not offset and is_event_stream(chunk):
            self._mender = ChecksumMender()
        self._held += chunk
        self._extend(None, self._body, offset, chunk)
        for name, start, text in self._deltas.feed(chunk):
            if text:
                self._delta_count += start > offset
                self._extend(name, self._strand(name), start, text)
        if self._waiting:
            self._waiting = {name: until for name, until in self._waiting.items() if until > self._delta_count}
        return b"" if self._waiting and len(self._held) < _MOST_HELD_BYTES else self.close()

    def close(self) -> bytes:
        """Return what was waiting."""
        received = masked = bytes(self._held)
        if self._masked:
            for offset in self._masked:
                self._held[offset - self._released] = MASK[0]
            masked = bytes(self._held)
            self._masked.clear()
        self._held.clear()
        self._released += len(received)
        return self._mender.mend(received, masked) if self._mender else masked

    def _strand(self, name: StrandName) -> _Strand:
        if (strand := self._strands.get(name)) is None:
            # An index may follow its string, so a new strand goes on from the field's last one.
            latest = self._latest.get(name[0], _Strand())
            strand = self._strands[name] = _Strand(latest.tail, latest.pieces.copy())
        self._latest[name[0]] = strand
        return strand

    def _extend(self, name: StrandName | None, strand: _Strand, start: int, text: bytes) -> None:
        strand.tail = written = strand.tail + text
        strand.pieces.append((start, len(text)))
        plain = ending = unescape(written)
        if self._known.find(plain):
            self._mask(strand)
        if plain is written:
            strand.tail = written[-RUN:]
        else:
            strand.tail = written[-_ESCAPED_TAIL_BYTES:]
            if unfinished := _UNFINISHED_ESCAPE.search(strand.tail):
                ending = unescape(strand.tail[: unfinished.start()])
        if self._known.may_continue(ending):
            self._waiting[name] = self._delta_count + _PATIENCE
        elif self._waiting:
            self._waiting.pop(name, None)

    def _mask(self, strand: _Strand) -> None:
        plain = Unescaped(strand.tail)
        offsets = strand.offsets()
        for start, end in self._known.find(plain.text):
            opening = plain.text[start : start + SHORTEST_SECRET]
            for character in range(start + self._shown.get(opening, 0), end):
                written = offsets[slice(*plain.as_written(character, character + 1))]
                # Half of an escape cannot be masked once its other half has gone.
                if written and written[0] >= self._released:
                    self._masked.update(written)
                    self.has_masked = True
                elif character - start < OPENING - 1 and self._known.opens_with(opening):
                    self._shown[opening] = character - start + 1


def redact_text(text: str, secrets: Iterable[str]) -> str:
    """Mask the secrets in a header's value or an error's text, as they would be in a reply."""
    redactor = StreamRedactor(secrets)
    return (redactor.feed(text.encode(errors="replace")) + redactor.close()).decode(errors="replace")
