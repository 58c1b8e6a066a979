"""One exchange that happened somewhere else."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Capture:
    """Whatever the file did not hold is empty or None. Header names are in lower case."""

    url: str = ""
    request_headers: dict[str, str] = field(default_factory=dict)
    request_body: bytes | None = None
    status: int | None = None
    response_headers: dict[str, str] = field(default_factory=dict)
    response_body: bytes | None = None
    # None where the bytes cannot tell.
    dialect: str | None = None
    provider: str | None = None
    model: str = ""
    # What was dropped, skipped or converted on the way in.
    notes: tuple[str, ...] = ()


def join_headers(pairs: list[tuple[str, str]]) -> dict[str, str]:
    """Join repeated headers, as HTTP allows, and leave out HTTP/2's pseudo-headers."""
    values: dict[str, list[str]] = {}
    for name, value in pairs:
        if (key := name.strip().lower()) and not key.startswith(":"):
            values.setdefault(key, []).append(value.strip())
    return {name: ", ".join(repeats) for name, repeats in values.items()}
