"""Reads generateContent replies. A signed part is never merged with its neighbours."""

from translators.findings.reply_codes import UNREADABLE_FRAME
from translators.reply import ReplyError, StopReason
from translators.reply_codec.accumulator import Accumulator
from translators.reply_codec.buffers import CallBuffer, ReasoningBuffer, TextBuffer
from translators.reply_codec.failures import Failure
from translators.reply_codec.path_writer import PathWriter, parse_path
from translators.reply_codec.reader import ReplyReader
from translators.reply_codec.wire_values import as_label, excerpt, grow, total
from translators.untyped import as_object, as_objects, as_string, fields_beside
from translators.values import JsonObject

_FILTERS = "safety recitation language blocklist prohibited_content spii model_armor image_safety image_recitation"
_FAILURES = "malformed_function_call unexpected_tool_call too_many_tool_calls missing_thought_signature"
_STOP_REASONS: dict[str, StopReason] = {
    "stop": "end",
    "max_tokens": "length",
    **dict.fromkeys([*_FILTERS.split(), "image_prohibited_content"], "blocked"),
    **dict.fromkeys([*_FAILURES.split(), "malformed_response"], "error"),
}
_VALUE_FIELDS = ("stringValue", "numberValue", "boolValue")
_PART_METADATA = ("thought", "thoughtSignature", "partMetadata")


class GeminiReader(ReplyReader):
    terminal = "a `finishReason`"
    toolsets = ("computerUse", "computer_use")

    def __init__(self, reply: Accumulator) -> None:
        super().__init__(reply)
        # The unsigned text or thought that the next of its kind continues.
        self._running: TextBuffer | ReasoningBuffer | None = None
        self._call: CallBuffer | None = None
        self._writer = PathWriter()

    def read(self, payload: JsonObject, name: str) -> bool:
        # Code Assist wraps each frame, and the Python SDK's dumps are in snake case.
        payload = as_object(payload.get("response")) or payload
        usage, feedback = as_object(payload.get("usageMetadata")), as_object(payload.get("promptFeedback"))
        ending: JsonObject = {}
        for position, candidate in enumerate(as_objects(payload.get("candidates"))):
            if position or candidate.get("index"):
                self.reply.log.skip_alternatives("candidates")
                continue
            ending = candidate
            for part in as_objects(as_object(candidate.get("content")).get("parts")):
                self._read_part(part)
        if "promptTokenCount" in usage or "candidatesTokenCount" in usage:
            thoughts, fetched = usage.get("thoughtsTokenCount"), usage.get("toolUsePromptTokenCount")
            self.reply.outcome.count(
                input=usage.get("promptTokenCount"),
                output=total(usage.get("candidatesTokenCount"), thoughts),
                reasoning=thoughts,
                cached=usage.get("cachedContentTokenCount"),
                # What Google's own tools fed to the model is input too, but is counted apart from the prompt.
                billed_input=total(usage.get("promptTokenCount"), fetched) if fetched else None,
                tier=usage.get("serviceTier"),
            )
        word = as_label(ending.get("finishReason") or ending.get("finish_reason"))
        if word and word != "FINISH_REASON_UNSPECIFIED":
            if word == "STOP":
                self._end_call()
            # Some models and proxies say STOP in every frame.
            self.reply.stop(word, _STOP_REASONS, as_string(ending.get("finishMessage")), is_last=word != "STOP")
        elif word := as_label(feedback.get("blockReason")):
            detail = as_string(feedback.get("blockReasonMessage")) or "the prompt was blocked"
            self.reply.stop(word, {word.lower(): "blocked"}, detail)
        return "candidates" in payload or bool(usage or feedback)

    def end_whole_body(self) -> None:
        if not self.reply.buffers:
            self.reply.fail(
                Failure(ReplyError(), note="The response is complete, but its `candidates` hold no content.")
            )
        elif self._call is None:
            self.reply.log.irregular("The response is complete, but has no `finishReason`.")
            self.reply.stop("", _STOP_REASONS)

    def _read_part(self, part: JsonObject) -> None:
        function = part.get("functionCall", part.get("function_call"))
        if isinstance(function, dict):
            self._running = None
            self._read_call(function, fields_beside(part, "functionCall", "function_call"))
        elif kinds := [key for key in fields_beside(part, "text", *_PART_METADATA) if "text" not in part]:
            self._running = None
            self.reply.open_native(kinds[0], part)
        elif part.get("thought"):
            self._read_thought(part, as_string(part.get("text")))
        else:
            self._read_text(as_string(part.get("text")), fields_beside(part, "text", "thought"))

    def _read_thought(self, part: JsonObject, text: str) -> None:
        is_signed = "thoughtSignature" in part
        if isinstance(self._running, ReasoningBuffer) and not is_signed:
            grow(self._running.opaque, "text", text)
            self.reply.add_reasoning(self._running, text)
        else:
            buffer = self.reply.open_reasoning(part, text)
            self._running = None if is_signed else buffer

    def _read_text(self, text: str, extras: JsonObject) -> None:
        if text or extras:
            running = self._running
            buffer = running if isinstance(running, TextBuffer) and not extras else self.reply.open_text(extras)
            self.reply.add_text(buffer, text)
            self._running = None if extras else buffer

    def _read_call(self, function: JsonObject, extras: JsonObject) -> None:
        call, name, call_id = self._call, function.get("name"), function.get("id")
        is_same = call is not None and call_id is not None and call_id == call.provider_id
        if call is None or (name and not is_same):
            if not (name or function.get("args") or function.get("partialArgs")):
                return
            self._end_call()
            call = self._call = self.reply.open_call(call_id, name)
        call.opaque.update(extras)
        if function.get("args") or not (function.get("willContinue") or call.fragments or "partialArgs" in function):
            self.reply.add_object_arguments(call, function.get("args"))
        for piece in as_objects(function.get("partialArgs")):
            self._read_piece(call, piece)
        if not function.get("willContinue"):
            self._end_call()

    def _read_piece(self, call: CallBuffer, piece: JsonObject) -> None:
        spelled = as_string(piece.get("jsonPath"))
        path = parse_path(spelled)
        value = next((piece[field] for field in _VALUE_FIELDS if field in piece), None)
        if path is None or isinstance(value, dict | list):
            message = (
                "A partial argument was skipped: "
                f"`{excerpt(spelled)}` is not a path to a string, number, boolean or null."
            )
            self.reply.log.report(UNREADABLE_FRAME, message, call)
        elif value is not None or "nullValue" in piece:
            self.reply.add_arguments(call, self._writer.write(path, value, continues=bool(piece.get("willContinue"))))

    def _end_call(self) -> None:
        if self._call is None:
            return
        self.reply.add_arguments(self._call, self._writer.finish())
        if not self._writer.is_in_order:
            self.reply.log.irregular("The partial arguments came out of order and were put back in order.", self._call)
            self.reply.replace_arguments(self._call, self._writer.whole_text())
        self.reply.end_call(self._call)
        self._call, self._writer = None, PathWriter()
