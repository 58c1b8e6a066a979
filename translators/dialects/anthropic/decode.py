"""Reads Anthropic Messages replies."""

from typing import Any

from translators.reply import StopReason
from translators.reply_codec.accumulator import Accumulator
from translators.reply_codec.billing import reported_cost
from translators.reply_codec.block_reader import BlockReader
from translators.reply_codec.buffers import CallBuffer, NativeBuffer, PartBuffer, ReasoningBuffer, TextBuffer
from translators.reply_codec.wire_values import as_label, extend_list, grow, grow_json, total
from translators.untyped import as_object, as_objects, as_string, fields_beside
from translators.values import JsonObject

_STOP_REASONS: dict[str, StopReason] = {
    "end_turn": "end",
    "stop_sequence": "end",
    "tool_use": "tool_calls",
    "max_tokens": "length",
    "model_context_window_exceeded": "length",
    "refusal": "blocked",
    "schema_enforcement_failed": "error",
}


class AnthropicReader(BlockReader):
    terminal = "a `message_delta` with a stop reason"
    provider_defined = ("bash", "computer", "memory", "str_replace_editor", "str_replace_based_edit_tool")

    def __init__(self, reply: Accumulator) -> None:
        super().__init__(reply)
        self._usage: JsonObject = {}

    def read(self, payload: JsonObject, name: str) -> bool:
        kind, index = payload.get("type") or name, payload.get("index")
        if kind == "content_block_delta":
            delta, buffer = payload.get("delta"), self.find_block(index)
            if type(delta) is not dict:
                return False
            fragment = delta.get("partial_json")
            if type(buffer) is CallBuffer and type(fragment) is str:
                self.reply.add_arguments(buffer, fragment)
                return True
            return self._read_delta(index, buffer, delta)
        if kind == "content_block_start":
            block = as_object(payload.get("content_block"))
            if not self.is_repeated_start(index, block.get("id")):
                self.start_block(index, self._open_block(block))
        elif kind == "content_block_stop":
            self.end_block(self.find_block(index))
        elif kind == "message_start":
            self._read_message(as_object(payload.get("message")))
        elif kind == "message_delta":
            self._read_usage(payload)
            self._read_stop(as_object(payload.get("delta")))
        elif kind == "message_stop":
            if not self.reply.outcome.reason:
                self.reply.log.irregular("The stream reached `message_stop` without a stop reason.")
                self._stop("")
        elif kind == "message" or isinstance(payload.get("content"), list):
            self._read_message(payload)
            if not self.reply.outcome.reason:
                self._stop("")
        else:
            return False
        return True

    def _read_message(self, message: JsonObject) -> None:
        content = message.get("content")
        for block in [{"type": "text", "text": content}] if isinstance(content, str) else as_objects(content):
            self.end_block(self._open_block(block))
        self._read_usage(message)
        self._read_stop(message)

    def _open_block(self, block: JsonObject) -> PartBuffer:
        kind = block.get("type")
        if kind == "text":
            extras = {key: value for key, value in fields_beside(block, "type", "text").items() if value}
            text = self.reply.open_text(extras)
            self.reply.add_text(text, as_string(block.get("text")))
            return text
        if kind in ("thinking", "redacted_thinking"):
            return self.reply.open_reasoning(block, as_string(block.get("thinking")))
        if kind != "tool_use":
            return self.reply.open_native(kind, block)
        extras = fields_beside(block, "type", "id", "name", "input")
        call = self.reply.open_call(block.get("id"), block.get("name"), extras)
        call.is_of_toolset = bool(block.get("toolset_name"))
        self.hold_arguments(call, block.get("input"))
        return call

    def _read_delta(self, index: Any, buffer: PartBuffer | None, delta: JsonObject) -> bool:
        kind = delta.get("type")
        if kind == "text_delta":
            if not isinstance(buffer, TextBuffer):
                buffer = self.adopt_block(index, self.reply.open_text())
            self.reply.add_text(buffer, as_string(delta.get("text")))
        elif kind in ("thinking_delta", "signature_delta"):
            if not isinstance(buffer, ReasoningBuffer):
                buffer = self.adopt_block(index, self.reply.open_reasoning({"type": "thinking", "thinking": ""}))
            field = "thinking" if kind == "thinking_delta" else "signature"
            grow(buffer.opaque, field, as_string(delta.get(field)))
            self.reply.add_reasoning(buffer, as_string(delta.get("thinking")))
        elif kind == "input_json_delta" and isinstance(buffer, NativeBuffer):
            grow_json(buffer.opaque, "input", as_string(delta.get("partial_json")))
        elif kind == "input_json_delta":
            if delta.get("partial_json"):
                call = buffer if isinstance(buffer, CallBuffer) else self.call_for_stray_arguments(index)
                self.reply.add_text_arguments(call, delta["partial_json"])
        elif kind == "citations_delta" and buffer:
            extend_list(buffer.opaque, "citations", as_objects(delta.get("citation")))
        elif isinstance(buffer, NativeBuffer):
            buffer.opaque.update(fields_beside(delta, "type"))
        else:
            return False
        return True

    def _read_stop(self, fields: JsonObject) -> None:
        if word := as_label(fields.get("stop_reason")):
            self._stop(word, as_string(as_object(fields.get("stop_details")).get("explanation")))

    def _stop(self, word: str, detail: str = "") -> None:
        self.close()
        self.reply.stop(word, _STOP_REASONS, detail)

    def _read_usage(self, fields: JsonObject) -> None:
        usage = self._usage
        usage.update(fields_beside(as_object(fields.get("usage"))))
        cached, written = usage.get("cache_read_input_tokens"), usage.get("cache_creation_input_tokens")
        self.reply.outcome.count(
            # Other dialects count cached tokens as input too.
            input=total(usage.get("input_tokens"), written, cached),
            output=usage.get("output_tokens"),
            reasoning=as_object(usage.get("output_tokens_details")).get("thinking_tokens"),
            cached=cached,
            cache_write=written,
            cache_write_1h=as_object(usage.get("cache_creation")).get("ephemeral_1h_input_tokens"),
            searches=as_object(usage.get("server_tool_use")).get("web_search_requests"),
            tier="fast" if usage.get("speed") == "fast" else usage.get("service_tier"),
            cost_usd=reported_cost(usage),
        )
