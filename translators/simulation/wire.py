"""What the dialects share on the way out: fragments, frames and what a dialect gives the simulator."""

import itertools
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field

from translators.routes import RouteMatch
from translators.simulation.answer import Answer, compact_json
from translators.simulation.fields import Field, Wording
from translators.simulation.prompt import Prompt, ProviderError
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
    route: RouteMatch
    headers: Mapping[str, str]


@dataclass(frozen=True)
class ModelList:
    # The last step of the list's path.
    name: str
    # Takes each model's description by its id.
    write: Callable[[Mapping[str, str]], JsonObject]
    # Where dialects share a path: the headers and query parameters that show this one is meant.
    marks: tuple[str, ...] = ()
    # Whether a request that shows no dialect gets this list too.
    answers_anyone: bool = True


@dataclass(frozen=True)
class Simulation:
    """A dialect's `simulate` module has one, as `SIMULATION`."""

    wording: Wording
    read: Callable[[Incoming], Prompt]
    write_whole: Callable[[Answer], JsonObject]
    write_stream: Callable[[Answer], Iterator[bytes]]
    write_error: Callable[[ProviderError], JsonObject]
    stream_type: str = "text/event-stream; charset=utf-8"
    error_headers: Callable[[ProviderError], dict[str, str]] | None = None
    model_lists: tuple[ModelList, ...] = ()
    # The scenarios that it plays among those that need a feature of the wire format.
    also_plays: tuple[str, ...] = ()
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
