"""Synthetic replies in every dialect, written from the providers' documented shapes."""

import json
import struct
import zlib
from dataclasses import dataclass

from translators import registry
from translators.decoding import Decoder
from translators.target import Target


@dataclass
class Call:
    id: str
    name: str
    fragments: list[str]

    @property
    def text(self):
        return "".join(self.fragments)


def dump(payload):
    return payload.encode() if isinstance(payload, str) else json.dumps(payload, separators=(",", ":")).encode()


def sse(*payloads):
    return b"".join(b"data: " + dump(payload) + b"\n\n" for payload in payloads)


def named_sse(payload, key="type"):
    return f"event: {payload[key]}\n".encode() + sse(payload)


def binary_frame(headers, payload):
    block = headers
    if isinstance(headers, dict):
        block = b"".join(
            bytes([len(key)]) + key.encode() + b"\x07" + struct.pack(">H", len(value)) + value.encode()
            for key, value in headers.items()
        )
    lengths = struct.pack(">II", len(block) + len(payload) + 16, len(block))
    message = lengths + struct.pack(">I", zlib.crc32(lengths)) + block + payload
    return message + struct.pack(">I", zlib.crc32(message))


def aws_event(name, payload):
    return binary_frame({":message-type": "event", ":event-type": name}, dump(payload))


def chunk(delta, finish_reason=None):
    head = {"id": "chatcmpl-C4x9", "object": "chat.completion.chunk", "created": 1790000000, "model": "model"}
    return head | {"choices": [{"index": 0, "delta": delta, "logprobs": None, "finish_reason": finish_reason}]}


def call_chunk(index, call_id=None, name=None, arguments=None):
    function = {key: value for key, value in {"name": name, "arguments": arguments}.items() if value is not None}
    entry = {"index": index, "id": call_id, "type": call_id and "function", "function": function}
    return chunk({"tool_calls": [{key: value for key, value in entry.items() if value is not None}]})


def _interleaved(calls):
    """Yield each call's index with a fragment, taking the calls in turn."""
    for step in range(max((len(call.fragments) for call in calls), default=0)):
        yield from ((index, call.fragments[step]) for index, call in enumerate(calls) if step < len(call.fragments))


def _chat(texts, calls, is_limited):
    yield sse(chunk({"role": "assistant"}))
    yield from (sse(chunk({"content": text})) for text in texts)
    yield from (sse(call_chunk(index, call.id, call.name, "")) for index, call in enumerate(calls))
    yield from (sse(call_chunk(index, arguments=fragment)) for index, fragment in _interleaved(calls))
    usage = {"prompt_tokens": 3, "completion_tokens": 5, "total_tokens": 8}
    ending = chunk({}, "length" if is_limited else "tool_calls" if calls else "stop")
    yield sse(ending, chunk({}) | {"choices": [], "usage": usage}, "[DONE]")


def _responses(texts, calls, is_limited):
    def event(kind, **fields):
        return named_sse({"type": f"response.{kind}", "sequence_number": 1, **fields})

    def item(call, arguments):
        return {"type": "function_call", "id": f"fc_{call.id}", "call_id": call.id, "name": call.name} | arguments

    head = {"id": "resp_1", "object": "response", "output": []}
    message, first = {"type": "message", "id": "msg_1", "role": "assistant", "content": []}, int(bool(texts))
    yield event("created", response=head)
    if texts:
        place = {"item_id": "msg_1", "output_index": 0, "content_index": 0}
        yield event("output_item.added", output_index=0, item=message)
        yield event("content_part.added", **place, part={"type": "output_text", "text": "", "annotations": []})
        yield from (event("output_text.delta", **place, delta=text, logprobs=[]) for text in texts)
    for index, call in enumerate(calls, first):
        yield event("output_item.added", output_index=index, item=item(call, {"arguments": ""}))
    for index, text in _interleaved(calls):
        place = {"item_id": f"fc_{calls[index].id}", "output_index": index + first}
        yield event("function_call_arguments.delta", **place, delta=text)
    output = [message | {"content": [{"type": "output_text", "text": "".join(texts)}]}] * first
    output += [item(call, {"arguments": call.text}) for call in calls]
    yield from (event("output_item.done", output_index=index, item=done) for index, done in enumerate(output))
    status = "incomplete" if is_limited else "completed"
    details = {"reason": "max_output_tokens"} if is_limited else None
    ending = {"status": status, "incomplete_details": details, "usage": {"input_tokens": 3, "output_tokens": 5}}
    yield event(status, response=head | ending | {"output": output})


