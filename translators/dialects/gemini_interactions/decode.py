"""Reads Gemini Interactions replies."""

from typing import Any

from translators.reply import StopReason
from translators.reply_codec.block_reader import BlockReader
from translators.reply_codec.buffers import CallBuffer, NativeBuffer, PartBuffer, ReasoningBuffer, TextBuffer
from translators.reply_codec.failures import read_failure
from translators.reply_codec.wire_values import as_label, extend_list, grow, grow_json, total
from translators.untyped import as_object, as_objects, as_string, fields_beside
from translators.values import JsonObject

_STOP_REASONS: dict[str, StopReason] = {
    "completed": "end",
    "requires_action": "tool_calls",
    "incomplete": "length",
    "budget_exceeded": "length",
    "failed": "error",
}


class InteractionsReader(BlockReader):
    terminal = "`interaction.completed`"
    toolsets = ("computer_use",)

    def read(self, payload: JsonObject, name: str) -> bool:
        kind, index = payload.get("event_type") or name, payload.get("index")
        if kind == "step.delta":
            return self._read_delta(index, self.find_block(index), as_object(payload.get("delta")))
        if kind == "step.start":
            step = as_object(payload.get("step"))
            if not self.is_repeated_start(index, step.get("id")):
                self.start_block(index, self._open_step(step))
        elif kind == "step.stop":
            self.end_block(self.find_block(index))
        elif kind in ("interaction.completed", "interaction.failed"):
            self._read_interaction(as_object(payload.get("interaction")))
        elif payload.get("object") == "interaction" or isinstance(payload.get("steps"), list):
            self._read_interaction(payload)
        else:
            return as_string(kind).startswith("interaction.")
        return True

    def _read_interaction(self, interaction: JsonObject) -> None:
        for step in [] if self.blocks else as_objects(interaction.get("steps")):
            if step.get("type") != "user_input":
                self.end_block(self._open_step(step))
        self.close()
        usage = as_object(interaction.get("usage"))
        thoughts, fetched = usage.get("total_thought_tokens"), usage.get("total_tool_use_tokens")
        self.reply.outcome.count(
            input=usage.get("total_input_tokens"),
            output=total(usage.get("total_output_tokens"), thoughts),
            reasoning=thoughts,
            cached=usage.get("total_cached_tokens"),
            billed_input=total(usage.get("total_input_tokens"), fetched) if fetched else None,
            tier=interaction.get("service_tier"),
        )
        if interaction.get("error") or interaction.get("errors"):
            self.reply.fail(read_failure(interaction))
        self.reply.stop(as_label(interaction.get("status")), _STOP_REASONS)

    def _open_step(self, step: JsonObject) -> PartBuffer:
        kind = step.get("type")
        if kind == "model_output":
            text = self.reply.open_text()
            for item in as_objects(step.get("content")):
                self._read_content(text, item)
            return text
        if kind == "thought":
            summary = "".join(as_string(item.get("text")) for item in as_objects(step.get("summary")))
            return self.reply.open_reasoning(step, summary)
        if kind != "function_call":
            return self.reply.open_native(kind, step)
        extras = fields_beside(step, "type", "id", "name", "arguments")
        call = self.reply.open_call(step.get("id"), step.get("name"), extras)
        self.hold_arguments(call, step.get("arguments"))
        return call

    def _read_content(self, buffer: TextBuffer, item: JsonObject) -> None:
        if annotations := as_objects(item.get("annotations")):
            extend_list(buffer.opaque, "annotations", annotations)
        if "text" in item:
            self.reply.add_text(buffer, as_string(item["text"]))
        elif "annotations" not in item:
            self.reply.open_native(item.get("type"), item)

    def _read_delta(self, index: Any, buffer: PartBuffer | None, delta: JsonObject) -> bool:
        kind = delta.get("type")
        if kind == "arguments_delta" and isinstance(buffer, NativeBuffer):
            grow_json(buffer.opaque, "arguments", as_string(delta.get("arguments")))
        elif kind == "arguments_delta":
            call = buffer if isinstance(buffer, CallBuffer) else self.call_for_stray_arguments(index)
            self.reply.add_text_arguments(call, delta.get("arguments"))
        elif kind == "thought_signature" and isinstance(buffer, CallBuffer | NativeBuffer):
            buffer.opaque["signature"] = delta.get("signature")
        elif kind in ("thought_summary", "thought_signature"):
            if not isinstance(buffer, ReasoningBuffer):
                buffer = self.adopt_block(index, self.reply.open_reasoning({"type": "thought"}))
            self._read_thought(buffer, delta)
        elif isinstance(buffer, TextBuffer):
            self._read_content(buffer, delta)
        elif kind == "text":
            self._read_content(self.adopt_block(index, self.reply.open_text()), delta)
        elif isinstance(buffer, NativeBuffer):
            buffer.opaque.update(fields_beside(delta, "type"))
        else:
            return False
        return True

    def _read_thought(self, buffer: ReasoningBuffer, delta: JsonObject) -> None:
        buffer.opaque.update(fields_beside(delta, "type", "content"))
        for item in as_objects(delta.get("content")):
            text, summary = as_string(item.get("text")), buffer.opaque.get("summary")
            last = as_object(summary[-1]) if isinstance(summary, list) and summary else {}
            if text and "text" in last:
                grow(last, "text", text)
            else:
                extend_list(buffer.opaque, "summary", [item])
            self.reply.add_reasoning(buffer, text)
