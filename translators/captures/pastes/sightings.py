"""What can be seen of an exchange in a paste, in the order of the text."""

from dataclasses import dataclass, field

from translators.reading.pastes import BrokenError, Gap
from translators.values import JsonObject


@dataclass(frozen=True)
class Envelope:
    """What stood around a body."""

    url: str = ""
    headers: dict[str, str] = field(default_factory=dict)
    status: int | None = None
    # Whether the words before it call it an error.
    is_error: bool = False


@dataclass(frozen=True)
class SeenRequest:
    body: JsonObject
    envelope: Envelope
    # The end of the address, where only an SDK's method shows it.
    route: str = ""
    model: str = ""
    # The body's own bytes, where the paste holds them.
    exact: bytes | None = None
    # An SDK's arguments, which a log may repeat in the form in which they were sent.
    is_call: bool = False


@dataclass(frozen=True)
class SeenFrame:
    payload: JsonObject
    dialect: str | None
    # The class that it was printed as.
    kind: str = ""
    # For one that was built from a message or a call, with no provider's envelope: the note that says so.
    rebuilding: str = ""


@dataclass(frozen=True)
class SeenFailure:
    body: JsonObject
    status: int | None


@dataclass(frozen=True)
class SeenFault:
    """A request or a reply that is there, and cannot be read."""

    fault: Gap | BrokenError


class SeenDone:
    pass


Sighting = SeenRequest | SeenFrame | SeenFailure | SeenFault | SeenDone
