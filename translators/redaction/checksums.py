"""Keeps an AWS event stream's checksums true, so that a redaction does not look like damage."""

import struct
from zlib import crc32

_LENGTHS = struct.Struct(">II")
CHECKSUM_BYTES = 4
PRELUDE_BYTES = _LENGTHS.size + CHECKSUM_BYTES


def is_event_stream(opening: bytes) -> bool:
    return opening.startswith(b"\x00")


def payload_start(body: bytes, message_start: int) -> int:
    return message_start + PRELUDE_BYTES + int(_LENGTHS.unpack_from(body, message_start)[1])


def write_message(headers: bytes, payload: bytes) -> bytes:
    lengths = _LENGTHS.pack(PRELUDE_BYTES + len(headers) + len(payload) + CHECKSUM_BYTES, len(headers))
    message = lengths + crc32(lengths).to_bytes(CHECKSUM_BYTES) + headers + payload
    return message + crc32(message).to_bytes(CHECKSUM_BYTES)


class ChecksumMender:
    """Follows a stream that is masked as it passes. A checksum moves by what the mask changed: a bad one stays bad."""

    def __init__(self) -> None:
        self._length_field = b""
        self._at = self._received_sum = self._masked_sum = 0

    def mend(self, received: bytes, masked: bytes) -> bytes:
        if not self._at and received == masked and int.from_bytes(received[:4]) == len(received) >= PRELUDE_BYTES:
            return masked
        mended, at = bytearray(masked), 0
        while at < len(received):
            self._length_field += received[at : at + 4 - len(self._length_field)]
            total = max(int.from_bytes(self._length_field), PRELUDE_BYTES)
            if (content := min(total - CHECKSUM_BYTES - self._at, len(received) - at)) > 0:
                self._received_sum = crc32(received[at : at + content], self._received_sum)
                self._masked_sum = crc32(masked[at : at + content], self._masked_sum)
                at, self._at = at + content, self._at + content
                continue
            change = (self._received_sum ^ self._masked_sum).to_bytes(CHECKSUM_BYTES)
            mended[at] ^= change[self._at - total]
            at, self._at = at + 1, self._at + 1
            if self._at == total:
                self._length_field = b""
                self._at = self._received_sum = self._masked_sum = 0
        return bytes(mended)
