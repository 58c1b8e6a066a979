"""A server, and what comes of asking it. Nothing here needs the database or the MCP SDK."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import PurePath
from typing import Literal
from urllib.parse import urlsplit

from translators.values import JsonObject, Value


@dataclass(frozen=True)
class Server:
    # Safe in a URL. It changes with the server's address, so that an approval never follows a name to another host.
    key: str
    name: str
    url: str = field(default="", repr=False)
    headers: Mapping[str, str] = field(default_factory=dict, repr=False, hash=False)
    command: tuple[str, ...] = field(default=(), repr=False)
    environment: Mapping[str, str] = field(default_factory=dict, repr=False, hash=False)
    folder: str | None = None
    # Why it cannot be used; empty when all is well.
    problem: str = ""

    @property
    def is_program(self) -> bool:
        return bool(self.command)

    @property
    def place(self) -> str:
        """The program or the host. Arguments and paths are left out, since they may hold a key."""
        return PurePath(self.command[0]).name if self.command else urlsplit(self.url).netloc.rpartition("@")[2]


def make_key(kind: str, *identity: str) -> str:
    return f"{kind}-{sha256(repr(identity).encode()).hexdigest()[:16]}"


class Message(Value):
    direction: Literal["sent", "received"]
    # Since the call began.
    at_ms: float
    text: str


class Report(Value):
    elapsed_ms: float = 0
    # Why there is no answer; empty if there is one.
    failure: str = ""
    # The end of a program's standard error.
    stderr: str = ""
    notes: tuple[str, ...] = ()


class Outcome(Report):
    """Of one call. A tool that ran and reported an error has a `result` with `isError`, and no `failure`."""

    result: JsonObject | None = None
    messages: tuple[Message, ...] = ()


class Listing(Report):
    # As the server wrote them, from all pages.
    tools: tuple[JsonObject, ...] = ()
    protocol_version: str = ""
