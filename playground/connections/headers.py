"""Extra request headers, as a user gives them. No message quotes a value."""

import re
from collections.abc import Iterable, Mapping

from translators.errors import InputError

_NAME = re.compile(r"[A-Za-z0-9!#$%&'*+.^_`|~-]+")
_VALUE = re.compile(r"[ -~]*")
_TRANSPORT_HEADERS = {"host", "content-length", "transfer-encoding", "connection", "accept-encoding"}


def read_header_lines(lines: Iterable[str], *, called: str = "Line") -> dict[str, str]:
    headers = {}
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        name, _, value = map(str.strip, line.partition(":"))
        if not (value and _NAME.fullmatch(name) and _VALUE.fullmatch(value)):
            raise InputError(f"{called} {number} is not of the form Name: value, in ASCII.")
        if fault := fault_in_headers({name: value}):
            raise InputError(f"{called} {number}: {fault}")
        headers[name.lower()] = value
    return headers


def fault_in_headers(headers: Mapping[str, str]) -> str:
    """A sentence, or nothing."""
    for number, (name, value) in enumerate(headers.items(), 1):
        if not (_NAME.fullmatch(name) and _VALUE.fullmatch(value)):
            return f"Header {number} holds a character that HTTP does not allow there."
        if name.lower() in _TRANSPORT_HEADERS:
            return f"{name} is set by Toolwire and cannot be changed."
    return ""
