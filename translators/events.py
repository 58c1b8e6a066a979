"""What a frame means, whatever its dialect.

`frame` is the index of the frame that caused the event. `part` is a key that all the events of one part share,
so that calls can interleave. These are made for every delta, so they are plain dataclasses.
"""

from dataclasses import dataclass

from translators.findings import Finding
from translators.parts import ToolCall
from translators.reply import ReplyError, StopReason, Usage


@dataclass(slots=True)
class TextDelta:
    frame: int
    part: int
    text: str


@dataclass(slots=True)
class ReasoningDelta:
    """The text is empty when the reasoning is encrypted or has only begun: the event still shows activity."""

    frame: int
    part: int
    text: str


@dataclass(slots=True)
class NativeStarted:
    frame: int
    part: int
    kind: str


@dataclass(slots=True)
class CallStarted:
    """Sent again for the same part if the name or the id arrives in pieces."""

    frame: int
    part: int
    id: str
    provider_id: str | None
    name: str
    recovered_from: str | None = None


@dataclass(slots=True)
class ArgumentsDelta:
    """One fragment as it arrived. After a mend, the fragments joined differ from the finished call's text.

    So do those of a free-form call: they are its plain text, which the finished call holds as `{"input": …}`.
    """

    frame: int
    part: int
    text: str


@dataclass(slots=True)
class CallEnded:
    """Sent once for every call that started, also when the stream is cut, unless it is withdrawn."""

    frame: int
    part: int
    call: ToolCall


@dataclass(slots=True)
class CallWithdrawn:
    """Markup that began as a leaked call holds none. Forget the part: its text follows, and its id is free again."""

    frame: int
    part: int


@dataclass(slots=True)
class UsageReported:
    frame: int
    usage: Usage


@dataclass(slots=True)
class Stopped:
    frame: int
    reason: StopReason
    provider_reason: str | None


@dataclass(slots=True)
class Failed:
    frame: int
    error: ReplyError


@dataclass(slots=True)
class Found:
    frame: int
    finding: Finding


Event = (
    TextDelta
    | ReasoningDelta
    | NativeStarted
    | CallStarted
    | ArgumentsDelta
    | CallEnded
    | CallWithdrawn
    | UsageReported
    | Stopped
    | Failed
    | Found
)
