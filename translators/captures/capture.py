"""One exchange that happened somewhere else."""

from dataclasses import dataclass, field
from datetime import datetime

from translators.text import well_formed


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
    started_at: datetime | None = None
    # From the start until the response began, and until it ended.
    wait_ms: float | None = None
    duration_ms: float | None = None
    # Each read of the response body: its length, and the milliseconds since the start. They add up to the body.
    chunks: tuple[tuple[int, float | None], ...] = ()

    def __post_init__(self) -> None:
        """A file's escapes can spell half of a surrogate pair, which can be neither stored nor shown."""
        vars(self).update(
            url=well_formed(self.url),
            request_headers=_well_formed_headers(self.request_headers),
            response_headers=_well_formed_headers(self.response_headers),
            model=well_formed(self.model),
            notes=tuple(map(well_formed, self.notes)),
        )


def _well_formed_headers(headers: dict[str, str]) -> dict[str, str]:
    return {well_formed(name): well_formed(value) for name, value in headers.items()}


def join_headers(pairs: list[tuple[str, str]]) -> dict[str, str]:
    """Join repeated headers, as HTTP allows, and leave out HTTP/2's pseudo-headers."""
    values: dict[str, list[str]] = {}
    for name, value in pairs:
        if (key := name.strip().lower()) and not key.startswith(":"):
            values.setdefault(key, []).append(value.strip())
    return {name: ", ".join(repeats) for name, repeats in values.items()}
