"""Reads Ollama's native chat replies. An unstreamed reply is a stream of one line."""

from translators.reply import StopReason
from translators.reply_codec.accumulator import Accumulator
from translators.reply_codec.buffers import ReasoningBuffer, TextBuffer
from translators.reply_codec.reader import ReplyReader
from translators.reply_codec.wire_values import as_label, grow
from translators.untyped import as_object, as_objects, as_string, fields_beside
from translators.values import JsonObject

_STOP_REASONS: dict[str, StopReason] = {"stop": "end", "tool_calls": "tool_calls", "length": "length"}


class OllamaReader(ReplyReader):
    terminal = "a line with `done: true`"

    def __init__(self, reply: Accumulator) -> None:
        super().__init__(reply)
        self._text: TextBuffer | None = None
        self._reasoning: ReasoningBuffer | None = None

    def read(self, payload: JsonObject, name: str) -> bool:
        if "done" not in payload and not ("created_at" in payload and "message" in payload):
            return False
        message = as_object(payload.get("message"))
        if thinking := as_string(message.get("thinking")):
            self._reasoning = self._reasoning or self.reply.open_reasoning()
            grow(self._reasoning.opaque, "thinking", thinking)
            self.reply.add_reasoning(self._reasoning, thinking)
        if content := as_string(message.get("content")):
            self._text = self._text or self.reply.open_text()
            self.reply.add_text(self._text, content)
        for entry in as_objects(message["tool_calls"]) if "tool_calls" in message else ():
            function, extras = as_object(entry.get("function")), fields_beside(entry, "id", "type", "function")
            call = self.reply.open_call(entry.get("id"), function.get("name"), extras)
            self.reply.add_object_arguments(call, function.get("arguments"))
            self.reply.end_call(call)
        if payload.get("done"):
            self.reply.outcome.count(input=payload.get("prompt_eval_count"), output=payload.get("eval_count"))
            self.reply.stop(as_label(payload.get("done_reason")), _STOP_REASONS)
        return True