def _blocks(texts, calls, start, delta, stop):
    """The order of events that the dialects with numbered blocks share. `None` stands for the text block."""
    first = int(bool(texts))
    if texts:
        yield from [start(0, None), *(delta(0, None, text) for text in texts), stop(0, None)]
    yield from (start(index, call) for index, call in enumerate(calls, first))
    yield from (delta(index + first, calls[index], text) for index, text in _interleaved(calls))
    yield from (stop(index, call) for index, call in enumerate(calls, first))


def _anthropic(texts, calls, is_limited):
    def start(index, call):
        block = {"type": "text", "text": ""}
        block = {"type": "tool_use", "id": call.id, "name": call.name, "input": {}} if call else block
        return {"type": "content_block_start", "index": index, "content_block": block}

    def delta(index, call, text):
        fields = {"type": "input_json_delta", "partial_json": text} if call else {"type": "text_delta", "text": text}
        return {"type": "content_block_delta", "index": index, "delta": fields}

    message = {"id": "msg_1", "type": "message", "role": "assistant", "model": "model", "content": []}
    yield named_sse({"type": "message_start", "message": message | {"usage": {"input_tokens": 3, "output_tokens": 1}}})
    yield from map(
        named_sse, _blocks(texts, calls, start, delta, lambda i, _: {"type": "content_block_stop", "index": i})
    )
    reason = "max_tokens" if is_limited else "tool_use" if calls else "end_turn"
    ending = {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": {"output_tokens": 5}}
    yield named_sse(ending) + named_sse({"type": "message_stop"})


def _interactions(texts, calls, is_limited):
    def event(kind, **fields):
        return named_sse({"event_type": kind, **fields}, "event_type")

    def start(index, call):
        step = {"type": "function_call", "id": call.id, "name": call.name, "arguments": {}} if call else None
        return event("step.start", index=index, step=step or {"type": "model_output"})

    def delta(index, call, text):
        fields = {"type": "arguments_delta", "arguments": text} if call else {"type": "text", "text": text}
        return event("step.delta", index=index, delta=fields)

    yield event("interaction.created", interaction={"status": "in_progress"})
    yield from _blocks(texts, calls, start, delta, lambda index, _: event("step.stop", index=index))
    status = "incomplete" if is_limited else "requires_action" if calls else "completed"
    usage = {"total_input_tokens": 3, "total_output_tokens": 5}
    yield event("interaction.completed", interaction={"status": status, "usage": usage}) + sse("[DONE]")


def _converse(texts, calls, is_limited):
    def start(index, call):
        fields = {"toolUse": {"toolUseId": call.id, "name": call.name}} if call else {}
        return aws_event("contentBlockStart", {"contentBlockIndex": index, "start": fields})

    def delta(index, call, text):
        fields = {"toolUse": {"input": text}} if call else {"text": text}
        return aws_event("contentBlockDelta", {"contentBlockIndex": index, "delta": fields})

    yield aws_event("messageStart", {"role": "assistant"})
    yield from _blocks(texts, calls, start, delta, lambda i, _: aws_event("contentBlockStop", {"contentBlockIndex": i}))
    ending = aws_event(
        "messageStop", {"stopReason": "max_tokens" if is_limited else "tool_use" if calls else "end_turn"}
    )
    yield ending + aws_event("metadata", {"usage": {"inputTokens": 3, "outputTokens": 5}})


def _cohere(texts, calls, is_limited):
    def event(step, index, call, message):
        kind = "tool-call" if call else "content"
        return named_sse({"type": f"{kind}-{step}", "index": index, "delta": {"message": message}})

    def start(index, call):
        entry = call and {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": ""}}
        return event("start", index, call, {"tool_calls": entry} if call else {"content": {"type": "text", "text": ""}})

    def delta(index, call, text):
        message = {"tool_calls": {"function": {"arguments": text}}} if call else {"content": {"text": text}}
        return event("delta", index, call, message)

    yield named_sse({"type": "message-start"})
    yield from _blocks(texts, calls, start, delta, lambda index, call: event("end", index, call, {}))
    reason = "MAX_TOKENS" if is_limited else "TOOL_CALL" if calls else "COMPLETE"
    usage = {"tokens": {"input_tokens": 3, "output_tokens": 5}}
    yield named_sse({"type": "message-end", "delta": {"finish_reason": reason, "usage": usage}})


def gemini_chunk(*parts, **fields):
    return {"candidates": [{"content": {"role": "model", "parts": list(parts)}, **fields}]}


def _gemini(texts, calls, is_limited):
    yield from (sse(gemini_chunk({"text": text})) for text in texts)
    for call in calls:
        yield sse(
            gemini_chunk({"functionCall": {"id": call.id, "name": call.name, "args": json.loads(call.text or "{}")}})
        )
    usage = {"usageMetadata": {"promptTokenCount": 3, "candidatesTokenCount": 5}}
    yield sse(gemini_chunk(finishReason="MAX_TOKENS" if is_limited else "STOP") | usage)


def _ollama(texts, calls, is_limited):
    def line(message, **fields):
        head = {"model": "model", "created_at": "2026-01-01T00:00:00Z"}
        return dump(head | {"message": {"role": "assistant", "content": "", **message}, "done": False} | fields) + b"\n"

    yield from (line({"content": text}) for text in texts)
    for call in calls:
        function = {"name": call.name, "arguments": json.loads(call.text or "{}")}
        yield line({"tool_calls": [{"id": call.id, "function": function}]})
    yield line({}, done=True, done_reason="length" if is_limited else "stop", prompt_eval_count=3, eval_count=5)


_WRITERS = {
    "openai-chat": _chat,
    "openai-responses": _responses,
    "anthropic": _anthropic,
    "gemini": _gemini,
    "gemini-interactions": _interactions,
    "bedrock-converse": _converse,
    "ollama": _ollama,
    "cohere": _cohere,
}
DIALECTS = list(registry.DIALECTS)
# The others send a call's arguments whole, as an object.
FRAGMENTING_DIALECTS = [dialect for dialect in DIALECTS if dialect not in ("gemini", "ollama")]


def stream(dialect, texts=(), calls=(), *, is_limited=False):
    """Return the stream's frames. The last item holds the stop reason and all that follows it."""
    return list(_WRITERS[dialect](texts, calls, is_limited))


def run(dialect, chunks, *, tools=(), status=200, **settings):
    """Return the closed decoder and all its events, having checked what holds for any bytes at all."""
    chunks = [chunks] if isinstance(chunks, bytes) else chunks
    decoder = Decoder(Target(dialect, **settings), tools, status, keep_frames=True)
    events = [event for piece in chunks for event in decoder.feed(piece)] + decoder.close()
    check_invariants(decoder, events, sum(map(len, chunks)))
    return decoder, events


def decode(dialect, chunks, **settings):
    return run(dialect, chunks, **settings)[0].reply


def codes(reply):
    return [finding.code for finding in reply.findings]


def calls_of(reply):
    return [(call.provider_id, call.name, call.arguments) for call in reply.tool_calls]


def check_invariants(decoder, events, length):
    reply, frames = decoder.reply, decoder.frames
    assert "decoder-failed" not in codes(reply), reply.findings
    assert type(reply).model_validate_json(reply.model_dump_json()) == reply
    assert [frame.index for frame in frames] == list(range(len(frames)))
    assert [0, *(frame.end for frame in frames)] == [*(frame.start for frame in frames), length]
    by_kind = {}
    for event in events:
        assert 0 <= event.frame < max(len(frames), 1)
        (getattr(event, "text", "") + getattr(event, "name", "")).encode()
        by_kind.setdefault(type(event).__name__, []).append(event)
    assert tuple(event.finding for event in by_kind.get("Found", ())) == reply.findings
    assert all(0 <= finding.frame < max(len(frames), 1) for finding in reply.findings)
    ended = sorted(event.call.id for event in by_kind.get("CallEnded", ()))
    assert ended == sorted({event.id for event in by_kind.get("CallStarted", ())})
    assert ended == sorted(call.id for call in reply.tool_calls)
