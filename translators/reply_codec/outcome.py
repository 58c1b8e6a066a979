"""How a reply ended: its stop reason, usage and error, and the findings that follow from them."""

from typing import Any

from translators.events import Failed, UsageReported
from translators.findings import Blame, FindingKind
from translators.findings import reply_codes as codes
from translators.reply import ReplyError, StopReason, Usage
from translators.reply_codec.buffers import CallBuffer
from translators.reply_codec.event_log import EventLog
from translators.reply_codec.failures import Failure
from translators.reply_codec.wire_values import as_count, excerpt
from translators.untyped import as_string
from translators.values import JsonObject


class Outcome:
    def __init__(self, log: EventLog, status: int) -> None:
        self._log = log
        self._status = status
        self._stop_frame = 0
        self.reason: StopReason | None = None
        self.provider_reason: str | None = None
        self.usage = Usage()
        self.error: ReplyError | None = None
        self.refusal: list[str] = []
        # What ended the reply early, and whose fault that was.
        self.cut_by: tuple[str, Blame] | None = None
        # The calls that have already been reported as unfinished.
        self.unfinished: set[str] = set()

    def count(self, *, cost_usd: float | None = None, tier: Any = None, searches: Any = None, **tokens: Any) -> None:
        """Counts are running totals: a later one replaces an earlier one."""
        told: JsonObject = {f"{name}_tokens": as_count(value) for name, value in tokens.items()}
        told |= {"web_searches": as_count(searches), "cost_usd": cost_usd}
        counts = {name: value for name, value in told.items() if value is not None}
        if counts and (word := as_string(tier)):
            counts["service_tier"] = excerpt(word)
        if any(getattr(self.usage, name) != count for name, count in counts.items()):
            self.usage = self.usage.model_copy(update=counts)
            self._log.events.append(UsageReported(self._log.frame, self.usage))

    def stop(self, reason: StopReason, word: str, detail: str) -> None:
        if self.cut_by and self.provider_reason:
            return
        self.provider_reason, self._stop_frame = word or None, self._log.frame
        if self.error:
            return
        self.reason = reason
        said = f"`{excerpt(word)}`" + (f" ({excerpt(detail, 300)})" if detail else "")
        if reason == "length":
            self.cut_by = ("the token limit was hit", "request")
            self._log.report(codes.TRUNCATED, f"The reply hit a token limit and stopped with {said}.")
        elif reason == "blocked":
            self.cut_by = ("a content filter stopped the reply", "provider")
            self._log.report(codes.BLOCKED, f"A content filter stopped the exchange with {said}.")
        elif reason == "other":
            self._log.report(codes.UNUSUAL_STOP, f"The reply stopped with {said}.")

    def fail(self, failure: Failure, hint: str = "") -> None:
        """The first error is the cause; later ones only repeat it."""
        if self.error:
            return
        self.error, self.reason, self._stop_frame = failure.error, "error", self._log.frame
        blame, usual_hint = failure.judge(self._status)
        self.cut_by = ("the provider reported an error", blame)
        opening = f"HTTP {self._status}" if self._status >= 300 else f"An error despite HTTP {self._status}"
        code = f" ({excerpt(self.error.code)})" if self.error.code else ""
        words = f": {excerpt(self.error.message, 1000)}" if self.error.message else "."
        message = f"{opening}{code}{words} {failure.note}".strip()
        self._log.report(codes.PROVIDER_ERROR, message, blame=blame, hint=hint or usual_hint)
        self._log.events.append(Failed(self._log.frame, self.error))

    def cut(self, kind: FindingKind, message: str) -> None:
        self.cut_by = self.cut_by or ("the reply ended", "provider")
        self._stop_frame = self._log.frame
        self._log.report(kind, message)

    def review(self, calls: list[CallBuffer], *, is_silent: bool) -> None:
        """Say what only the whole reply shows."""
        report = self._log.report
        if self.reason == "end" and calls:
            self.reason = "tool_calls"
        if self.cut_by and self.reason:
            cause, blame = self.cut_by
            for call in calls:
                if call.ended and call.ended.arguments is not None and call.id not in self.unfinished:
                    message = f"The call to `{excerpt(call.ended.name)}` looked finished, but then {cause}."
                    report(codes.CALL_VOIDED, message, call, blame=blame, frame=self._stop_frame)
        if refusal := "".join(self.refusal):
            report(codes.MODEL_REFUSED, f"The model refused: {excerpt(refusal, 300)}", frame=self._stop_frame)
        elif self.reason == "tool_calls" and not calls:
            message = f"The reply stopped with `{self.provider_reason}`, but no call arrived."
            report(codes.CALLS_MISSING, message, frame=self._stop_frame)
        elif self.reason == "end" and is_silent and (self.provider_reason or "").lower() == "stop_sequence":
            message = "One of the request's stop sequences ended the reply before any text or call."
            hint = "Choose a stop sequence that the answer does not start with."
            report(codes.EMPTY_REPLY, message, frame=self._stop_frame, blame="request", hint=hint)
        elif self.reason == "end" and is_silent:
            report(codes.EMPTY_REPLY, "The model stopped without any text or call.", frame=self._stop_frame)
