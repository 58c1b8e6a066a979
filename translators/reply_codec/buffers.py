"""Parts while they are being written. A reader keeps these under its dialect's own keys."""

from dataclasses import dataclass, field

from translators.parts import ToolCall
from translators.untyped import as_string
from translators.values import JsonObject


@dataclass(slots=True, eq=False)
class PartBuffer:
    part: int
    # The frame that opened it.
    frame: int
    opaque: JsonObject
    fragments: list[str] = field(default_factory=list)
    # The first half of a surrogate pair, waiting for the next fragment.
    half_pair: str = ""

    @property
    def text(self) -> str:
        return "".join(self.fragments)


@dataclass(slots=True, eq=False)
class TextBuffer(PartBuffer):
    has_leaked_call: bool = False


@dataclass(slots=True, eq=False)
class ReasoningBuffer(PartBuffer):
    pass


@dataclass(slots=True, eq=False)
class NativeBuffer(PartBuffer):
    kind: str = ""


@dataclass(slots=True, eq=False)
class CallBuffer(PartBuffer):
    id: str = ""
    provider_id: str | None = None
    # As the wire spells it.
    name: str = ""
    recovered_from: str | None = None
    # Its fragments are plain text for a custom tool, not JSON.
    is_free_form: bool = False
    # The provider says that the tool is a member of one of its own sets.
    is_of_toolset: bool = False
    # Where a second object began straight after a first, which is where `{…}{…}` comes from.
    second_object_frame: int | None = None
    # The protocol has said that the call is complete.
    is_signalled: bool = False
    ended: ToolCall | None = None
    has_late_fragments: bool = False
    is_withdrawn: bool = False

    @property
    def namespace(self) -> str:
        return as_string(self.opaque.get("namespace"))
