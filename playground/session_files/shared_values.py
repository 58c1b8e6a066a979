"""The values that a session file holds once: cut into pieces on writing, and put together again on reading."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from pydantic import TypeAdapter, ValidationError

from playground.session_files.faults import first_fault, parse_document
from playground.session_files.format import Blocks, Body, FileInputs, SessionFile, Shared
from playground.storage.cutting import cut
from translators.conversation import Conversation
from translators.errors import InputError
from translators.findings import Finding
from translators.reply import Reply

# A shorter value stays in its place, where it is easier to read.
MIN_SHARED_BYTES = 1_000
KINDS: dict[str, Any] = {
    "inputs": FileInputs,
    "conversation": Conversation,
    "request_body": Body,
    "request_findings": list[Finding],
    "response_body": Body,
    "reply": Reply,
    "blocks": Blocks,
}
_BARE_QUOTE = re.compile(rb'"(?<!\\")')


class SharedWriter:
    def __init__(self) -> None:
        self._values: dict[tuple[int, ...], int] = {}
        self._pieces: dict[bytes, int] = {}

    def add(self, data: bytes) -> Shared:
        pieces = (part for piece in cut(data) for part in _around_long_strings(piece))
        value = tuple(self._pieces.setdefault(piece, len(self._pieces)) for piece in pieces)
        return Shared(shared=self._values.setdefault(value, len(self._values)))

    def fields(self) -> dict[str, Any]:
        return {"shared": list(map(list, self._values)), "pieces": list(map(Body.of, self._pieces))}


def _around_long_strings(data: bytes) -> Iterator[bytes]:
    """Dialects wrap the same long text differently, so it gets a piece of its own. Any cut at a quote is safe."""
    start = opened = 0
    for quote in _BARE_QUOTE.finditer(data):
        if quote.start() - opened >= MIN_SHARED_BYTES:
            yield from filter(None, (data[start:opened], data[opened : quote.start()]))
            start = quote.start()
        opened = quote.end()
    yield data[start:]


class SharedReader:
    """Gives a field's value in either form. Nothing is kept, since all the values together can be very large."""

    def __init__(self, file: SessionFile) -> None:
        self._values, self._is_trusted = file.shared, file._is_trusted
        self._pieces = [piece.data for piece in file.pieces]
        self.sizes = [self._size_of(position) for position in range(len(file.shared))]

    def read(self, part: Any, field: str, place: str = "") -> Any:
        """`part` is a run or an exchange, and `place` its pointer. A body comes as bytes."""
        value = getattr(part, field)
        if not isinstance(value, Shared):
            return value.data if isinstance(value, Body) else value
        data = b"".join([self._pieces[piece] for piece in self._values[value.shared]])
        if KINDS[field] is Body:
            return data
        if self._is_trusted:
            return adapter_for(field).validate_json(data)
        try:
            return adapter_for(field).validate_python(parse_document(data))
        except ValidationError as error:
            raise first_fault(error, f"{place}/{field}") from None
        except InputError as error:
            raise InputError(f"Its shared value cannot be read: {error}", pointer=f"{place}/{field}") from None

    def _size_of(self, position: int) -> int:
        try:
            return sum(len(self._pieces[piece]) for piece in self._values[position])
        except IndexError:
            reason = f"This names a piece that is not there: the file has {len(self._pieces):,}, counted from 0."
            raise InputError(reason, pointer=f"/shared/{position}") from None


@cache
def adapter_for(field: str) -> TypeAdapter[Any]:
    return TypeAdapter(KINDS[field])


def shared_uses(file: SessionFile) -> Iterator[tuple[str, str, Shared]]:
    """Each field that stands for a shared value: its pointer, its name and what it holds."""
    for index, run in enumerate(file.runs):
        exchanges = ((f"/runs/{index}/exchanges/{at}", exchange) for at, exchange in enumerate(run.exchanges))
        for place, part in ((f"/runs/{index}", run), *exchanges):
            yield from ((f"{place}/{field}", field, value) for field, value in part if isinstance(value, Shared))
