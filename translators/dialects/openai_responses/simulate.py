"""OpenAI Responses."""

from collections.abc import Iterator

from translators.dialects.openai_chat import refusals
from translators.dialects.openai_responses.spec import DIALECT
from translators.simulation.answer import FAILURE_MESSAGE, Answer, Block, Call, Thought
from translators.simulation.fields import Field
from translators.simulation.prompt import Prompt, ProviderError
from translators.simulation.signatures import sign, was_issued
from translators.simulation.wire import CREATED_S, Incoming, Simulation, fragments, typed_sse
from translators.values import JsonObject

_Event = tuple[str, JsonObject]


def read(incoming: Incoming) -> Prompt:
    body = incoming.body
    body.without("messages", "system", "contents", "functions", "max_tokens", "max_completion_tokens")
    body.without("reasoning_effort", "response_format")
    prompt = Prompt(body.need("model").text(), body.get("stream").flag(), [body.get("instructions").text()])
    prompt.max_tokens = body.get("max_output_tokens").count()
    prompt.parallel = body.get("parallel_tool_calls").flag(True)
    _read_tools(body, prompt)
    history = body.need("input")
    if isinstance(history.value, str):
        prompt.hear(history.value)
    else:
        for item in history.items():
            _read_item(item, prompt)
    if prompt.waiting:
        raise history.error(f"No tool output found for function call {next(iter(prompt.waiting))}.")
    return prompt


def _read_tools(body: Field, prompt: Prompt) -> None:
    for entry in body.get("tools").items():
        for tool in entry.need("tools").items() if entry.need("type").text() == "namespace" else [entry]:
            if tool.need("type").text() == "function":
                prompt.tools.append(refusals.read_function(tool, name_limit=128, plain_root=False))
                tool.without("function", "input_schema", "inputSchema", "annotations")
    choice = body.get("tool_choice")
    if not isinstance(choice.value, dict):
        refusals.choose_tools(prompt, choice, choice.one_of("auto", "none", "required"))
    elif choice.need("type").one_of("function", "allowed_tools") == "function":
        refusals.choose_tools(prompt, choice, "required", [choice.need("name").text()])
    else:
        names = [tool.need("name").text() for tool in choice.need("tools").items()]
        refusals.choose_tools(prompt, choice, choice.need("mode").one_of("auto", "required"), names)


def _read_item(item: Field, prompt: Prompt) -> None:
    kind = item.get("type").text() or "message"
    if kind == "message":
        _read_message(item, prompt)
    elif kind == "function_call":
        item.need("arguments").text()
        if item.get("id").present and not item.get("id").text().startswith("fc"):
            raise item.get("id").error(f"Invalid '{item.place}.id'. Expected an ID that begins with 'fc'.")
        name = item.need("name").matching(refusals.NAME_PATTERN)
        prompt.expect_result(refusals.short_text(item.need("call_id"), 64), name)
    elif kind == "function_call_output":
        call_id = item.need("call_id").text()
        if call_id not in prompt.waiting:
            raise item.error(f"No tool call found for function call output with call_id {call_id}.")
        prompt.take_result(call_id, item.need("output").prose())
    elif kind == "reasoning":
        item.need("summary").items()
        if not was_issued(item.get("encrypted_content").text(), DIALECT.id):
            raise item.error(f"The encrypted content for item {item.get('id').text()} could not be verified.")


def _read_message(item: Field, prompt: Prompt) -> None:
    role = item.need("role").one_of("assistant", "system", "developer", "user")
    content = item.without("tool_calls", "tool_call_id").need("content")
    kinds = ("output_text", "refusal") if role == "assistant" else ("input_text", "input_image", "input_file")
    for part in [] if isinstance(content.value, str) else content.items():
        part.need("type").one_of(*kinds)
    if role == "user":
        prompt.hear(content.prose())
    elif role != "assistant":
        prompt.instructions.append(content.prose())


