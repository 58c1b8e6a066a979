"""Ollama's native chat. The real server is lenient: it refuses only what does not fit its Go structs."""

from collections.abc import Iterator, Mapping

from translators.simulation.answer import FAILURE_MESSAGE, Answer, Prose, Thought
from translators.simulation.fields import Field, Wording
from translators.simulation.prompt import OfferedTool, Prompt
from translators.simulation.wire import CREATED_AT, Incoming, ModelList, Simulation, fragments, json_bytes
from translators.values import JsonObject

_UNMARSHAL = "json: cannot unmarshal {value} into Go struct field ChatRequest.{path}: expected {expected}"
_WORDING = Wording(
    missing="{path} is required",
    unknown="unknown field {path}",
    wrong_type=_UNMARSHAL,
    wrong_value=_UNMARSHAL,
    mismatch=_UNMARSHAL,
)


def read(incoming: Incoming) -> Prompt:
    body = incoming.body
    prompt = Prompt(body.need("model").text(), body.get("stream").flag(True))
    limit = body.get("options").get("num_predict")
    # Negative limits mean "no limit" and "fill the context".
    prompt.max_tokens = None if limit.value in (-1, -2) else limit.count()
    for tool in body.get("tools").items():
        function = tool.need("function")
        schema = function.get("parameters").mapping()
        prompt.tools.append(OfferedTool(function.need("name").text(), function.get("description").text(), schema))
    for message in body.need("messages").items():
        _read_message(message, prompt)
    return prompt


def _read_message(message: Field, prompt: Prompt) -> None:
    role, content = message.need("role").text(), message.get("content").text()
    if role == "system":
        prompt.instructions.append(content)
    elif role == "user":
        prompt.hear(content)
    elif role == "tool":
        prompt.results.append((message.get("tool_name").text() or "the tool", content))
    for call in message.get("tool_calls").items():
        call.need("function").get("arguments").mapping()
        prompt.expect_result(call.get("id").text(), call.need("function").need("name").text())


def write_whole(answer: Answer) -> JsonObject:
    message: JsonObject = {"content": answer.text_of(Prose)}
    if thinking := answer.text_of(Thought):
        message["thinking"] = thinking
    if calls := _calls(answer):
        message["tool_calls"] = calls
    return _last_line(answer, message)


def write_stream(answer: Answer) -> Iterator[bytes]:
    lines = [
        *(_line(answer, {"thinking": piece}) for piece in fragments(answer.text_of(Thought))),
        *(_line(answer, {"content": piece}) for piece in fragments(answer.text_of(Prose))),
        *(_line(answer, {"tool_calls": [call]}) for call in _calls(answer)),
        {"error": FAILURE_MESSAGE} if answer.ending == "error" else _last_line(answer, {}),
    ]
    for line in map(json_bytes, lines):
        # Go escapes these two, and Ollama's own client would break the line at them.
        yield line.replace("\u2028".encode(), rb"\u2028").replace("\u2029".encode(), rb"\u2029") + b"\n"


def _calls(answer: Answer) -> list[JsonObject]:
    return [
        {"id": f"call_{call.id}", "function": {"index": index, "name": call.name, "arguments": call.arguments}}
        for index, call in enumerate(answer.calls)
        if call.finished
    ]


def _line(answer: Answer, fields: JsonObject) -> JsonObject:
    message = {"role": "assistant", "content": "", **fields}
    return {"model": answer.model, "created_at": CREATED_AT, "message": message, "done": False}


def _last_line(answer: Answer, fields: JsonObject) -> JsonObject:
    return _line(answer, fields) | {
        "done": True,
        "done_reason": "length" if answer.ending == "length" else "stop",
        "prompt_eval_count": answer.input_tokens,
        "eval_count": answer.output_tokens,
    }


def _list_models(models: Mapping[str, str]) -> JsonObject:
    return {"models": [{"name": name, "model": name} for name in models]}


SIMULATION = Simulation(
    _WORDING,
    read,
    write_whole,
    write_stream,
    write_error=lambda error: {"error": error.message},
    stream_type="application/x-ndjson",
    cannot_play={"cut-off-arguments": "Ollama sends a call whole or not at all"},
    model_lists=(ModelList("tags", _list_models),),
)
