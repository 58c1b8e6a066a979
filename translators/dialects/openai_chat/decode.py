"""Reads Chat Completions replies, from OpenAI and from the many hosts that imitate it."""

from translators.reply import ReplyError, StopReason
from translators.reply_codec.accumulator import Accumulator
from translators.reply_codec.billing import billed_beyond, reported_cost
from translators.reply_codec.buffers import NativeBuffer, ReasoningBuffer, TextBuffer
from translators.reply_codec.call_router import CallRouter
from translators.reply_codec.failures import Failure, holds_error, read_failure
from translators.reply_codec.reader import ReplyReader
from translators.reply_codec.wire_values import as_count, as_label, extend_list, grow, total
from translators.untyped import as_object, as_objects, as_string, fields_beside
from translators.values import JsonObject

# Gateways pass on the words of the provider behind them, so these are the other dialects' too.
_LIMITS = (
    "length", "max_tokens", "max_output_tokens", "max_completion_tokens", "model_length", "error_limit",
    "model_context_window_exceeded",
)  # fmt: skip
_FILTERS = (
    "content_filter", "content_filtered", "guardrail_intervened", "safety", "image_safety", "sensitive", "recitation",
    "prohibited_content", "blocklist", "spii", "refusal", "error_toxic",
)  # fmt: skip
_FAILURES = (
    "error", "insufficient_system_resource", "network_error", "malformed_function_call", "unexpected_tool_call",
    "too_many_tool_calls", "malformed_tool_use", "malformed_model_output",
)  # fmt: skip
_STOP_REASONS: dict[str, StopReason] = {
    **dict.fromkeys(("stop", "eos", "eos_token", "end_turn", "stop_sequence"), "end"),
    **dict.fromkeys(("tool_calls", "function_call", "tool_call", "tool_use"), "tool_calls"),
    **dict.fromkeys(_LIMITS, "length"),
    **dict.fromkeys(_FILTERS, "blocked"),
    **dict.fromkeys(_FAILURES, "error"),
}
_REASONING_FIELDS = ("reasoning_content", "reasoning", "reasoning_text")
_REASONING_STATE = ("reasoning_opaque", "thinking_blocks")
# The `reasoning_details` that arrive in pieces, and the field that grows.
_GROWING_DETAILS = {"reasoning.text": "text", "reasoning.summary": "summary"}
# OpenAI's names come first. The others are DeepSeek's, Mistral's, and those that gateways pass on from Anthropic.
_CACHE_FIELDS = {
    "cached": ("cached_tokens", "prompt_cache_hit_tokens", "num_cached_tokens", "cache_read_input_tokens"),
    "cache_write": ("cache_write_tokens", "cache_creation_input_tokens"),
}


