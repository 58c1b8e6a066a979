"""One wire message, and the shape of everything that cuts bytes into them."""

from dataclasses import dataclass
from typing import Protocol


@dataclass(slots=True)
class Frame:
    """Frames tile the body: each starts where the one before it ends."""

    index: int
    start: int
    end: int
    # The SSE event name or the event-stream type, if there is one.
    name: str
    # The payload, without its framing. Empty for a comment or a keep-alive.
    data: bytes
    binary: bool = False
    # What is wrong with the framing itself, such as a checksum that does not match.
    damage: str = ""
    # An event stream marks a failure in the headers, not in the payload.
    is_error: bool = False


class Splitter(Protocol):
    def feed(self, chunk: bytes) -> list[Frame]: ...

    def close(self) -> list[Frame]:
        """Return what is left. Padding after the last frame may be left out."""


class Tiling:
    """Numbers frames and places each after the last."""

    def __init__(self) -> None:
        self.count = 0
        self.offset = 0

    def next_frame(self, length: int, data: bytes, name: str = "") -> Frame:
        frame = Frame(self.count, self.offset, self.offset + length, name, data)
        self.count += 1
        self.offset = frame.end
        return frame
