"""JSON pointers (RFC 6901), which is how findings name a place."""

import re
from collections.abc import Iterator
from typing import Any

# Bounded, because Python refuses to read a number of thousands of digits.
_INDEX = re.compile(r"[0-9]{1,18}")


def join_pointer(pointer: str, *steps: str | int) -> str:
    return pointer + "".join("/" + str(step).replace("~", "~0").replace("/", "~1") for step in steps)


def split_pointer(pointer: str) -> list[str]:
    return [step.replace("~1", "/").replace("~0", "~") for step in pointer.split("/")[1:]]


def resolve_pointer(document: Any, pointer: str) -> Any:
    """Return the value at `pointer`, or raise `LookupError`."""
    value = document
    for step in split_pointer(pointer):
        if isinstance(value, dict):
            value = value[step]
        elif isinstance(value, list) and _INDEX.fullmatch(step):
            value = value[int(step)]
        else:
            raise LookupError(pointer)
    return value


def is_within(pointer: str, ancestor: str) -> bool:
    return pointer == ancestor or pointer.startswith(ancestor + "/")


def enclosing_pointers(pointer: str) -> Iterator[str]:
    """Yield `pointer`, then each of its ancestors, ending with the root."""
    while pointer:
        yield pointer
        pointer = pointer.rpartition("/")[0]
    yield ""


def nearest_existing(document: Any, pointer: str) -> str:
    """Return `pointer`, or its closest ancestor that `document` has."""
    while True:
        try:
            resolve_pointer(document, pointer)
        except LookupError:
            pointer = pointer.rpartition("/")[0]
        else:
            return pointer
