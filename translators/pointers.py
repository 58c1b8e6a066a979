"""JSON pointers (RFC 6901), which is how findings name a place."""

from typing import Any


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
        elif isinstance(value, list) and step.isascii() and step.isdigit():
            value = value[int(step)]
        else:
            raise LookupError(pointer)
    return value
