"""Masks a key that a provider echoes, wherever the chunks and deltas happen to split it."""

import re
from collections.abc import Iterable

# Any run of this many of a key's characters is masked, which also catches a key echoed in parts.
WINDOW = 12
# Local servers take placeholders such as "ollama"; masking those would mangle replies.
SHORTEST_SECRET = 8


class Scrubber:
    """The mask has the length of what it covers, so offsets and length-prefixed frames stay valid."""

    def __init__(self, secrets: Iterable[str]) -> None:
        encoded = [secret.encode() for secret in secrets if len(secret) >= SHORTEST_SECRET]
        windows = {s[start : start + WINDOW] for s in encoded for start in range(max(1, len(s) - WINDOW + 1))}
        self._pattern = re.compile(b"|".join(map(re.escape, windows))) if windows else None
        self._openings = {window[:length] for window in windows for length in range(1, len(window))}
        self._held = self._held_masked = b""

    def feed(self, chunk: bytes) -> bytes:
        """Return what is safe to store, holding back an ending that may be the start of a key."""
        if self._pattern is None:
            return chunk
        data, masked = self._held + chunk, bytearray(self._held_masked + chunk)
        match = self._pattern.search(data)
        while match:
            masked[match.start() : match.end()] = b"*" * len(match[0])
            match = self._pattern.search(data, match.start() + 1)
        starts = range(max(0, len(data) - WINDOW + 1), len(data))
        cut = next((start for start in starts if data[start:] in self._openings), len(data))
        self._held, self._held_masked = data[cut:], bytes(masked[cut:])
        return bytes(masked[:cut])

    def close(self) -> bytes:
        rest, self._held, self._held_masked = self._held_masked, b"", b""
        return rest


def scrub_text(text: str, secrets: Iterable[str]) -> str:
    scrubber = Scrubber(secrets)
    return (scrubber.feed(text.encode(errors="replace")) + scrubber.close()).decode(errors="replace")
