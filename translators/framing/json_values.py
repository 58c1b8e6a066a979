"""Bodies that are JSON with no framing around it: one value a line, one value, or an array of values."""

import re

from translators.framing.frame import Frame, Tiling

_STRUCTURE = re.compile(rb'["{}\[\]]')
_STRING_STOP = re.compile(rb'["\\]')
_SPACE = b" \t\r\n"


class LineSplitter(Tiling):
    def __init__(self) -> None:
        super().__init__()
        self._unfinished_line = bytearray()
        self._blank_length = 0

    def feed(self, chunk: bytes) -> list[Frame]:
        lines = chunk.split(b"\n")
        rest = lines.pop()
        if lines and self._unfinished_line:
            lines[0] = bytes(self._unfinished_line) + lines[0]
            self._unfinished_line.clear()
        self._unfinished_line += rest
        frames = []
        for line in lines:
            self._blank_length += len(line) + 1
            if data := line.strip():
                frames.append(self.next_frame(self._blank_length, data))
                self._blank_length = 0
        return frames

    def close(self) -> list[Frame]:
        data = bytes(self._unfinished_line.strip())
        return [self.next_frame(self._blank_length + len(self._unfinished_line), data)] if data else []


class ValueSplitter(Tiling):
    """Ends a frame where its brackets balance. In an array, each element is a frame."""

    def __init__(self, *, in_array: bool) -> None:
        super().__init__()
        self._outer_depth = int(in_array)
        self._padding = _SPACE + (b"[,]" if in_array else b",")
        self._buffer = bytearray()
        self._scanned = 0
        self._depth = 0
        self._in_string = False

    def feed(self, chunk: bytes) -> list[Frame]:
        buffer, frames = self._buffer, []
        buffer += chunk
        while match := (_STRING_STOP if self._in_string else _STRUCTURE).search(buffer, self._scanned):
            mark, self._scanned = match[0], match.end()
            if mark == b"\\":
                self._scanned += 1
            elif mark == b'"':
                self._in_string = not self._in_string
            elif mark in b"{[":
                self._depth += 1
            elif self._depth:
                self._depth -= 1
                if self._depth == self._outer_depth:
                    frames.append(self._take(self._scanned))
        self._scanned = max(self._scanned, len(buffer))
        return frames

    def close(self) -> list[Frame]:
        return [self._take(len(self._buffer))] if self._buffer.strip(self._padding) else []

    def _take(self, length: int) -> Frame:
        data = bytes(self._buffer[:length]).lstrip(self._padding)
        del self._buffer[:length]
        self._scanned = 0
        return self.next_frame(length, data)


class PageSplitter(Tiling):
    """The whole body as one frame, for an HTML or XML page."""

    def __init__(self) -> None:
        super().__init__()
        self._body = bytearray()

    def feed(self, chunk: bytes) -> list[Frame]:
        self._body += chunk
        return []

    def close(self) -> list[Frame]:
        return [self.next_frame(len(self._body), bytes(self._body))]
