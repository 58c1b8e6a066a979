"""A request's body as it is matched."""

from playground.base.endings import Ending, ExchangeEnded
from playground.connections.inflating import Inflater
from translators.limits import MAX_IMPORT_BYTES, MEGABYTE


class RequestBody:
    """Inflates and collects it. What cannot be read raises `ExchangeEnded`."""

    def __init__(self, content_encoding: str) -> None:
        self._inflater = Inflater(content_encoding)
        self._data = bytearray()

    def feed(self, raw: bytes) -> None:
        for piece in self._inflater.feed(raw):
            self._data += piece
            if len(self._data) > MAX_IMPORT_BYTES:
                reason = f"The body is past the limit of {MAX_IMPORT_BYTES // MEGABYTE} MB for a recorded request."
                raise ExchangeEnded(Ending.TOO_LARGE, reason)

    def __bytes__(self) -> bytes:
        return bytes(self._data)
