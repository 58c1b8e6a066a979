"""Server-sent events. Lines end at CR, LF or CRLF only, never at U+2028, which JSON strings may hold.

It also reads what captures and gateways make of the format: events with no blank line between them, a payload
that was indented over several lines, and a bare JSON error in the middle of a stream.
"""

from translators.framing.frame import Frame, Tiling

_LF, _CR = b"\n\r"
_IGNORED_FIELDS = (b":", b"id:", b"retry:")
_WHOLE_ENDINGS = (b"}", b"[DONE]")
_OPEN_ENDINGS = (b"{", b"[", b",")
_WHOLE_OPENINGS = (b"{", b"[DONE]")


class SseSplitter(Tiling):
    def __init__(self) -> None:
        super().__init__()
        self._unfinished_line = bytearray()
        self._length = 0
        self._name = ""
        self._data: list[bytes] = []
        self._has_lines = False
        self._is_bare = False
        # What came before the last event's payload. While nothing is pending, the next event likely starts the same.
        self._head: bytes | None = None
        self._head_name = ""

    def feed(self, chunk: bytes) -> list[Frame]:
        head = self._head
        if head and chunk.startswith(head) and chunk[-2:] == b"\n\n":
            data = chunk[len(head) : -2]
            if _LF not in data and _CR not in data:
                index, start = self.count, self.offset
                self.count = index + 1
                self.offset = end = start + len(chunk)
                return [Frame(index, start, end, self._head_name, data)]
        frames: list[Frame] = []
        if _CR in chunk:
            self._read_lines(chunk, frames)
            return frames
        blocks = chunk.split(b"\n\n")
        rest = blocks.pop()
        for block in blocks:
            # Nearly every event is one data line, perhaps after a name; those skip the line-by-line state.
            name, line = b"", block
            if block[:7] == b"event: ":
                name, _, line = block.partition(b"\n")
            if self._length or self._unfinished_line or line[:6] != b"data: " or _LF in line:
                self._read_lines(block + b"\n\n", frames)
                continue
            self._head, self._head_name = block[: len(block) - len(line) + 6], name[7:].decode("utf-8", "replace")
            frames.append(self.next_frame(len(block) + 2, line[6:], self._head_name))
        if rest:
            self._read_lines(rest, frames)
        return frames

    def close(self) -> list[Frame]:
        frames: list[Frame] = []
        for line in bytes(self._unfinished_line).splitlines(keepends=True):
            self._read_line(line, frames)
        self._dispatch(frames)
        return frames

    def _read_lines(self, chunk: bytes, frames: list[Frame]) -> None:
        self._head = None
        self._unfinished_line += chunk
        if _LF not in chunk and _CR not in chunk:
            return
        lines = bytes(self._unfinished_line).splitlines(keepends=True)
        # A final CR waits too: it may be half of a CRLF.
        self._unfinished_line = bytearray(b"" if lines[-1].endswith(b"\n") else lines.pop())
        for line in lines:
            self._read_line(line, frames)

    def _read_line(self, raw: bytes, frames: list[Frame]) -> None:
        line = raw.rstrip(b"\r\n")
        field = line.lstrip()
        if not field:
            self._length += len(raw)
            self._dispatch(frames)
            return
        if field.startswith(b"data:"):
            value = field[5:].removeprefix(b" ")
            if self._data and (self._is_bare or self._begins_another(value)):
                self._dispatch(frames)
            self._data.append(value)
        elif field.startswith(b"event:"):
            if self._data and (self._name or self._is_bare):
                self._dispatch(frames)
            self._name = field[6:].removeprefix(b" ").decode("utf-8", "replace")
        elif not field.startswith(_IGNORED_FIELDS):
            if self._data and self._stands_apart(line):
                self._dispatch(frames)
            self._is_bare = self._is_bare or not self._data
            self._data.append(line)
        self._has_lines = True
        self._length += len(raw)

    def _begins_another(self, value: bytes) -> bool:
        """No JSON text has `{` straight after `}`, so this never splits a true multi-line event."""
        return self._data[-1].rstrip().endswith(_WHOLE_ENDINGS) and value.lstrip().startswith(_WHOLE_OPENINGS)

    def _stands_apart(self, line: bytes) -> bool:
        """Whether a line with no field name begins a frame, as in JSON lines under a note or a code fence."""
        first, last = self._data[0], self._data[-1]
        if not self._is_bare:
            # An indented payload has a `}` at the end of many lines.
            return last.endswith(_WHOLE_ENDINGS) and not first[-8:].rstrip().endswith(_OPEN_ENDINGS)
        if not first.startswith((b"{", b"[")):
            return line.startswith(b"{")
        return last.endswith(b"}") and not last[:1].isspace() and line[0] not in b" \t,]}"

    def _dispatch(self, frames: list[Frame]) -> None:
        if self._has_lines:
            frames.append(self.next_frame(self._length, b"\n".join(self._data), self._name))
            self._length, self._name, self._data = 0, "", []
            self._has_lines = self._is_bare = False
