"""Reads Responses replies. An item comes up to four times (added, deltas, done, final list) and is kept once."""

from contextlib import suppress
from typing import Any

from translators.errors import InputError
from translators.reading import read_tool_definitions
from translators.reply import StopReason
from translators.reply_codec.accumulator import Accumulator
from translators.reply_codec.arguments import as_arguments_text, read_arguments
from translators.reply_codec.billing import billed_beyond, reported_cost
from translators.reply_codec.buffers import CallBuffer, NativeBuffer, PartBuffer, ReasoningBuffer, TextBuffer
from translators.reply_codec.failures import holds_error, read_failure
from translators.reply_codec.reader import ReplyReader
from translators.reply_codec.wire_values import as_count, as_label, total
from translators.untyped import as_object, as_objects, as_string, fields_beside
from translators.values import JsonObject

_STOP_REASONS: dict[str, StopReason] = {
    "completed": "end",
    "max_output_tokens": "length",
    "max_tokens": "length",
    "length": "length",
    "content_filter": "blocked",
    "failed": "error",
}
_TERMINAL_EVENTS = ("response.completed", "response.incomplete", "response.failed", "response.done")
_REASONING_DELTAS = (
    "response.reasoning_summary_text.delta",
    "response.reasoning_text.delta",
    "response.reasoning.delta",
)
_FREE_FORM = "custom_tool_call"
_WHOLE_ARGUMENTS = {
    "response.function_call_arguments.done": "function_call",
    "response.custom_tool_call_input.done": _FREE_FORM,
}
_ITEMS_WITH_TOOLS = ("tool_search_output", "additional_tools")
_DRAFT_TYPES: dict[str, type[PartBuffer]] = {
    "function_call": CallBuffer,
    _FREE_FORM: CallBuffer,
    "message": TextBuffer,
    "reasoning": ReasoningBuffer,
}
_NEUTRAL_FIELDS = ("type", "status", "call_id", "name", "arguments", "input", "role", "content")


