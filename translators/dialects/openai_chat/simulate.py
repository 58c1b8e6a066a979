"""OpenAI Chat Completions."""

from collections.abc import Iterator, Mapping

from translators.dialects.openai_chat import refusals
from translators.simulation.answer import FAILURE_MESSAGE, Answer, Call, Prose, Thought
from translators.simulation.fields import Field
from translators.simulation.prompt import Prompt, ProviderError
from translators.simulation.wire import CREATED_S, DONE, Incoming, ModelList, Simulation, fragments, sse
from translators.values import JsonObject

_MAX_TOOLS = 128
_MAX_ID_LENGTH = 64
_PART_TYPES = ("text", "image_url", "input_audio", "refusal", "audio", "file", "document_url")


def read(incoming: Incoming) -> Prompt:
    body = incoming.body
    messages = body.need("messages")
    body.without("input", "instructions", "system", "contents", "max_output_tokens", "thinking", "toolConfig")
    prompt = Prompt(body.need("model").text(), body.get("stream").flag())
    prompt.max_tokens = body.get("max_completion_tokens").count() or body.get("max_tokens").count()
    prompt.parallel = body.get("parallel_tool_calls").flag(True)
    options = body.get("stream_options")
    if options.present and not prompt.stream:
        raise options.error("The 'stream_options' parameter is only allowed when 'stream' is enabled.")
    prompt.wants_usage = options.get("include_usage").flag()
    _read_tools(body, prompt)
    if not messages.items():
        raise messages.error("Invalid 'messages': empty array. Expected an array with minimum length 1.")
    for message in messages.items():
        _read_message(message, prompt)
    _check_answered(messages, prompt)
    return prompt


def _read_tools(body: Field, prompt: Prompt) -> None:
    tools = body.get("tools")
    if len(tools.items()) > _MAX_TOOLS:
        raise tools.error(
            f"Invalid 'tools': array too long. Expected an array with maximum length {_MAX_TOOLS}, "
            f"but got an array with length {len(tools.items())} instead."
        )
    functions = [
        tool.need("function") for tool in tools.items() if tool.need("type").one_of("function", "custom") == "function"
    ]
    prompt.legacy_functions = not functions and body.get("functions").present
    for function in functions or body.get("functions").items():
        prompt.tools.append(refusals.read_function(function, name_limit=64, plain_root=True))
        function.only("name", "description", "parameters", "strict")
    choice = body.get("function_call" if prompt.legacy_functions else "tool_choice")
    if not isinstance(choice.value, dict):
        refusals.choose_tools(prompt, choice, choice.one_of("auto", "none", "required"))
    elif prompt.legacy_functions:
        refusals.choose_tools(prompt, choice, "required", [choice.need("name").text()])
    elif choice.need("type").one_of("function", "allowed_tools") == "function":
        refusals.choose_tools(prompt, choice, "required", [choice.need("function").need("name").text()])
    else:
        allowed = choice.need("allowed_tools")
        names = [tool.need("function").need("name").text() for tool in allowed.need("tools").items()]
        refusals.choose_tools(prompt, choice, allowed.need("mode").one_of("auto", "required"), names)


def _read_message(message: Field, prompt: Prompt) -> None:
    role = message.need("role").one_of("system", "developer", "user", "assistant", "tool", "function")
    content = message.get("content")
    for part in [] if isinstance(content.value, str) else content.items():
        part.need("type").one_of(*_PART_TYPES)
    if role == "tool":
        call_id = message.need("tool_call_id").text()
        if call_id not in prompt.waiting:
            raise message.get("role").error(
                "Invalid parameter: messages with role 'tool' must be a response to a preceding message "
                f"with 'tool_calls'. No call is waiting for '{call_id}'."
            )
        prompt.take_result(call_id, message.need("content").prose())
        return
    _check_answered(message, prompt)
    if role == "function":
        prompt.results.append((message.need("name").text(), content.prose()))
    elif role == "user":
        prompt.hear(message.need("content").prose())
    elif role == "assistant":
        prompt.results.clear()
        for call in message.get("tool_calls").items():
            call.need("type").one_of("function")
            call.need("function").need("arguments").text()
            name = call.need("function").need("name").matching(refusals.NAME_PATTERN)
            prompt.expect_result(refusals.short_text(call.need("id"), _MAX_ID_LENGTH), name)
    else:
        prompt.instructions.append(content.prose())


