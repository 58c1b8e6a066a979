"""AWS's binary event stream. A frame that fails its checksum is kept, and says so in `damage`."""

import struct
from zlib import crc32

from translators.framing.frame import Frame, Tiling

_PRELUDE = struct.Struct(">III")
_CHECKSUM_BYTES = 4
_OVERHEAD = _PRELUDE.size + _CHECKSUM_BYTES
_FIXED_VALUE_BYTES = {0: 0, 1: 0, 2: 1, 3: 2, 4: 4, 5: 8, 8: 8, 9: 16}
_SIZED_TYPES = (6, 7)


class EventStreamSplitter(Tiling):
    def __init__(self) -> None:
        super().__init__()
        self._buffer = bytearray()
        # Bytes at the front of the buffer that begin no frame.
        self._skipped = 0
        # A stream repeats one header block for every delta.
        self._last_block = b""
        self._last_labels = _read_labels(b"")

    def feed(self, chunk: bytes) -> list[Frame]:
        buffer, frames = self._buffer, []
        # A chunk is usually one whole message, which needs no buffering.
        if not buffer and len(chunk) >= _OVERHEAD:
            total, header_bytes, checksum = _PRELUDE.unpack_from(chunk)
            if header_bytes + _OVERHEAD <= total == len(chunk) and crc32(chunk[:8]) == checksum:
                return [self._read_message(chunk, header_bytes)]
        buffer += chunk
        while len(buffer) - self._skipped >= _PRELUDE.size:
            at = self._skipped
            total, header_bytes, checksum = _PRELUDE.unpack_from(buffer, at)
            if total < header_bytes + _OVERHEAD or crc32(buffer[at : at + 8]) != checksum:
                self._skipped += 1
            elif at:
                frames.append(self._take_damaged(at, "its length fields fail their checksum"))
            elif len(buffer) >= total:
                frames.append(self._read_message(bytes(buffer[:total]), header_bytes))
                del buffer[:total]
            else:
                break
        return frames

    def close(self) -> list[Frame]:
        damage = "its length fields fail their checksum" if self._skipped else "it ends before its stated length"
        return [self._take_damaged(len(self._buffer), damage)] if self._buffer else []

    def _take_damaged(self, length: int, damage: str) -> Frame:
        frame = self.next_frame(length, bytes(self._buffer[:length]))
        del self._buffer[:length]
        frame.binary, frame.damage, self._skipped = True, damage, 0
        return frame

    def _read_message(self, message: bytes, header_bytes: int) -> Frame:
        payload_start = _PRELUDE.size + header_bytes
        block = message[_PRELUDE.size : payload_start]
        if block != self._last_block:
            self._last_block, self._last_labels = block, _read_labels(block)
        name, error_message, damage, is_error = self._last_labels
        if crc32(message[:-_CHECKSUM_BYTES]) != int.from_bytes(message[-_CHECKSUM_BYTES:]):
            damage, is_error = "its content fails its checksum", False
        data, index, start = message[payload_start:-_CHECKSUM_BYTES] or error_message, self.count, self.offset
        self.count, self.offset = index + 1, start + len(message)
        return Frame(index, start, self.offset, name, data, True, damage, is_error)


def _read_labels(block: bytes) -> tuple[str, bytes, str, bool]:
    """Return the frame's name, its error message, what is wrong with its headers, and whether it is an error."""
    headers = _read_headers(block)
    if headers is None:
        return "", b"", "its headers are malformed", False
    name = headers.get(":event-type") or headers.get(":exception-type") or headers.get(":error-code", "")
    return name, headers.get(":error-message", "").encode(), "", headers.get(":message-type") in ("exception", "error")


def _read_headers(block: bytes) -> dict[str, str] | None:
    """Return the text headers, or None if the block is malformed."""
    headers, at = {}, 0
    while at < len(block):
        type_at = at + 1 + block[at]
        if type_at >= len(block):
            return None
        name, value_type = block[at + 1 : type_at], block[type_at]
        if value_type in _SIZED_TYPES:
            at = type_at + 3 + int.from_bytes(block[type_at + 1 : type_at + 3])
            headers[name.decode(errors="replace")] = block[type_at + 3 : at].decode(errors="replace")
        elif value_type in _FIXED_VALUE_BYTES:
            at = type_at + 1 + _FIXED_VALUE_BYTES[value_type]
        else:
            return None
    return headers if at == len(block) else None
