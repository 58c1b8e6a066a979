"""What a provider answered, in neutral form."""

import re
from typing import Literal

from pydantic import Field

from translators.findings import Finding
from translators.parts import Part, Text, ToolCall
from translators.target import Issuer
from translators.values import Value

StopReason = Literal["end", "tool_calls", "length", "blocked", "error", "other"]

_BAD_KEY_CODE = re.compile(
    r"(invalid|incorrect|expired|missing).?api.?key|api.?key.?(invalid|expired)|authentication.?error|unauthenticated"
    r"|unrecognizedclient|expiredtoken",
    re.IGNORECASE,
)
_KEY = r"(?:x-)?(?:api[ -]key|authorization header|security token included in the request)"
# The words must open a clause, since a refusal may quote a tool or a prompt that speaks of keys.
_BAD_KEY_WORDS = re.compile(
    r"""(?:^|[.:-] |message["']: ?["'])(?:an? |the |your )?"""
    rf"(?:(?:invalid|incorrect|expired|missing(?: or invalid)?|no|please pass a valid) {_KEY}\b"
    rf"|{_KEY} (?:is |was |has )?(?:invalid|incorrect|expired|missing|revoked|not valid|not found|reported as leaked))",
    re.IGNORECASE,
)


class Usage(Value):
    # Includes what was read from the cache and written to it.
    input_tokens: int | None = None
    # Includes reasoning, also where the provider counts that apart.
    output_tokens: int | None = None
    reasoning_tokens: int | None = None
    # Read from the cache.
    cached_tokens: int | None = None
    cache_write_tokens: int | None = None
    # Those of the writes that are kept for an hour, which costs more than the usual five minutes.
    cache_write_1h_tokens: int | None = None
    # Given where the provider bills other counts than the input and output above.
    billed_input_tokens: int | None = None
    billed_output_tokens: int | None = None
    web_searches: int | None = None
    # The provider's word for the class of service that it bills, such as `flex`.
    service_tier: str | None = None
    # The provider's own figure.
    cost_usd: float | None = Field(default=None, ge=0, allow_inf_nan=False)


class ReplyError(Value):
    # The provider's own words, unchanged; None if it gave none.
    message: str | None = None
    code: str | None = None
    # The field that the provider objects to, where it names one apart from the message.
    param: str | None = None
    retry_after_s: float | None = None

    @property
    def refuses_key(self) -> bool:
        """Whether it says that the key is bad. The status may not: Google and xAI answer one with 400."""
        says_so = not self.param and _BAD_KEY_WORDS.search((self.message or "")[:1000])
        return bool(says_so or _BAD_KEY_CODE.match(self.code or ""))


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
