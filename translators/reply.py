"""What a provider answered, in neutral form."""

from typing import Literal

from translators.findings import Finding
from translators.parts import Part, Text, ToolCall
from translators.target import Issuer
from translators.values import Value

StopReason = Literal["end", "tool_calls", "length", "blocked", "error", "other"]


class Usage(Value):
    input_tokens: int | None = None
    # Includes reasoning, also where the provider counts that apart.
    output_tokens: int | None = None
    reasoning_tokens: int | None = None
    cached_tokens: int | None = None


class ReplyError(Value):
    # The provider's own words, unchanged; None if it gave none.
    message: str | None = None
    code: str | None = None
    # The field that the provider objects to, where it names one apart from the message.
    param: str | None = None
    retry_after_s: float | None = None


class Reply(Value):
    parts: tuple[Part, ...] = ()
    issuer: Issuer | None = None
    stop_reason: StopReason | None = None
    provider_stop_reason: str | None = None
    refusal: str = ""
    usage: Usage = Usage()
    error: ReplyError | None = None
    findings: tuple[Finding, ...] = ()

    @property
    def text(self) -> str:
        return "".join(part.text for part in self.parts if isinstance(part, Text))

    @property
    def tool_calls(self) -> list[ToolCall]:
        return [part for part in self.parts if isinstance(part, ToolCall)]
