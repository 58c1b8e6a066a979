"""An exchange decoded once and arranged by frame, so that no question about a frame replays the ones before it."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from dataclasses import dataclass, field
from operator import attrgetter

from playground.base.endings import Ending
from playground.runs.models import Exchange
from translators import events
from translators.findings import Finding
from translators.framing import Frame
from translators.reply import Reply

Delta = events.ArgumentsDelta | events.TextDelta | events.ReasoningDelta
frame_of = attrgetter("frame")
# An estimate of the objects that a frame and its event need, beside their bytes.
_BYTES_PER_FRAME = 600
_FEED_BYTES = 256 * 1024


@dataclass
class Strand:
    """The deltas of one part, in order."""

    deltas: list[Delta] = field(default_factory=list)
    # How many characters come before each delta, and lastly how many there are.
    offsets: list[int] = field(default_factory=lambda: [0])

    def add(self, delta: Delta) -> None:
        self.deltas.append(delta)
        self.offsets.append(self.offsets[-1] + len(delta.text))

    def count_until(self, frame: int) -> int:
        return bisect_right(self.deltas, frame, key=frame_of)

    def position_of(self, offset: int) -> int:
        """Which delta carried the character at `offset`."""
        return min(bisect_right(self.offsets, offset), len(self.deltas)) - 1

    def text(self, start: int = 0, stop: int | None = None) -> str:
        return "".join(delta.text for delta in self.deltas[start:stop])


class FrameIndex:
    def __init__(self, exchange: Exchange) -> None:
        self.exchange = exchange
        self.body = bytearray()
        # Findings are not among these: an ended exchange shows those that were frozen with it.
        self.events: list[events.Event] = []
        # The events that start, name or end a part. With the strands, they give the state at any frame.
        self.outline: list[events.Event] = []
        self.strands: dict[int, Strand] = {}
        self.last_search: tuple[object, list[int]] = (None, [])
        self._decoder = exchange.new_decoder(keep_frames=True)
        self._chunk_ends: list[int] = []
        self._chunk_times: list[float | None] = []
        self._is_complete = False
        self._request_bytes = len(exchange.request_body)

    def catch_up(self, exchange: Exchange) -> None:
        """Read what has been stored since the last call."""
        if self._is_complete or (exchange.is_active and exchange.status is None):
            return
        self.exchange = exchange
        fed = len(self.body)
        for chunk in exchange.read_chunks(fed):
            self.body += chunk.data
            self._chunk_ends.append(len(self.body))
            self._chunk_times.append(chunk.at_ms)
        for start in range(fed, len(self.body), _FEED_BYTES):
            self._take(self._decoder.feed(bytes(self.body[start : start + _FEED_BYTES])))
        if not exchange.is_active:
            self._is_complete = True
            if self.body or exchange.ending == Ending.FINISHED:
                self._take(self._decoder.close())

    def _take(self, batch: Iterable[events.Event]) -> None:
        for event in batch:
            if isinstance(event, Delta):
                if event.part not in self.strands:
                    self.strands[event.part] = Strand()
                    self.outline.append(event)
                self.strands[event.part].add(event)
            elif isinstance(event, events.CallStarted | events.CallEnded | events.CallWithdrawn | events.NativeStarted):
                self.outline.append(event)
            elif isinstance(event, events.Found):
                continue
            self.events.append(event)

    @property
    def frames(self) -> list[Frame]:
        return self._decoder.frames

    @property
    def held_frames(self) -> list[int]:
        return self._decoder.held_frames

    @property
    def busy_frames(self) -> list[int]:
        """Those that brought something, in order. A keep-alive does not; text that was held back does."""
        return sorted({*map(frame_of, self.events), *self.held_frames})

    @property
    def reply(self) -> Reply:
        return self.exchange.reply if self._is_complete else self._decoder.reply

    @property
    def findings(self) -> tuple[Finding, ...]:
        return self.reply.findings

    @property
    def has_response(self) -> bool:
        """A pasted body comes with no status."""
        return self.exchange.status is not None or self.exchange.ending == Ending.FINISHED

    @property
    def is_timed(self) -> bool:
        return bool(self._chunk_times) and self._chunk_times[0] is not None

    @property
    def weight_bytes(self) -> int:
        return 4 * len(self.body) + _BYTES_PER_FRAME * len(self.frames) + 8 * self._request_bytes

    def raw(self, number: int) -> bytes:
        """A frame's bytes with their framing."""
        frame = self.frames[number]
        return bytes(self.body[frame.start : frame.end])

    def time_of(self, number: int) -> float | None:
        """When the frame's last byte arrived."""
        chunk = bisect_left(self._chunk_ends, self.frames[number].end)
        return self._chunk_times[min(chunk, len(self._chunk_times) - 1)]

    def count_by(self, at_ms: float) -> int:
        """How many frames had arrived by then."""
        return bisect_right(range(len(self.frames)), at_ms, key=lambda number: self.time_of(number) or 0)

    def events_of(self, number: int) -> list[events.Event]:
        start = bisect_left(self.events, number, key=frame_of)
        return self.events[start : bisect_right(self.events, number, lo=start, key=frame_of)]

    def findings_by_frame(self) -> dict[int, list[Finding]]:
        found: dict[int, list[Finding]] = {}
        for finding in self.findings:
            if finding.frame is not None and finding.frame < len(self.frames):
                found.setdefault(finding.frame, []).append(finding)
        return found
