"""Undoes a body's `content-encoding` in bounded steps, so that a bomb costs no more memory than its reader takes."""

import sys
import zlib
from collections.abc import Iterator

from playground.base.endings import Ending, ExchangeEnded

STEP_BYTES = 64 * 1024
# The libraries copy what is left of their input at every step, so they get little at a time.
_INPUT_BYTES = 16 * 1024
_GZIP_OPENING = 0x1F


class Inflater:
    """For one body. Damaged data and an unknown encoding raise `ExchangeEnded`."""

    def __init__(self, content_encoding: str) -> None:
        names = (name.strip() for name in content_encoding.lower().split(","))
        self._name = ", ".join(name for name in names if name not in ("", "identity"))
        if self._name and self._name not in _READERS:
            reason = f"The body is compressed as {self._name[:60]!r}. Toolwire reads gzip, deflate, zstd and br."
            raise ExchangeEnded(Ending.BROKEN, reason)
        self._reader = _READERS[self._name]() if self._name else None

    def feed(self, raw: bytes) -> Iterator[bytes]:
        """Yield what the next bytes of the body hold. Take all of it before feeding more."""
        if self._reader is None:
            yield from _slices(raw, STEP_BYTES)
            return
        try:
            for piece in _slices(raw, _INPUT_BYTES):
                yield from filter(None, self._reader.read(piece))
        except self._reader.error as error:
            raise ExchangeEnded(Ending.BROKEN, f"The body's {self._name} compression is damaged ({error}).") from error


def _slices(data: bytes, size: int) -> Iterator[bytes]:
    return (data[start : start + size] for start in range(0, len(data), size))


class _Zlib:
    """Servers mix up gzip, zlib and bare deflate, so the first byte decides."""

    error = zlib.error

    def __init__(self) -> None:
        self._member: zlib._Decompress | None = None
        self._has_ended = False

    def read(self, raw: bytes) -> Iterator[bytes]:
        while raw and not self._has_ended:
            if self._member is None or (self._member.eof and raw[0] == _GZIP_OPENING):
                has_header = raw[0] == _GZIP_OPENING or raw[0] & 0x0F == zlib.DEFLATED
                self._member = zlib.decompressobj(zlib.MAX_WBITS | 32 if has_header else -zlib.MAX_WBITS)
            elif self._member.eof:
                # Like browsers, pass over the padding that some servers add.
                self._has_ended = True
                return
            while not self._member.eof and (piece := self._member.decompress(raw, STEP_BYTES)):
                yield piece
                raw = self._member.unconsumed_tail
            raw = self._member.unused_data


class _Zstd:
    def __init__(self) -> None:
        if sys.version_info >= (3, 14):
            from compression import zstd
        else:
            from backports import zstd

        self.error = zstd.ZstdError
        self._start_frame = zstd.ZstdDecompressor
        self._frame = self._start_frame()

    def read(self, raw: bytes) -> Iterator[bytes]:
        while raw or not self._frame.needs_input:
            yield self._frame.decompress(raw, STEP_BYTES)
            raw = b""
            if self._frame.eof:
                raw, self._frame = self._frame.unused_data, self._start_frame()


class _Brotli:
    def __init__(self) -> None:
        import brotli

        self.error = brotli.error
        self._stream = brotli.Decompressor()

    def read(self, raw: bytes) -> Iterator[bytes]:
        # Its buffer grows in blocks until it is past the limit, so the limit is set lower.
        while piece := self._stream.process(raw, output_buffer_limit=STEP_BYTES // 4):
            yield piece
            raw = b""


_READERS: dict[str, type[_Zlib | _Zstd | _Brotli]] = {
    "gzip": _Zlib,
    "x-gzip": _Zlib,
    "deflate": _Zlib,
    "zstd": _Zstd,
    "br": _Brotli,
}
