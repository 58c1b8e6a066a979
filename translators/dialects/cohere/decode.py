"""Reads Cohere v2 chat replies. Calls and content are numbered apart, each from 0."""

from typing import Any

from translators.reply import StopReason
from translators.reply_codec.accumulator import Accumulator
from translators.reply_codec.block_reader import BlockReader
from translators.reply_codec.buffers import CallBuffer, ReasoningBuffer, TextBuffer
from translators.reply_codec.wire_values import as_label, grow
from translators.untyped import as_object, as_objects, as_string
from translators.values import JsonObject

_STOP_REASONS: dict[str, StopReason] = {
    "complete": "end",
    "stop_sequence": "end",
    "tool_call": "tool_calls",
    "max_tokens": "length",
    "error_limit": "length",
    "error_toxic": "blocked",
    "error": "error",
    "timeout": "error",
}
_EVENTS_WITHOUT_CONTENT = ("message-start", "citation-start", "citation-end", "debug")


class CohereReader(BlockReader):
    terminal = "`message-end`"

    def __init__(self, reply: Accumulator) -> None:
        super().__init__(reply)
        self._text: TextBuffer | None = None
        self._reasoning: ReasoningBuffer | None = None

    def read(self, payload: JsonObject, name: str) -> bool:
        kind, index, delta = payload.get("type") or name, payload.get("index"), as_object(payload.get("delta"))
        message = as_object(delta.get("message"))
        if kind == "tool-call-delta":
            buffer = self.find_block(index)
            call = buffer if isinstance(buffer, CallBuffer) else self.call_for_stray_arguments(index)
            for entry in as_objects(message.get("tool_calls")):
                self.reply.add_text_arguments(call, as_object(entry.get("function")).get("arguments"))
        elif kind in ("content-start", "content-delta", "tool-plan-delta"):
            self._read_words(message)
        elif kind == "tool-call-start":
            for entry in as_objects(message.get("tool_calls")):
                if not self.is_repeated_start(index, entry.get("id")):
                    self.start_block(index, self._open_call(entry))
        elif kind == "tool-call-end":
            self.end_block(self.find_block(index))
        elif kind == "content-end":
            self.reply.end_text()
        elif kind == "message-end":
            self._read_end(delta)
        elif isinstance(payload.get("message"), dict) and "finish_reason" in payload:
            self._read_words(payload["message"])
            for entry in as_objects(payload["message"].get("tool_calls")):
                self.reply.end_call(self._open_call(entry))
            self._read_end(payload)
        else:
            return kind in _EVENTS_WITHOUT_CONTENT
        return True

    def _open_call(self, entry: JsonObject) -> CallBuffer:
        function = as_object(entry.get("function"))
        call = self.reply.open_call(entry.get("id"), function.get("name"))
        self.reply.add_text_arguments(call, function.get("arguments"))
        return call

    def _read_words(self, message: JsonObject) -> None:
        content: Any = message.get("content")
        for block in [{"text": content}] if isinstance(content, str) else as_objects(content):
            if thinking := as_string(block.get("thinking")):
                blocks = self._add_reasoning(thinking).setdefault("content", [{"type": "thinking"}])
                grow(blocks[0], "thinking", thinking)
            if text := as_string(block.get("text")):
                self._text = self._text or self.reply.open_text()
                self.reply.add_text(self._text, text)
        if plan := as_string(message.get("tool_plan")):
            grow(self._add_reasoning(plan), "tool_plan", plan)

    def _add_reasoning(self, text: str) -> JsonObject:
        self._reasoning = self._reasoning or self.reply.open_reasoning()
        self.reply.add_reasoning(self._reasoning, text)
        return self._reasoning.opaque

    def _read_end(self, fields: JsonObject) -> None:
        usage = as_object(fields.get("usage"))
        billed = as_object(usage.get("billed_units"))
        tokens = as_object(usage.get("tokens") or billed)
        self.reply.outcome.count(
            input=tokens.get("input_tokens"),
            output=tokens.get("output_tokens"),
            reasoning=tokens.get("reasoning_tokens"),
            cached=usage.get("cached_tokens"),
            # Cohere does not charge for the tokens of its own prompt template.
            billed_input=billed.get("input_tokens"),
            billed_output=billed.get("output_tokens"),
        )
        error = as_string(fields.get("error"))
        self.reply.stop(as_label(fields.get("finish_reason")) or ("ERROR" if error else ""), _STOP_REASONS, error)