def _check_answered(place: Field, prompt: Prompt) -> None:
    if prompt.waiting:
        raise place.error(
            "An assistant message with 'tool_calls' must be followed by tool messages responding to each "
            f"'tool_call_id'. The following tool_call_ids did not have response messages: {', '.join(prompt.waiting)}"
        )


def write_whole(answer: Answer) -> JsonObject:
    message: JsonObject = {"role": "assistant", "content": answer.text_of(Prose) or None}
    if reasoning := answer.text_of(Thought):
        message["reasoning_content"] = reasoning
    if answer.calls and answer.legacy_call:
        message["function_call"] = _call(answer.calls[0], answer.calls[0].text)["function"]
    elif answer.calls:
        message["tool_calls"] = [_call(call, call.text) for call in answer.calls]
    choice = {"index": 0, "message": message, "finish_reason": _finish_reason(answer)}
    return _envelope(answer, "chat.completion") | {"choices": [choice], "usage": _usage(answer)}


def write_stream(answer: Answer) -> Iterator[bytes]:
    envelope = _envelope(answer, "chat.completion.chunk")

    def chunk(delta: JsonObject, finish_reason: str | None = None) -> bytes:
        return sse(envelope | {"choices": [{"index": 0, "delta": delta, "finish_reason": finish_reason}]})

    yield chunk({"role": "assistant", "content": None})
    yield from map(chunk, _deltas(answer))
    if answer.ending == "error":
        yield sse(refusals.write_error(ProviderError(FAILURE_MESSAGE, status=500)))
        return
    yield chunk({}, _finish_reason(answer))
    if answer.wants_usage:
        yield sse(envelope | {"choices": [], "usage": _usage(answer)})
    yield DONE


def _deltas(answer: Answer) -> Iterator[JsonObject]:
    yield from ({"reasoning_content": piece} for piece in fragments(answer.text_of(Thought)))
    yield from ({"content": piece} for piece in fragments(answer.text_of(Prose)))
    for index, call in enumerate(answer.calls):
        for entry in (_call(call, ""), *({"function": {"arguments": piece}} for piece in fragments(call.text))):
            if answer.legacy_call:
                yield {"function_call": entry["function"]}
            else:
                yield {"tool_calls": [{"index": 0 if answer.reuses_index else index, **entry}]}


def _call(call: Call, arguments: str) -> JsonObject:
    return {"id": f"call_{call.id}", "type": "function", "function": {"name": call.name, "arguments": arguments}}


def _envelope(answer: Answer, kind: str) -> JsonObject:
    return {"id": f"chatcmpl-{answer.id}", "object": kind, "created": CREATED_S, "model": answer.model}


def _finish_reason(answer: Answer) -> str:
    if answer.ending == "calls":
        return "function_call" if answer.legacy_call else "tool_calls"
    return "length" if answer.ending == "length" else "stop"


def _usage(answer: Answer) -> JsonObject:
    return {
        "prompt_tokens": answer.input_tokens,
        "completion_tokens": answer.output_tokens,
        "total_tokens": answer.total_tokens,
        "completion_tokens_details": {"reasoning_tokens": answer.reasoning_tokens},
    }


def _list_models(models: Mapping[str, str]) -> JsonObject:
    entries = [{"id": name, "object": "model", "owned_by": "simulator", "created": CREATED_S} for name in models]
    return {"object": "list", "data": entries}


SIMULATION = Simulation(
    refusals.WORDING,
    read,
    write_whole,
    write_stream,
    refusals.write_error,
    model_lists=(ModelList("models", _list_models),),
    also_plays=("legacy-function-call", "reused-index"),
)
