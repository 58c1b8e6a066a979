"""Bytes in, events out. Any split of the bytes gives the same reply, and no bytes make it raise."""

from collections.abc import Iterable
from typing import Any

from translators.aliases import tool_aliases
from translators.decoding.detect import dialect_of_payload
from translators.errors import InputError
from translators.events import Event
from translators.findings import reply_codes as codes
from translators.framing import Frame, Framer
from translators.json_text import JsonError, load_clean_json, load_json
from translators.limits import MAX_REPLY_BYTES, MEGABYTE
from translators.profiles import issuer_of
from translators.registry import DIALECTS
from translators.reply import Reply, ReplyError
from translators.reply_codec.accumulator import Accumulator
from translators.reply_codec.callable_tools import CallableTools
from translators.reply_codec.event_log import MAX_FINDINGS_PER_CODE
from translators.reply_codec.failures import (
    Failure,
    holds_error,
    looks_like_error,
    named_failure,
    read_failure,
    read_page,
)
from translators.reply_codec.wire_values import as_label, excerpt
from translators.schema.arguments import check_arguments
from translators.target import Target
from translators.text import well_formed
from translators.tool import ServerTool, Tool
from translators.values import JsonObject

_KEEP_ALIVES = {"ping", "keepalive", "keep-alive", "keep_alive", "heartbeat"}