def write_whole(answer: Answer) -> JsonObject:
    response = _response(answer, "incomplete" if answer.ending == "length" else "completed")
    response["output"] = [_item(answer, block) for block in answer.blocks]
    response["usage"] = {
        "input_tokens": answer.input_tokens,
        "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0},
        "output_tokens": answer.output_tokens,
        "output_tokens_details": {"reasoning_tokens": answer.reasoning_tokens},
        "total_tokens": answer.total_tokens,
    }
    return response


def write_stream(answer: Answer) -> Iterator[bytes]:
    for number, (kind, fields) in enumerate(_events(answer)):
        yield typed_sse(kind, sequence_number=number, **fields)


def _events(answer: Answer) -> Iterator[_Event]:
    yield "response.created", {"response": _response(answer, "in_progress")}
    yield "response.in_progress", {"response": _response(answer, "in_progress")}
    for index, block in enumerate(answer.blocks):
        for kind, fields in _item_events(answer, block):
            if kind.endswith(".done") and answer.breaks_in(block):
                break
            yield f"response.{kind}", {"output_index": index, **fields}
    if answer.ending == "error":
        yield "error", refusals.write_error(ProviderError(FAILURE_MESSAGE, status=500))
        failure = {"error": {"code": "server_error", "message": FAILURE_MESSAGE}}
        yield "response.failed", {"response": _response(answer, "failed") | failure}
    else:
        response = write_whole(answer)
        yield f"response.{response['status']}", {"response": response}


def _item_events(answer: Answer, block: Block) -> Iterator[_Event]:
    item = _item(answer, block)
    at = {"item_id": item["id"]}
    if isinstance(block, Call):
        yield "output_item.added", {"item": item | {"arguments": "", "status": "in_progress"}}
        yield from (("function_call_arguments.delta", at | {"delta": piece}) for piece in fragments(block.text))
        yield "function_call_arguments.done", at | {"arguments": block.text}
    elif isinstance(block, Thought):
        at["summary_index"] = 0
        yield "output_item.added", {"item": {"id": item["id"], "type": "reasoning", "summary": []}}
        yield "reasoning_summary_part.added", at | {"part": item["summary"][0] | {"text": ""}}
        yield from (("reasoning_summary_text.delta", at | {"delta": piece}) for piece in fragments(block.text))
        yield "reasoning_summary_text.done", at | {"text": block.text}
        yield "reasoning_summary_part.done", at | {"part": item["summary"][0]}
    else:
        at["content_index"] = 0
        yield "output_item.added", {"item": item | {"content": [], "status": "in_progress"}}
        yield "content_part.added", at | {"part": item["content"][0] | {"text": ""}}
        yield from (("output_text.delta", at | {"delta": piece, "logprobs": []}) for piece in fragments(block.text))
        yield "output_text.done", at | {"text": block.text, "logprobs": []}
        yield "content_part.done", at | {"part": item["content"][0]}
    yield "output_item.done", {"item": item}


def _item(answer: Answer, block: Block) -> JsonObject:
    if isinstance(block, Thought):
        return {
            "id": f"rs_{answer.id}",
            "type": "reasoning",
            "summary": [{"type": "summary_text", "text": block.text}],
            "encrypted_content": sign(DIALECT.id, answer.id),
        }
    if isinstance(block, Call):
        return {
            "id": f"fc_{block.id}",
            "type": "function_call",
            "status": "completed" if block.finished else "incomplete",
            "call_id": f"call_{block.id}",
            "name": block.name,
            "arguments": block.text,
        }
    return {
        "id": f"msg_{answer.id}",
        "type": "message",
        "status": "incomplete" if answer.ending == "length" and block is answer.blocks[-1] else "completed",
        "role": "assistant",
        "content": [{"type": "output_text", "text": block.text, "annotations": []}],
    }


def _response(answer: Answer, status: str) -> JsonObject:
    return {
        "id": f"resp_{answer.id}",
        "object": "response",
        "created_at": CREATED_S,
        "model": answer.model,
        "status": status,
        "error": None,
        "incomplete_details": {"reason": "max_output_tokens"} if status == "incomplete" else None,
        "output": [],
        "usage": None,
    }


SIMULATION = Simulation(refusals.WORDING, read, write_whole, write_stream, refusals.write_error)