class ResponsesReader(ReplyReader):
    terminal = "`response.completed`, `response.incomplete` or `response.failed`"

    def __init__(self, reply: Accumulator) -> None:
        super().__init__(reply)
        self._by_index: dict[int | None, PartBuffer] = {}
        self._by_id: dict[str, PartBuffer | None] = {}
        self._items: list[PartBuffer] = []
        self._done: set[PartBuffer] = set()
        # A message's own fragments lack whatever the leak scanner took or still holds.
        self._texts: dict[PartBuffer, list[str]] = {}
        self._transcript: TextBuffer | None = None

    def read(self, payload: JsonObject, name: str) -> bool:
        kind = payload.get("type") or name
        if kind == "response.function_call_arguments.delta":
            item_id, delta = payload.get("item_id"), payload.get("delta")
            buffer = self._by_id.get(item_id) if type(item_id) is str else None
            if type(buffer) is CallBuffer and type(delta) is str:
                self.reply.add_arguments(buffer, delta)
            else:
                self.reply.add_text_arguments(self._expect(payload, "function_call"), delta)
        elif kind == "response.output_text.delta":
            self._add_text(self._expect(payload, "message"), as_string(payload.get("delta")))
        elif kind in _REASONING_DELTAS:
            self.reply.add_reasoning(self._expect(payload, "reasoning"), as_string(payload.get("delta")))
        elif kind == "response.reasoning_summary_part.added" and payload.get("summary_index"):
            self.reply.add_reasoning(self._expect(payload, "reasoning"), "\n\n")
        elif kind == "response.refusal.delta":
            self.reply.outcome.refusal.append(as_string(payload.get("delta")))
        elif kind == "response.custom_tool_call_input.delta":
            self.reply.add_text_arguments(self._expect(payload, _FREE_FORM), payload.get("delta"))
        elif item_type := _WHOLE_ARGUMENTS.get(as_string(kind)):
            call = self._expect(payload, item_type)
            self._update_identity(call, payload)
            self._confirm_arguments(call, _arguments_in(payload, call))
        elif kind in ("response.audio.delta", "response.audio.transcript.delta"):
            self._read_audio(as_string(payload.get("delta")) if "transcript" in kind else "")
        elif kind == "response.output_text.done":
            message = self._expect(payload, "message")
            if message not in self._texts:
                self._add_text(message, as_string(payload.get("text")))
        elif kind == "response.output_item.added":
            self._read_added(as_object(payload.get("item")), as_count(payload.get("output_index")))
        elif kind == "response.output_item.done":
            item, index = as_object(payload.get("item")), as_count(payload.get("output_index"))
            self._finish(self._match(item, index) or self._open(item, index), item)
        elif kind in _TERMINAL_EVENTS:
            self._read_response(as_object(payload.get("response")), kind.removeprefix("response."))
        elif payload.get("object") == "response" or isinstance(payload.get("output"), list):
            self._read_response(payload, "completed")
        else:
            return as_string(kind).startswith("response.") and kind != "response.error"
        return True

    def _read_audio(self, words: str) -> None:
        """Audio has events but no item. The sound stays in the frames' bytes."""
        if self._transcript is None:
            self.reply.open_native("audio", {})
            self._transcript = self.reply.open_text()
        self.reply.add_text(self._transcript, words)

    def _find(self, event: JsonObject) -> PartBuffer | None:
        """The id comes first, as indexes get reused; Copilot changes the id in every event, so the index is next."""
        item_id, index = event.get("item_id"), event.get("output_index")
        if type(item_id) is str and (buffer := self._by_id.get(item_id)):
            return buffer
        if index is None:
            return self._items[-1] if self._items else None
        return self._by_index.get(as_count(index))

    def _expect(self, event: JsonObject, kind: str) -> Any:
        """Return the event's item, which is of this kind."""
        buffer = self._find(event)
        if not isinstance(buffer, _DRAFT_TYPES[kind]):
            item = {
                "type": kind,
                "id": event.get("item_id"),
                "call_id": event.get("call_id"),
                "name": event.get("name"),
            }
            buffer = self._open(fields_beside(item), as_count(event.get("output_index")))
            call = buffer if isinstance(buffer, CallBuffer) else None
            self.reply.log.irregular(f"An event came for a `{kind}` item that the stream never announced.", call)
        return buffer

    def _match(self, item: JsonObject, index: int | None) -> PartBuffer | None:
        """Find the buffer that a whole item repeats."""
        kind, call_id = _DRAFT_TYPES.get(as_string(item.get("type")), NativeBuffer), as_label(item.get("call_id"))
        by_id, by_index = self._by_id.get(as_label(item.get("id"))), self._by_index.get(index)
        for buffer in (by_index, by_id) if by_index and by_index.opaque.get("id") == item.get("id") else (by_id,):
            is_other_call = isinstance(buffer, CallBuffer) and call_id and buffer.provider_id not in (None, call_id)
            if isinstance(buffer, kind) and not is_other_call:
                return buffer
        buffer = by_index or (self._items[-1] if self._items and index is None else None)
        return buffer if isinstance(buffer, kind) and buffer not in self._done else None

    def _read_added(self, item: JsonObject, index: int | None) -> None:
        holder = self._by_index.get(index)
        if holder and holder not in self._done and item.get("id") and holder.opaque.get("id") == item["id"]:
            self._update_identity(holder, item)
            if not isinstance(holder, CallBuffer) or holder.provider_id == as_label(item.get("call_id")):
                self.reply.log.irregular("The stream announced the same output item twice.")
                return
        buffer = self._open(item, index)
        call = buffer if isinstance(buffer, CallBuffer) else None
        if holder and index is not None:
            self.reply.log.irregular(f"Output index {index} is reused for a new item. The two were kept apart.", call)
        if call and (arguments := _arguments_in(item, call)):
            self.reply.add_text_arguments(call, arguments)

    def _open(self, item: JsonObject, index: int | None) -> PartBuffer:
        kind, extras = item.get("type"), fields_beside(item, *_NEUTRAL_FIELDS)
        buffer: PartBuffer
        if kind == "function_call":
            buffer = self.reply.open_call(item.get("call_id"), item.get("name"), extras)
        elif kind == _FREE_FORM:
            buffer = self.reply.open_free_form_call(item.get("call_id"), item.get("name"), extras | {"type": kind})
        elif kind == "message":
            buffer = self.reply.open_text(extras)
        elif kind == "reasoning":
            buffer = self.reply.open_reasoning(item)
        else:
            buffer = self.reply.open_native(kind, item)
        self._by_index[index] = buffer
        if item_id := as_label(item.get("id")):
            # An id that two items share names neither.
            self._by_id[item_id] = None if item_id in self._by_id else buffer
        self._items.append(buffer)
        return buffer

    def _update_identity(self, buffer: PartBuffer, item: JsonObject) -> None:
        if not isinstance(buffer, CallBuffer):
            return
        call_id, name = as_label(item.get("call_id")), as_label(item.get("name"))
        if call_id and buffer.provider_id not in (None, call_id):
            self.reply.log.irregular("The call's id changed between its events. The first id is kept.", buffer)
        if (call_id and not buffer.provider_id) or (name and not buffer.name):
            buffer.provider_id, buffer.name = buffer.provider_id or call_id or None, buffer.name or name
            self.reply.calls.announce(buffer)

    def _finish(self, buffer: PartBuffer, item: JsonObject) -> None:
        if buffer in self._done:
            # Some hosts give the arguments or the encrypted reasoning only in the final list.
            if isinstance(buffer, CallBuffer) and not buffer.fragments and item.get("arguments") != "{}":
                self.reply.add_text_arguments(buffer, _arguments_in(item, buffer))
            if item.get("encrypted_content") and not buffer.opaque.get("encrypted_content"):
                buffer.opaque = item
            return
        self._done.add(buffer)
        if isinstance(buffer, CallBuffer | TextBuffer):
            buffer.opaque.update(fields_beside(item, *_NEUTRAL_FIELDS))
        else:
            buffer.opaque = item
        if isinstance(buffer, CallBuffer):
            self._update_identity(buffer, item)
            self._confirm_arguments(buffer, _arguments_in(item, buffer))
            if item.get("status") != "incomplete":
                self.reply.end_call(buffer)
        elif isinstance(buffer, TextBuffer):
            self._confirm_text(buffer, item.get("content"))
        elif isinstance(buffer, ReasoningBuffer) and not any(buffer.fragments):
            blocks = as_objects(item.get("summary")) or as_objects(item.get("content"))
            self.reply.add_reasoning(buffer, "\n\n".join(as_string(block.get("text")) for block in blocks))
        elif item.get("type") in _ITEMS_WITH_TOOLS:
            with suppress(InputError):
                self.reply.calls.tools.load(read_tool_definitions({"tools": item.get("tools")}))

    def _add_text(self, buffer: TextBuffer, text: str) -> None:
        if text:
            self._texts.setdefault(buffer, []).append(text)
            self.reply.add_text(buffer, text)

    def _confirm_text(self, buffer: TextBuffer, content: Any) -> None:
        blocks, streamed = as_objects(content), "".join(self._texts.get(buffer, ()))
        whole = as_string(content) or "".join(as_string(b.get("text") or b.get("transcript")) for b in blocks)
        if annotations := [note for block in blocks for note in as_objects(block.get("annotations"))]:
            buffer.opaque["annotations"] = annotations
        if whole.startswith(streamed):
            self._add_text(buffer, whole[len(streamed) :])
        if not self.reply.outcome.refusal:
            self.reply.outcome.refusal += filter(None, (as_string(block.get("refusal")) for block in blocks))
        self.reply.end_text()
        for block in blocks:
            if medium := next((name for name in ("audio", "image") if name in as_string(block.get("type"))), None):
                self.reply.open_native(medium, {})

    def _confirm_arguments(self, buffer: CallBuffer, arguments: Any) -> None:
        """The whole text in a `done` event is the provider's last word, unless it is empty."""
        whole, streamed = as_arguments_text(arguments), buffer.text
        if not streamed:
            self.reply.add_text_arguments(buffer, arguments)
        elif whole.strip() not in ("", "{}") and whole != streamed and not buffer.ended:
            is_json = whole.endswith("}") and not buffer.is_free_form
            if not is_json or read_arguments([whole]).value != read_arguments([streamed]).value:
                message = (
                    "The argument deltas do not add up to the complete arguments sent after them. "
                    "The complete ones are used."
                )
                self.reply.log.irregular(message, buffer)
            self.reply.replace_arguments(buffer, whole)

    def _read_response(self, response: JsonObject, default_status: str) -> None:
        self._read_output(as_objects(response.get("output")))
        usage = as_object(response.get("usage"))
        prompt, output = usage.get("input_tokens"), usage.get("output_tokens")
        reasoning = as_object(usage.get("output_tokens_details")).get("reasoning_tokens")
        if total(prompt, output, reasoning) == usage.get("total_tokens"):
            output = total(output, reasoning)
        details = as_object(usage.get("input_tokens_details"))
        counts = {"input": prompt, "output": output, "reasoning": reasoning}
        counts |= {"cached": details.get("cached_tokens"), "cache_write": details.get("cache_write_tokens")}
        counts |= billed_beyond(counts, usage.get("total_tokens"))
        self.reply.outcome.count(**counts, tier=response.get("service_tier"), cost_usd=reported_cost(usage))
        if holds_error(response):
            self.reply.fail(read_failure(response))
        reason = as_label(as_object(response.get("incomplete_details")).get("reason"))
        self.reply.stop(reason or as_label(response.get("status")) or default_status, _STOP_REASONS)

    def _read_output(self, items: list[JsonObject]) -> None:
        """Ids and positions may differ from the stream's, so items with no id in common pair off by kind, in order."""
        unclaimed = dict.fromkeys(self._items)
        calls = {buffer.provider_id: buffer for buffer in reversed(self._items) if isinstance(buffer, CallBuffer)}
        matches: list[PartBuffer | None] = []
        for item in items:
            buffer = self._by_id.get(as_label(item.get("id"))) or calls.get(as_label(item.get("call_id")))
            is_match = buffer in unclaimed and isinstance(
                buffer, _DRAFT_TYPES.get(as_string(item.get("type")), NativeBuffer)
            )
            matches.append(buffer if is_match else None)
            if buffer and is_match:
                del unclaimed[buffer]
        spare: dict[type[PartBuffer], list[PartBuffer]] = {}
        for buffer in reversed(unclaimed):
            spare.setdefault(type(buffer), []).append(buffer)
        for index, (item, match) in enumerate(zip(items, matches, strict=True)):
            same_kind = spare.get(_DRAFT_TYPES.get(as_string(item.get("type")), NativeBuffer))
            self._finish(match or (same_kind.pop() if same_kind else self._open(item, index)), item)


def _arguments_in(fields: JsonObject, call: CallBuffer) -> Any:
    return fields.get("input" if call.is_free_form else "arguments")