class Decoder:
    """With `preview_leaks`, a leaked call streams before its markup ends, and `CallWithdrawn` may take it back.

    `server_tools` are the request's. Where they are not given, any tool that the provider defines may be called.
    """

    def __init__(
        self,
        target: Target,
        tools: Iterable[Tool] = (),
        status: int = 200,
        keep_frames: bool = False,
        preview_leaks: bool = False,
        server_tools: Iterable[ServerTool] | None = None,
    ) -> None:
        if target.dialect not in DIALECTS:
            raise InputError(f"Unknown dialect {target.dialect!r}. Choose one of: {', '.join(DIALECTS)}.")
        self.frames: list[Frame] = []
        self._target = target
        self._issuer = issuer_of(target)
        self._is_refused = status >= 300
        self._keeps_frames = keep_frames
        self._framer = Framer()
        reader, tools = DIALECTS[target.dialect].reply_reader, list(tools)
        aliases = tool_aliases(tools, target) if tools else {}
        provided = set(reader.provider_defined if server_tools is None else (tool.name for tool in server_tools))
        self._accumulator = Accumulator(
            CallableTools(tools, aliases, provided, has_toolset=not provided.isdisjoint(reader.toolsets)),
            lambda call, tool: check_arguments(call, tool, target, tools),
            status,
            recovers_leaks=target.recover_leaked_calls,
            previews_leaks=preview_leaks,
        )
        self._log = self._accumulator.log
        self._reader = reader(self._accumulator)
        self._room = MAX_REPLY_BYTES
        self._is_closed = False
        self._final: Reply | None = None
        self._has_known_frame = False
        self._likely_dialect: str | None = None
        # Frames that are not JSON, with the reason, until it is clear whether the body is a reply at all.
        self._unreadable: list[tuple[Frame, str]] = []

    def feed(self, chunk: bytes) -> list[Event]:
        self._room -= len(chunk)
        if self._room < 0 or self._is_closed:
            chunk = b"" if self._is_closed else chunk[: max(0, len(chunk) + self._room)]
            if not chunk:
                return []
        return self._read_frames(self._framer.feed(chunk))

    def close(self) -> list[Event]:
        if self._is_closed:
            return []
        self._is_closed = True
        events = self._read_frames(self._framer.close())
        for step in (self._reader.close, self._end_whole_body, self._judge_ending, self._accumulator.close):
            try:
                step()
            except Exception as error:
                self._report_bug(error)
        return events

    @property
    def held_frames(self) -> list[int]:
        """The frames whose text was held back, and so shows in a later frame's events."""
        return self._log.held_frames

    @property
    def reply(self) -> Reply:
        """The reply so far. A call that has not ended has no arguments yet."""
        if self._final:
            return self._final
        outcome = self._accumulator.outcome
        reply = Reply(
            parts=self._accumulator.parts(),
            issuer=self._issuer,
            stop_reason=outcome.reason,
            provider_stop_reason=outcome.provider_reason,
            refusal=well_formed("".join(outcome.refusal)),
            usage=outcome.usage,
            error=outcome.error,
            findings=tuple(self._log.findings),
        )
        self._final = reply if self._is_closed else None
        return reply

    def _read_frames(self, frames: list[Frame]) -> list[Event]:
        log = self._log
        events = log.events = []
        if self._keeps_frames:
            self.frames += frames
        for frame in frames:
            log.frame = frame.index
            try:
                try:
                    payload = load_clean_json(frame.data)
                except ValueError:
                    payload = None
                if type(payload) is not dict or frame.damage or frame.is_error:
                    payload = self._read_odd_frame(frame, payload)
                    if payload is None:
                        continue
                is_known = self._reader.read(payload, frame.name)
                if not is_known or "error" in payload or self._unreadable:
                    self._review_frame(frame, payload, is_known=is_known)
                else:
                    self._has_known_frame = True
            except Exception as error:
                # The bytes matter most when something is wrong, so a bug here must not lose the rest of them.
                self._report_bug(error)
        return events

    def _read_odd_frame(self, frame: Frame, payload: Any) -> JsonObject | None:
        """Deal with a frame that is not a plain JSON object, and return an object if it does hold one."""
        text = frame.data.decode(errors="replace").strip()
        problem = frame.damage
        if not problem and text.startswith("data:"):
            self._log.irregular("A frame has `data:` twice, which can happen when a proxy wraps one stream in another.")
            text = text.removeprefix("data:").lstrip()
        if not problem and text == "[DONE]":
            self._reader.read_done()
            return None
        if not problem and not frame.is_error and (not text or _KEEP_ALIVES & {frame.name, text}):
            return None
        # llama.cpp has sent its errors in an SSE field of their own.
        is_error_field = text.startswith(("error: {", "error:{"))
        if not problem and payload is None:
            payload, problem = self._parse_leniently(frame, text.removeprefix("error:") if is_error_field else text)
        is_bare_message = frame.name == "error" or (self._is_refused and isinstance(payload, str))
        if frame.is_error or is_error_field or (is_bare_message and not isinstance(payload, dict)):
            failure = read_failure(payload, frame.name) if isinstance(payload, dict) else None
            self._accumulator.fail(failure or named_failure(frame.name, payload if isinstance(payload, str) else text))
        elif isinstance(payload, dict) and not problem:
            return payload
        else:
            del self._unreadable[MAX_FINDINGS_PER_CODE:]
            self._unreadable.append((frame, problem or "it is not a JSON object"))
            if self._has_known_frame and not self._is_closed:
                self._report_unreadable()
        return None

    def _parse_leniently(self, frame: Frame, text: str) -> tuple[Any, str]:
        try:
            payload = load_json(text, lenient=True)
        except JsonError as error:
            if error.fault != "syntax":
                return None, error.cause
            return None, f"it is not JSON from {error.place}: `{excerpt(text[error.offset :])}`"
        self._accumulator.expects_surrogates = True
        if text.count("\ufffd") > frame.data.count("\ufffd".encode()):
            self._log.report(codes.VALUE_REPLACED, "Bytes that are not UTF-8 were replaced with U+FFFD.")
        return payload, ""

    def _review_frame(self, frame: Frame, payload: JsonObject, *, is_known: bool) -> None:
        if is_known:
            self._has_known_frame = True
            self._report_unreadable()
        is_error = frame.name == "error" or self._is_refused or looks_like_error(payload)
        if holds_error(payload) or (is_error and not is_known):
            self._accumulator.fail(read_failure(payload))
        elif not is_known and payload:
            self._likely_dialect = self._likely_dialect or dialect_of_payload(payload, frame.name)
            kind = as_label(payload.get("type") or payload.get("event_type")) or frame.name
            if kind not in _KEEP_ALIVES and (self._has_known_frame or not self._likely_dialect):
                what = f"the type `{excerpt(kind)}`" if kind else f"the fields `{excerpt(', '.join(payload))}`"
                self._log.report(codes.UNKNOWN_EVENT, f"A frame with {what} was skipped.")

    def _report_unreadable(self) -> None:
        for frame, problem in self._unreadable:
            self._log.report(codes.UNREADABLE_FRAME, f"A frame was skipped: {problem}.", frame=frame.index)
        self._unreadable.clear()

    def _end_whole_body(self) -> None:
        is_whole = self._framer.is_one_object and self._has_known_frame and not self._is_refused
        if is_whole and self._accumulator.outcome.reason is None:
            self._reader.end_whole_body()

    def _judge_ending(self) -> None:
        outcome = self._accumulator.outcome
        leftover = self._unreadable[-1][0] if self._unreadable else None
        is_cut_frame = leftover is not None and (leftover.binary or leftover.data.lstrip().startswith(b"{"))
        if self._room < 0:
            self._report_size()
        if outcome.error or self._room < 0:
            return
        if self._is_refused or not (self._has_known_frame or (is_cut_frame and not self._likely_dialect)):
            self._fail_as_no_reply()
        elif outcome.reason is None:
            place = ""
            if leftover and leftover.index == self._log.frame:
                place = f" Its last frame is incomplete: {self._unreadable.pop()[1]}."
            self._report_unreadable()
            outcome.cut(codes.STREAM_CUT, f"The reply ended without {self._reader.terminal}.{place}")
        else:
            self._report_unreadable()

    def _fail_as_no_reply(self) -> None:
        outcome, dialect = self._accumulator.outcome, self._target.dialect
        if self._likely_dialect not in (None, dialect):
            note = f"The body is in the {self._likely_dialect} dialect, not {dialect}."
            outcome.fail(Failure(ReplyError(), "invalid", note=note), f"Choose the {self._likely_dialect} dialect.")
        elif self._unreadable or not (self._log.findings or self._has_known_frame):
            outcome.fail(read_page(b"\n\n".join(frame.data for frame, _ in self._unreadable).decode(errors="replace")))
        else:
            outcome.fail(Failure(ReplyError(), note=f"The body is not a successful {dialect} reply."))

    def _report_size(self) -> None:
        message = f"The reply is longer than the limit of {MAX_REPLY_BYTES // MEGABYTE} MB. The rest was not read."
        self._accumulator.outcome.cut(codes.REPLY_TOO_LARGE, message)

    def _report_bug(self, error: Exception) -> None:
        self._log.report(codes.DECODER_FAILED, f"{type(error).__name__}: {excerpt(str(error), 200)}")
