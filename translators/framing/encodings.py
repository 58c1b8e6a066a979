"""Captures saved with a byte order mark. They are framed as UTF-8, and the offsets still count the saved bytes."""

import codecs

from translators.framing.frame import Frame, Splitter

MARKS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


class MarkedSplitter:
    """Takes the bytes that follow `mark`."""

    def __init__(self, mark: bytes, inner: Splitter) -> None:
        self._encoding = MARKS[mark]
        self._decoder = None if mark == codecs.BOM_UTF8 else codecs.getincrementaldecoder(self._encoding)("replace")
        self._inner = inner
        self._unframed = bytearray()
        self._start = 0
        self._end = len(mark)

    def feed(self, chunk: bytes) -> list[Frame]:
        if self._decoder:
            chunk = self._decoder.decode(chunk).encode()
            self._unframed += chunk
        return [self._place(frame) for frame in self._inner.feed(chunk)]

    def close(self) -> list[Frame]:
        return [self._place(frame) for frame in self._inner.close()]

    def _place(self, frame: Frame) -> Frame:
        length = frame.end - frame.start
        if self._decoder:
            text = self._unframed[:length].decode(errors="ignore")
            del self._unframed[:length]
            length = len(text.encode(self._encoding))
        self._end += length
        frame.start, frame.end, self._start = self._start, self._end, self._end
        return frame
