"""Reads Bedrock Converse replies. The event's name is in the frame's headers, not in its payload."""

from typing import Any

from translators.reply import StopReason
from translators.reply_codec.block_reader import BlockReader
from translators.reply_codec.buffers import CallBuffer, NativeBuffer, PartBuffer, ReasoningBuffer, TextBuffer
from translators.reply_codec.failures import read_failure
from translators.reply_codec.wire_values import as_count, as_label, extend_list, grow, grow_json, total
from translators.untyped import as_object, as_objects, as_string, fields_beside
from translators.values import JsonObject

EVENTS = {"messageStart", "contentBlockStart", "contentBlockDelta", "contentBlockStop", "messageStop"}
_STOP_REASONS: dict[str, StopReason] = {
    "end_turn": "end",
    "stop_sequence": "end",
    "tool_use": "tool_calls",
    "max_tokens": "length",
    "model_context_window_exceeded": "length",
    "guardrail_intervened": "blocked",
    "content_filtered": "blocked",
    "refusal": "blocked",
    "malformed_model_output": "error",
    "malformed_tool_use": "error",
}


class ConverseReader(BlockReader):
    terminal = "`messageStop`"

    def read(self, payload: JsonObject, name: str) -> bool:
        index = payload.get("contentBlockIndex")
        if name == "contentBlockDelta":
            return self._read_delta(index, self.find_block(index), as_object(payload.get("delta")))
        if name == "contentBlockStart":
            start = as_object(payload.get("start"))
            if start and not self.is_repeated_start(index, as_object(start.get("toolUse")).get("toolUseId")):
                self.start_block(index, self._open_block(start))
        elif name == "contentBlockStop":
            self.end_block(self.find_block(index))
        elif name == "messageStop":
            self._stop(payload)
        elif name == "metadata":
            self._read_usage(payload)
        elif isinstance(payload.get("output"), dict) and "message" in payload["output"]:
            for block in as_objects(as_object(payload["output"]["message"]).get("content")):
                self.end_block(self._open_block(block))
            self._read_usage(payload)
            self._stop(payload)
        elif not name and len(payload) == 1:
            return self._read_logged_event(*next(iter(payload.items())))
        else:
            return name == "messageStart"
        return True

    def _read_logged_event(self, name: str, event: Any) -> bool:
        """The SDKs yield, and so people log, each event as an object under its name."""
        if name.endswith("Exception"):
            self.reply.fail(read_failure(as_object(event), as_label(name)))
            return True
        return (name in EVENTS or name == "metadata") and self.read(as_object(event), name)

    def _open_block(self, block: JsonObject) -> PartBuffer:
        use = as_object(block.get("toolUse"))
        if use and use.get("type") != "server_tool_use":
            extras = fields_beside(use, "toolUseId", "name", "input")
            call = self.reply.open_call(use.get("toolUseId"), use.get("name"), extras)
            self.hold_arguments(call, use.get("input"))
            return call
        if "reasoningContent" in block:
            thought = as_object(as_object(block["reasoningContent"]).get("reasoningText"))
            return self.reply.open_reasoning(block, as_string(thought.get("text")))
        if "text" not in block and "citationsContent" not in block:
            return self.reply.open_native(next(iter(block), ""), block)
        buffer = self.reply.open_text()
        for item in [block, *as_objects(as_object(block.get("citationsContent")).get("content"))]:
            self.reply.add_text(buffer, as_string(item.get("text")))
        return buffer

    def _read_delta(self, index: Any, buffer: PartBuffer | None, delta: JsonObject) -> bool:
        if isinstance(buffer, NativeBuffer):
            self._grow_native(buffer, delta)
        elif "toolUse" in delta:
            call = buffer if isinstance(buffer, CallBuffer) else self.call_for_stray_arguments(index)
            self.reply.add_text_arguments(call, as_object(delta["toolUse"]).get("input"))
        elif "text" in delta:
            # Text and reasoning have no start event.
            if not isinstance(buffer, TextBuffer):
                buffer = self.blocks[as_count(index)] = self.latest = self.reply.open_text()
            self.reply.add_text(buffer, as_string(delta["text"]))
        elif "reasoningContent" in delta:
            if not isinstance(buffer, ReasoningBuffer):
                buffer = self.blocks[as_count(index)] = self.latest = self.reply.open_reasoning()
            self._grow_reasoning(buffer, as_object(delta["reasoningContent"]))
        else:
            return "citation" in delta
        return True

    def _grow_reasoning(self, buffer: ReasoningBuffer, delta: JsonObject) -> None:
        content = _member(buffer.opaque, "reasoningContent")
        if "redactedContent" in delta:
            grow(content, "redactedContent", as_string(delta["redactedContent"]))
        if "text" in delta or "signature" in delta:
            thought = _member(content, "reasoningText")
            grow(thought, "text", as_string(delta.get("text")))
            if signature := as_string(delta.get("signature")):
                grow(thought, "signature", signature)
        self.reply.add_reasoning(buffer, as_string(delta.get("text")))

    def _grow_native(self, buffer: NativeBuffer, delta: JsonObject) -> None:
        for kind, piece in delta.items():
            fields = _member(buffer.opaque, kind)
            if kind == "toolUse":
                grow_json(fields, "input", as_string(as_object(piece).get("input")))
            elif kind == "toolResult":
                extend_list(fields, "content", as_objects(piece))
            else:
                fields.update(as_object(piece))

    def _stop(self, payload: JsonObject) -> None:
        self.close()
        self.reply.stop(as_label(payload.get("stopReason")), _STOP_REASONS)

    def _read_usage(self, payload: JsonObject) -> None:
        usage = as_object(payload.get("usage"))
        cached, written = usage.get("cacheReadInputTokens"), usage.get("cacheWriteInputTokens")
        writes = as_objects(usage.get("cacheDetails"))
        self.reply.outcome.count(
            input=total(usage.get("inputTokens"), written, cached),
            output=usage.get("outputTokens"),
            cached=cached,
            cache_write=written,
            cache_write_1h=total(*(each.get("inputTokens") if each.get("ttl") == "1h" else 0 for each in writes)),
            tier=as_object(payload.get("serviceTier")).get("type"),
        )


def _member(fields: JsonObject, key: str) -> JsonObject:
    member = fields[key] = as_object(fields.get(key))
    return member
