"""What the scanner gives back beside plain text."""

from dataclasses import dataclass


@dataclass(slots=True)
class LeakedCall:
    family: str
    name: str
    arguments_text: str
    # Where its markup began.
    frame: int = 0


@dataclass(slots=True)
class LeakedFragment:
    """Markup that holds no call. Its text is given back as well."""

    marker: str
    problem: str
    frame: int


@dataclass(slots=True)
class LeakGrew:
    """More of a call whose markup is still open. A `LeakedCall` or a `LeakFailed` follows."""

    family: str
    name: str
    arguments_text: str


@dataclass(slots=True)
class LeakFailed:
    """The markup that was growing holds no call after all."""


Scanned = str | LeakedCall | LeakedFragment | LeakGrew | LeakFailed
