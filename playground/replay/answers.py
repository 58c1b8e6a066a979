"""A recorded response, in the form in which it is sent again."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from translators.json_text import JsonError, load_json
from translators.registry import DIALECTS, simulation_of

# These described the recorded connection, or a body that has since been inflated.
_STALE_HEADER = re.compile(
    r"content-(encoding|length|md5|digest)|transfer-encoding|connection|keep-alive|trailer|upgrade|alt-svc|proxy-.*"
)
_HEADER_NAME = re.compile(r"[a-z0-9!#$%&'*+.^_`|~-]+")
_CONTROLS = re.compile(r"[\x00-\x1f\x7f]")
_ORIGIN = re.compile(r"(?:[a-z][a-z0-9+.-]*+:)?(?:[/\\]{2,}+[^/?#]*+)?[/\\]*+", re.IGNORECASE)
_BODILESS = (204, 304)


@dataclass(frozen=True)
class Answer:
    # None if no response came.
    status: int | None
    headers: Sequence[tuple[bytes, bytes]] = ()
    body: bytes = b""
    # Each chunk's length and time. Times are in milliseconds since the request, or None where they are not known.
    chunks: Sequence[tuple[int, float | None]] = ()
    wait_ms: float | None = None
    duration_ms: float | None = None
    # Whether the connection is dropped after the last chunk.
    breaks: bool = False

    def __post_init__(self) -> None:
        if self.status in _BODILESS:
            vars(self).update(body=b"", chunks=())
        elif not self.chunks:
            vars(self).update(chunks=[(len(self.body), self.duration_ms)])


def headers_for(recorded: Mapping[str, str], body: bytes, dialect: str | None) -> list[tuple[bytes, bytes]]:
    headers = {name.lower(): _CONTROLS.sub(" ", value).strip() for name, value in recorded.items()}
    if location := headers.get("location"):
        # An SDK that follows the redirect must come back here, and not go to the provider.
        headers["location"] = _ORIGIN.sub("/", location, count=1)
    if body and dialect and "content-type" not in headers:
        headers["content-type"] = _type_of(body, dialect)
    return [
        (name.encode(), value.encode(errors="replace"))
        for name, value in headers.items()
        if _HEADER_NAME.fullmatch(name) and not _STALE_HEADER.fullmatch(name)
    ]


def _type_of(body: bytes, dialect: str) -> str:
    """For a capture that came without its headers."""
    try:
        load_json(body, lenient=True)
    except JsonError:
        return simulation_of(DIALECTS[dialect]).stream_type
    return "application/json"
