"""Cohere Chat v2."""

from collections.abc import Iterator, Mapping

from translators.simulation.answer import FAILURE_MESSAGE, Answer, Block, Call, Thought
from translators.simulation.fields import Field, Wording
from translators.simulation.prompt import OfferedTool, Prompt
from translators.simulation.wire import Incoming, ModelList, Simulation, fragments, typed_sse
from translators.values import JsonObject

_WORDING = Wording(
    missing="invalid request: missing required parameter '{path}'",
    unknown="unknown field: parameter '{path}' is not a valid field",
    wrong_type="invalid type: parameter '{path}' should be {expected}",
    wrong_value="invalid request: parameter '{path}' must be one of {expected}",
    mismatch="invalid request: '{path}': tool names can only contain certain characters (A-Za-z0-9_) "
    "and can't begin with a digit",
)
_FINISH_REASONS = {"end": "COMPLETE", "calls": "TOOL_CALL", "length": "MAX_TOKENS", "error": "ERROR"}


def read(incoming: Incoming) -> Prompt:
    body = incoming.body.without("input", "system", "parallel_tool_calls", "stream_options", "max_completion_tokens")
    prompt = Prompt(body.need("model").text(), body.get("stream").flag())
    prompt.max_tokens = body.get("max_tokens").count()
    for tool in body.get("tools").items():
        function = tool.need("function")
        name = function.only("name", "description", "parameters").need("name").matching("[A-Za-z_][A-Za-z0-9_]*")
        prompt.tools.append(OfferedTool(name, function.get("description").text(), function.get("parameters").mapping()))
    if body.get("tool_choice").present:
        prompt.choose(body.get("tool_choice").one_of("REQUIRED", "NONE"))
    messages = body.need("messages")
    if not messages.items():
        raise messages.error("invalid request: 'messages' must not be empty")
    for message in messages.items():
        _read_message(message, prompt)
    _check_answered(messages, prompt)
    return prompt


def _read_message(message: Field, prompt: Prompt) -> None:
    role = message.need("role").one_of("system", "user", "assistant", "tool")
    if role == "tool":
        call_id = message.need("tool_call_id").text()
        if call_id not in prompt.waiting:
            raise message.error(
                f"invalid tool message at {message.place}: tool call id '{call_id}' not found in previous tool calls"
            )
        prompt.take_result(call_id, message.need("content").prose())
        return
    _check_answered(message, prompt)
    if role == "system":
        prompt.instructions.append(message.need("content").prose())
    elif role == "user":
        prompt.hear(message.need("content").prose())
    for call in message.get("tool_calls").items():
        call.need("function").get("arguments").text()
        prompt.expect_result(call.need("id").text(), call.need("function").need("name").text())


def _check_answered(place: Field, prompt: Prompt) -> None:
    if prompt.waiting:
        raise place.error(f"invalid request at {place.place}: tool calls have no result: {', '.join(prompt.waiting)}")


def write_whole(answer: Answer) -> JsonObject:
    message: JsonObject = {"role": "assistant"}
    if content := [_content(block, block.text) for block in answer.blocks if not isinstance(block, Call)]:
        message["content"] = content
    if answer.calls:
        message["tool_calls"] = [_call(call, call.text) for call in answer.calls]
    return {"id": answer.id, "message": message, **_ending(answer)}


def write_stream(answer: Answer) -> Iterator[bytes]:
    empty = {"role": "assistant", "content": [], "tool_plan": "", "tool_calls": [], "citations": []}
    yield typed_sse("message-start", id=answer.id, delta={"message": empty})
    for index, block in enumerate(block for block in answer.blocks if not isinstance(block, Call)):
        opening = _content(block, "")
        yield _event("content-start", index, content=opening)
        yield from (_event("content-delta", index, content={opening["type"]: piece}) for piece in fragments(block.text))
        if not answer.breaks_in(block):
            yield typed_sse("content-end", index=index)
    for index, call in enumerate(answer.calls):
        yield _event("tool-call-start", index, tool_calls=_call(call, ""))
        for piece in fragments(call.text):
            yield _event("tool-call-delta", index, tool_calls={"function": {"arguments": piece}})
        if not answer.breaks_in(call):
            yield typed_sse("tool-call-end", index=index)
    failure = {"error": FAILURE_MESSAGE} if answer.ending == "error" else {}
    yield typed_sse("message-end", delta=_ending(answer) | failure)


def _event(kind: str, index: int, **message: JsonObject) -> bytes:
    return typed_sse(kind, index=index, delta={"message": message})


def _content(block: Block, text: str) -> JsonObject:
    kind = "thinking" if isinstance(block, Thought) else "text"
    return {"type": kind, kind: text}


def _call(call: Call, arguments: str) -> JsonObject:
    function = {"name": call.name, "arguments": arguments}
    return {"id": f"{call.name}_{call.id}", "type": "function", "function": function}


def _ending(answer: Answer) -> JsonObject:
    tokens = {"input_tokens": answer.input_tokens, "output_tokens": answer.output_tokens}
    return {"finish_reason": _FINISH_REASONS[answer.ending], "usage": {"billed_units": tokens, "tokens": tokens}}


def _list_models(models: Mapping[str, str]) -> JsonObject:
    return {"models": [{"name": name, "endpoints": ["chat"]} for name in models]}


SIMULATION = Simulation(
    _WORDING,
    read,
    write_whole,
    write_stream,
    lambda error: {"message": error.message},
    model_lists=(ModelList("models", _list_models, marks=("endpoint", "page_size"), answers_anyone=False),),
)
