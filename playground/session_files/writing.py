"""A session file as bytes: with every value in its place, or with repeated bytes written once."""

import json
import re
from codecs import iterdecode
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from pydantic import BaseModel

from playground.session_files.format import Body, FileRun, SessionFile, Shared
from playground.session_files.shared_values import SharedReader, shared_uses
from translators.limits import MAX_IMPORT_BYTES, MEGABYTE
from translators.reading.documents import has_too_many_values

# A file that shares nothing has every field where a program written for version 1 looks for it.
_INLINE_VERSION = 1
_LARGE_BYTES = 5 * MEGABYTE
_SLICE_BYTES = 64 * 1024
_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")


def write_compact(file: SessionFile) -> bytes:
    data = _write_compact(file)
    if len(data) < _LARGE_BYTES or data.isascii():
        return data
    # One emoji makes Python hold all of a text in four times the memory, and take as much longer to decode it.
    slices = iterdecode((data[at : at + _SLICE_BYTES] for at in range(0, len(data), _SLICE_BYTES)), "utf-8")
    escaped = b"".join([_NOT_ASCII.sub(lambda run: json.dumps(run[0])[1:-1], text).encode() for text in slices])
    return escaped if len(escaped) <= min(len(data) * 1.05, MAX_IMPORT_BYTES) else data


def _write_compact(file: SessionFile) -> bytes:
    members = _head(file) | {
        "runs": _array(map(_run, file.runs), 1),
        "shared": _array(([json.dumps(value, separators=(",", ":")).encode()] for value in file.shared), 1),
        "pieces": _array(([piece.model_dump_json().encode()] for piece in file.pieces), 1),
    }
    return b"".join([*_object(members, 0), b"\n"])


def write_inline(file: SessionFile) -> bytes | None:
    """None if import would refuse it for its size."""
    values = SharedReader(file)
    if sum(values.sizes[value.shared] for _, _, value in shared_uses(file)) > MAX_IMPORT_BYTES:
        return None
    runs = _array((_run(run, values) for run in file.runs), 1)
    data = bytearray()
    version = _INLINE_VERSION if file.kind == "playground" else file.version
    for stretch in _object(_head(file) | {"version": [b"%d" % version], "runs": runs}, 0):
        data += stretch
        if len(data) >= MAX_IMPORT_BYTES:
            return None
    return None if has_too_many_values(data.decode()) else bytes(data + b"\n")


def _head(file: SessionFile) -> dict[str, Iterable[bytes]]:
    names = {"format", "version", "title", *([] if file.kind == "playground" else ["kind", "search"])}
    return _plain(file, names) | {"inputs": _dump(file.inputs, 1)}


def _run(run: FileRun, values: SharedReader | None = None) -> Iterator[bytes]:
    exchanges = (_dump(_in_place(exchange, values), 4) for exchange in run.exchanges)
    members = {"inputs": _dump(_in_place(run, values).inputs, 3), "exchanges": _array(exchanges, 3)}
    return _object(_plain(run, {"number", "created_at", "trials"}) | members, 2)


def _in_place(part: Any, values: SharedReader | None) -> Any:
    if values is None:
        return part
    read = {field: values.read(part, field) for field, value in part if isinstance(value, Shared)}
    return part.model_copy(
        update={name: Body.of(each) if isinstance(each, bytes) else each for name, each in read.items()}
    )


# The document is put together here, a run or an exchange at a time. One call for all of it would hold the
# interpreter, and so every stream, for as long as it took.


def _plain(part: BaseModel, names: set[str]) -> dict[str, Iterable[bytes]]:
    fields = part.model_dump(mode="json", include=names)
    return {name: [json.dumps(value, ensure_ascii=False).encode()] for name, value in fields.items()}


def _dump(part: BaseModel, depth: int) -> Iterator[bytes]:
    yield part.model_dump_json(indent=1).encode().replace(b"\n", b"\n" + b" " * depth)


def _object(members: dict[str, Iterable[bytes]], depth: int) -> Iterator[bytes]:
    return _enclose(b"{}", (chain([b'"%s": ' % name.encode()], value) for name, value in members.items()), depth)


def _array(items: Iterable[Iterable[bytes]], depth: int) -> Iterator[bytes]:
    return _enclose(b"[]", items, depth)


def _enclose(brackets: bytes, items: Iterable[Iterable[bytes]], depth: int) -> Iterator[bytes]:
    margin, comma = b"\n" + b" " * depth, b""
    yield brackets[:1]
    for item in items:
        yield comma + margin + b" "
        yield from item
        comma = b","
    yield (margin if comma else b"") + brackets[1:]