class ChatReader(ReplyReader):
    terminal = "a `finish_reason`"

    def __init__(self, reply: Accumulator) -> None:
        super().__init__(reply)
        self._router = CallRouter(reply)
        self._text: TextBuffer | None = None
        self._reasoning: ReasoningBuffer | None = None
        self._audio: NativeBuffer | None = None
        self._has_deltas = False
        self._is_spread = False

    def read(self, payload: JsonObject, name: str) -> bool:
        if ("error" in payload or "base_resp" in payload) and "choices" in payload and holds_error(payload):
            self.reply.fail(read_failure(payload))
        choices = payload.get("choices")
        if type(choices) is list:
            for choice in choices:
                if type(choice) is dict:
                    self._read_choice(choice)
        if usage := payload.get("usage"):
            self._read_usage(as_object(usage), payload.get("service_tier"))
        if "x_groq" in payload:
            groq = as_object(payload["x_groq"])
            self._read_usage(as_object(groq.get("usage")), payload.get("service_tier"))
            if groq.get("error"):
                self.reply.fail(read_failure(groq))
        return type(choices) is list or "prompt_tokens" in as_object(usage)

    def read_done(self) -> None:
        if self._has_deltas and not self.reply.outcome.reason:
            self.reply.log.irregular("The stream reached `[DONE]` without a `finish_reason`.")
            self.reply.stop("", _STOP_REASONS)
        super().read_done()

    def end_whole_body(self) -> None:
        if not self._has_deltas:
            self.reply.fail(Failure(ReplyError(), note="The response is complete, but its `choices` hold no message."))

    def _read_choice(self, choice: JsonObject) -> None:
        if choice.get("index") and not self._belongs_to_first(choice):
            return
        delta, is_whole = choice.get("delta"), False
        if type(delta) is dict and (delta or not choice.get("message")):
            self._has_deltas = True
            calls = delta.get("tool_calls")
            if len(delta) == 1 and type(calls) is list:
                self._router.read_deltas(calls)
            else:
                self._read_message(delta, is_whole=False)
        elif message := as_object(choice.get("message")):
            is_whole = not self._has_deltas
            if is_whole:
                self._read_message(message, is_whole=True)
            elif message.get("tool_calls") and not self.reply.calls.buffers:
                self.reply.log.irregular("The calls came in a `message` at the end of the stream, not in deltas.")
                self._read_calls(message, is_whole=True)
        if "error" in choice and holds_error(choice):
            self.reply.fail(read_failure(choice))
        word = choice.get("finish_reason")
        if word and not is_whole and not self.reply.buffers and as_object(choice.get("message")).get("content"):
            self.reply.log.irregular("The answer came in a `message` at the end of the stream, not in deltas.")
            self._read_message(choice["message"], is_whole=True)
        if (word and word != "null") or is_whole:
            word = _truer_reason(as_label(word), as_label(choice.get("native_finish_reason")))
            self.reply.stop(word, _STOP_REASONS, is_last=is_whole)

    def _belongs_to_first(self, choice: JsonObject) -> bool:
        """Copilot answers for Claude with the text in one choice and each call in another."""
        message, reply = as_object(choice.get("message")), self.reply
        lacks_calls = self._is_spread or (reply.outcome.reason == "tool_calls" and not reply.calls.buffers)
        if lacks_calls and message.get("tool_calls") and not message.get("content"):
            self._is_spread = True
            reply.log.irregular("One answer is spread over several choices. They were joined.")
        elif choice["index"] != "0":
            reply.log.skip_alternatives("choices")
            return False
        return True

    def _read_message(self, message: JsonObject, *, is_whole: bool) -> None:
        if len(message) > 1 or "content" not in message:
            self._read_reasoning(message)
        content = message.get("content")
        if type(content) is str:
            self._add_text(content)
        elif content:
            for block in as_objects(content):
                self._read_block(block)
        if len(message) > 1 or "content" not in message:
            if refusal := as_string(message.get("refusal")):
                self.reply.outcome.refusal.append(refusal)
            if extra := message.get("extra_content"):
                self._text_buffer().opaque["extra_content"] = extra
            if "audio" in message or "images" in message:
                self._read_media(message)
            self._read_calls(message, is_whole=is_whole)

    def _read_media(self, message: JsonObject) -> None:
        for image in as_objects(message.get("images")):
            self.reply.open_native("image", image)
        if audio := as_object(message.get("audio")):
            self._audio = self._audio or self.reply.open_native("audio", {})
            # The sound stays in the frames' bytes: a later request names it by its id.
            if audio.get("id"):
                self._audio.opaque["audio"] = {"id": audio["id"]}
            if not message.get("content"):
                self._add_text(as_string(audio.get("transcript")))

    def _read_calls(self, message: JsonObject, *, is_whole: bool) -> None:
        if calls := message.get("tool_calls"):
            if not isinstance(calls, list):
                self.reply.log.irregular("`tool_calls` is not a list.")
            if is_whole:
                self._router.read_whole(as_objects(calls))
            else:
                self._router.read_deltas(as_objects(calls))
        elif legacy := as_object(message.get("function_call")):
            self._router.read_legacy(legacy)

    def _text_buffer(self) -> TextBuffer:
        self._text = self._text or self.reply.open_text()
        return self._text

    def _add_text(self, text: str) -> None:
        if text:
            self.reply.add_text(self._text or self._text_buffer(), text)

    def _add_reasoning(self, text: str) -> JsonObject:
        """Return the message's reasoning fields, for the caller to add to."""
        if self._reasoning:
            self.reply.add_reasoning(self._reasoning, text)
        else:
            self._reasoning = self.reply.open_reasoning(text=text)
        return self._reasoning.opaque

    def _read_reasoning(self, message: JsonObject) -> None:
        texts = {key: text for key in _REASONING_FIELDS if (text := as_string(message.get(key)))}
        state = {key: value for key in _REASONING_STATE if (value := message.get(key))}
        details = as_objects(message.get("reasoning_details"))
        if not (texts or details or state):
            return
        # Hosts repeat the same words in several fields.
        shown = next(iter(texts.values()), "") or "".join(as_string(d.get("text") or d.get("summary")) for d in details)
        fields = self._add_reasoning(shown)
        for key, text in texts.items():
            grow(fields, key, text)
        for key, value in state.items():
            if isinstance(value, list):
                extend_list(fields, key, value)
            else:
                fields[key] = value
        for detail in details:
            _merge_detail(fields.setdefault("reasoning_details", []), detail)

    def _read_block(self, block: JsonObject) -> None:
        kind = block.get("type")
        if kind == "thinking":
            thinking = block.get("thinking")
            text = as_string(thinking) or "".join(as_string(chunk.get("text")) for chunk in as_objects(thinking))
            blocks = self._add_reasoning(text).setdefault("content", [])
            if not blocks or blocks[-1].get("signature"):
                blocks.append({"type": "thinking", "thinking": [{"type": "text", "text": ""}]})
            grow(blocks[-1]["thinking"][0], "text", text)
            blocks[-1].update({key: value for key, value in block.items() if key != "thinking" and value is not None})
        elif kind == "refusal":
            self.reply.outcome.refusal.append(as_string(block.get("refusal")))
        elif "text" in block:
            self._add_text(as_string(block["text"]))
        else:
            self.reply.open_native(kind, block)

    def _read_usage(self, usage: JsonObject, tier: object) -> None:
        prompt, output = usage.get("prompt_tokens"), usage.get("completion_tokens")
        reasoning = as_count(as_object(usage.get("completion_tokens_details")).get("reasoning_tokens"))
        # xAI leaves reasoning out of `completion_tokens`, which shows in the total.
        if reasoning and total(prompt, output, reasoning) == usage.get("total_tokens"):
            output = total(output, reasoning)
        told = usage | fields_beside(as_object(usage.get("prompt_tokens_details")))
        counts = {"input": prompt, "output": output, "reasoning": reasoning}
        for kind, names in _CACHE_FIELDS.items():
            counts[kind] = next((told[name] for name in names if told.get(name) is not None), None)
        counts |= billed_beyond(counts, usage.get("total_tokens"), told.get("audio_tokens"))
        self.reply.outcome.count(**counts, tier=tier or usage.get("service_tier"), cost_usd=reported_cost(usage))


def _truer_reason(word: str, native: str) -> str:
    """OpenRouter says `tool_calls` whenever there is a call, even one that the provider behind it cut short."""
    cuts, meaning = ("length", "blocked", "error"), _STOP_REASONS.get(native.lower())
    return native if meaning == "error" or (meaning in cuts and _STOP_REASONS.get(word.lower()) not in cuts) else word


def _merge_detail(details: list[JsonObject], piece: JsonObject) -> None:
    """Join the pieces of one detail, so that the list reads as it would unstreamed."""
    key = _GROWING_DETAILS.get(as_string(piece.get("type")))
    last = details[-1] if details else {}
    is_same = all(last.get(name) == piece.get(name) for name in ("type", "index"))
    is_same = is_same and not (last.get("id") and piece.get("id") and last["id"] != piece["id"])
    if key and is_same and not (last.get("signature") and piece.get(key)):
        grow(last, key, as_string(piece.get(key)))
        last.update({name: value for name, value in piece.items() if name != key and value})
    else:
        details.append(dict(piece))
