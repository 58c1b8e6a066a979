"""Tells the framing from the first bytes, since content types are often wrong and captures have none."""

from translators.framing.encodings import MARKS, MarkedSplitter
from translators.framing.event_stream import EventStreamSplitter
from translators.framing.frame import Frame, Splitter
from translators.framing.json_values import LineSplitter, PageSplitter, ValueSplitter
from translators.framing.sse import SseSplitter
from translators.json_text import load_clean_json

_LONGEST_MARK = max(map(len, MARKS))
# An event stream opens with the high byte of a length below 32 MiB.
_EVENT_STREAM_OPENINGS = (b"\x00", b"\x01")


class Framer:
    """Bytes in, frames out. Any split of the bytes gives the same frames."""

    def __init__(self, *, reads_marks: bool = True) -> None:
        self._reads_marks = reads_marks
        self._head = bytearray()
        self._opening = b""
        self._splitter: Splitter | None = None
        self._last: Frame | None = None
        self._length = 0
        self._inner: Framer | None = None

    @property
    def is_one_object(self) -> bool:
        """Whether the body so far is a single JSON object with no framing, as an unstreamed reply is."""
        if self._inner:
            return self._inner.is_one_object
        return self._opening == b"{" and self._last is not None and self._last.index == 0

    def feed(self, chunk: bytes) -> list[Frame]:
        self._length += len(chunk)
        frames = self._splitter.feed(chunk) if self._splitter else self._sniff(chunk, is_last=False)
        if frames:
            self._last = frames[-1]
        return frames

    def close(self) -> list[Frame]:
        """Return the remaining frames. The last frame of all is stretched over any padding after it."""
        frames = [] if self._splitter else self._sniff(b"", is_last=True)
        if self._splitter:
            frames += self._splitter.close()
        last = self._last = frames[-1] if frames else self._last
        if last:
            last.end = self._length
        elif self._length:
            frames.append(Frame(0, 0, self._length, "", b""))
        return frames

    def _sniff(self, chunk: bytes, *, is_last: bool) -> list[Frame]:
        was_short = len(self._head) < _LONGEST_MARK
        self._head += chunk
        self._opening = self._opening or chunk.lstrip()[:1]
        if len(self._head) < _LONGEST_MARK and not is_last:
            return []
        for mark in MARKS if self._reads_marks else ():
            if self._head.startswith(mark):
                del self._head[: len(mark)]
                self._inner = Framer(reads_marks=False)
                return self._start(MarkedSplitter(mark, self._inner))
        if self._opening == b"{":
            may_have_line = is_last or was_short or b"\n" in chunk
            return self._sniff_objects(is_last=is_last) if may_have_line else []
        if self._head.startswith(_EVENT_STREAM_OPENINGS):
            return self._start(EventStreamSplitter())
        if self._opening == b"[":
            return self._start(ValueSplitter(in_array=True))
        if self._opening == b"<":
            return self._start(PageSplitter())
        return self._start(SseSplitter()) if self._opening else []

    def _sniff_objects(self, *, is_last: bool) -> list[Frame]:
        line, line_end, _ = self._head.lstrip().partition(b"\n")
        if not line_end and not is_last:
            return []
        try:
            load_clean_json(line)
        except ValueError:
            return self._start(ValueSplitter(in_array=False))
        return self._start(LineSplitter())

    def _start(self, splitter: Splitter) -> list[Frame]:
        self._splitter = splitter
        head, self._head = bytes(self._head), bytearray()
        return splitter.feed(head)


def split_frames(body: bytes) -> list[Frame]:
    framer = Framer()
    return framer.feed(body) + framer.close()
