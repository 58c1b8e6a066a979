"""What the dialects share on the way out: fragments, frames and the shape of a dialect."""

import itertools
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field

from playground.simulator.answer import Answer, compact_json
from playground.simulator.fields import Field, Wording
from playground.simulator.prompt import Prompt, ProviderError
from translators.values import JsonObject

# Replies carry a fixed time, so that equal requests get equal bytes.
CREATED_S = 1_767_225_600
CREATED_AT = "2026-01-01T00:00:00Z"
DONE = b"data: [DONE]\n\n"

_FRAGMENT_SIZES = (2, 4, 3, 5, 3)
_CHARACTERS_AT_FINEST = 500


@dataclass(frozen=True)
class Incoming:
    body: Field
    path: str
    headers: Mapping[str, str]


@dataclass(frozen=True)
class Dialect:
    id: str
    # Searched for in the URL's path.
    path_pattern: str
    wording: Wording
    read: Callable[[Incoming], Prompt]
    write_whole: Callable[[Answer], JsonObject]
    write_stream: Callable[[Answer], Iterator[bytes]]
    write_error: Callable[[ProviderError], JsonObject]
    stream_type: str = "text/event-stream; charset=utf-8"
    error_headers: Callable[[ProviderError], dict[str, str]] | None = None
    # Why a scenario has no form in this dialect, by the scenario's id.
    cannot_play: Mapping[str, str] = field(default_factory=dict)


def fragments(text: str) -> Iterator[str]:
    """Split text into token-like pieces, which grow with it so that a long text takes no more frames."""
    scale = 1 + len(text) // _CHARACTERS_AT_FINEST
    sizes = itertools.cycle(_FRAGMENT_SIZES)
    start = 0
    while start < len(text):
        end = start + next(sizes) * scale
        yield text[start:end]
        start = end


def json_bytes(value: object) -> bytes:
    # A lone surrogate from the request goes back as the JSON escape that it came in.
    return compact_json(value).encode("utf-8", "backslashreplace")


def sse(data: JsonObject, event: str = "", newline: bytes = b"\n") -> bytes:
    name = b"event: " + event.encode() + newline if event else b""
    return name + b"data: " + json_bytes(data) + newline * 2


def typed_sse(kind: str, **fields: object) -> bytes:
    return sse({"type": kind, **fields}, kind)
