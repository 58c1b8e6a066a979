"""Anthropic Messages."""

from collections.abc import Iterator, Mapping

from translators.dialects.anthropic.refusals import check_anthropic_schema
from translators.dialects.anthropic.spec import DIALECT
from translators.simulation.answer import FAILURE_MESSAGE, Answer, Block, Call, Thought
from translators.simulation.fields import Field, Wording, dotted
from translators.simulation.prompt import OfferedTool, Prompt, ProviderError
from translators.simulation.signatures import sign, was_issued
from translators.simulation.wire import CREATED_AT, Incoming, ModelList, Simulation, fragments, sse, typed_sse
from translators.values import JsonObject

_WORDING = Wording(
    missing="{path}: Field required",
    unknown="{path}: Extra inputs are not permitted",
    wrong_type="{path}: Input should be {expected}",
    wrong_value="{path}: Input should be {expected}",
    mismatch="{path}: String should match pattern '{expected}'",
    spell_path=dotted,
)
_NAME_PATTERN = "^[a-zA-Z0-9_-]{1,128}$"
_FIRST_VERSION_WITHOUT_SAMPLING = "2026-10-21"
_MAX_STRICT_TOOLS = 20
STOP_REASONS = {"end": "end_turn", "calls": "tool_use", "length": "max_tokens"}


def read(incoming: Incoming) -> Prompt:
    body = incoming.body
    version = incoming.headers.get("anthropic-version")
    if not version:
        raise ProviderError("anthropic-version: header is required")
    if version >= _FIRST_VERSION_WITHOUT_SAMPLING:
        body.without("temperature", "top_p", "top_k")
    body.without("input", "contents", "functions", "parallel_tool_calls", "stream_options", "reasoning_effort")
    prompt = Prompt(body.need("model").text(), body.get("stream").flag(), [body.get("system").prose()])
    prompt.max_tokens = body.need("max_tokens").count()
    _read_tools(body.get("tools"), prompt)
    read_choice(body.get("tool_choice"), prompt)
    messages = body.need("messages").items()
    if not messages:
        raise ProviderError("messages: at least one message is required")
    for message in messages:
        _read_message(message, prompt)
    _check_answered(messages[-1], prompt)
    return prompt


def _read_tools(tools: Field, prompt: Prompt) -> None:
    for tool in tools.items():
        kind = tool.get("type").text() or "custom"
        # The tools that the provider runs itself have a dated type, such as web_search_20250305.
        if kind[-1].isdigit() or kind.startswith("tool_search_tool") or kind.endswith("toolset"):
            continue
        tool.get("type").one_of("custom")
        custom = Field(tool.value, _WORDING, (*tool.path, "custom"))
        name = custom.need("name").matching(_NAME_PATTERN)
        if prompt.offers(name):
            raise tools.error("tools: Tool names must be unique.")
        schema = check_anthropic_schema(custom.need("input_schema"), strict=custom.get("strict").flag())
        custom.without("function", "parameters", "inputSchema", "annotations")
        prompt.tools.append(OfferedTool(name, custom.get("description").text(), schema))
    if sum(tool.get("strict").flag() for tool in tools.items()) > _MAX_STRICT_TOOLS:
        raise tools.error(f"tools: Too many strict tools. The maximum is {_MAX_STRICT_TOOLS}.")


def read_choice(choice: Field, prompt: Prompt) -> None:
    if not choice.present:
        return
    mode = choice.need("type").one_of("auto", "any", "tool", "none")
    if mode == "none":
        choice.only("type")
    names = [choice.need("name").text()] if mode == "tool" else None
    if names and not prompt.offers(names[0]):
        raise choice.error(f"Tool '{names[0]}' not found in provided tools")
    prompt.choose(mode, names)
    prompt.parallel = not choice.get("disable_parallel_tool_use").flag()


def _read_message(message: Field, prompt: Prompt) -> None:
    role = message.need("role").one_of("user", "assistant", "system")
    content = message.only("role", "content").need("content")
    if not content.value:
        raise message.error(f"{message.place}: all messages must have non-empty content")
    blocks = [] if isinstance(content.value, str) else content.items()
    while role == "user" and blocks and blocks[0].need("type").text() == "tool_result":
        _read_result(blocks.pop(0), prompt)
    # A second assistant message may add calls before any is answered.
    if role != "assistant" or not any(block.need("type").text() == "tool_use" for block in blocks):
        _check_answered(message, prompt)
    if role == "user":
        prompt.hear(content.prose())
    for block in blocks:
        _read_block(block, prompt)


def _read_result(block: Field, prompt: Prompt) -> None:
    call_id = block.need("tool_use_id").text()
    if call_id not in prompt.waiting:
        raise block.error(
            f"{block.place}: unexpected `tool_use_id` found in `tool_result` blocks: {call_id}. "
            "Each `tool_result` block must have a corresponding `tool_use` block in the previous message."
        )
    prompt.take_result(call_id, block.get("content").prose())


def _read_block(block: Field, prompt: Prompt) -> None:
    kind = block.need("type").text()
    if kind == "text" and not block.need("text").text():
        raise block.error(f"{block.place}: text content blocks must be non-empty")
    if kind == "tool_result":
        _read_result(block, prompt)
    elif kind == "tool_use":
        block.need("input").mapping()
        call_id = block.need("id").matching("^[a-zA-Z0-9_-]+$")
        if call_id in prompt.waiting:
            raise block.error(f"{block.place}: `tool_use` ids must be unique")
        prompt.expect_result(call_id, block.need("name").text())
    elif kind == "thinking" and not was_issued(
        block.need("signature").text(), DIALECT.id, block.get("thinking").text()
    ):
        raise block.error(f"{block.place}: Invalid `signature` in `thinking` block")
    elif kind == "redacted_thinking":
        raise block.error(f"{block.place}: Invalid `data` in `redacted_thinking` block")


def _check_answered(message: Field, prompt: Prompt) -> None:
    if prompt.waiting:
        raise message.error(
            f"{message.place}: `tool_use` ids were found without `tool_result` blocks immediately after: "
            f"{', '.join(prompt.waiting)}. Each `tool_use` block must have a corresponding `tool_result` block "
            "in the next message."
        )


def write_whole(answer: Answer) -> JsonObject:
    return _message(answer) | {
        "content": [_block(answer, block) for block in answer.blocks],
        "stop_reason": STOP_REASONS[answer.ending],
        "usage": {"input_tokens": answer.input_tokens, "output_tokens": answer.output_tokens},
    }


def write_stream(answer: Answer) -> Iterator[bytes]:
    yield typed_sse("message_start", message=_message(answer))
    yield typed_sse("ping")
    for index, block in enumerate(answer.blocks):
        opening, deltas = _open_block(answer, block)
        yield typed_sse("content_block_start", index=index, content_block=opening)
        yield from (typed_sse("content_block_delta", index=index, delta=delta) for delta in deltas)
        if answer.breaks_in(block):
            yield sse(write_error(ProviderError(FAILURE_MESSAGE, status=500)), "error")
            return
        yield typed_sse("content_block_stop", index=index)
    ending = {"stop_reason": STOP_REASONS[answer.ending], "stop_sequence": None}
    yield typed_sse("message_delta", delta=ending, usage={"output_tokens": answer.output_tokens})
    yield typed_sse("message_stop")


def _open_block(answer: Answer, block: Block) -> tuple[JsonObject, list[JsonObject]]:
    whole, pieces = _block(answer, block), fragments(block.text)
    if isinstance(block, Call):
        return whole | {"input": {}}, [{"type": "input_json_delta", "partial_json": piece} for piece in pieces]
    if isinstance(block, Thought):
        deltas = [{"type": "thinking_delta", "thinking": piece} for piece in pieces]
        deltas.append({"type": "signature_delta", "signature": whole["signature"]})
        return whole | {"thinking": "", "signature": ""}, deltas
    return whole | {"text": ""}, [{"type": "text_delta", "text": piece} for piece in pieces]


def _block(answer: Answer, block: Block) -> JsonObject:
    if isinstance(block, Call):
        arguments = block.arguments if block.finished else {}
        return {"type": "tool_use", "id": f"toolu_{block.id}", "name": block.name, "input": arguments}
    if isinstance(block, Thought):
        return {"type": "thinking", "thinking": block.text, "signature": sign(DIALECT.id, answer.id, block.text)}
    return {"type": "text", "text": block.text}


def _message(answer: Answer) -> JsonObject:
    return {
        "id": f"msg_{answer.id}",
        "type": "message",
        "role": "assistant",
        "model": answer.model,
        "content": [],
        "stop_reason": None,
        "stop_sequence": None,
        "usage": {"input_tokens": answer.input_tokens, "output_tokens": 1},
    }


def write_error(error: ProviderError) -> JsonObject:
    kind = {404: "not_found_error", 429: "rate_limit_error", 500: "api_error"}.get(error.status)
    details = {"type": kind or "invalid_request_error", "message": error.message}
    return {"type": "error", "error": details, "request_id": "req_simulated"}


def _list_models(models: Mapping[str, str]) -> JsonObject:
    entries = [{"type": "model", "id": name, "display_name": name, "created_at": CREATED_AT} for name in models]
    return {"data": entries, "has_more": False, "first_id": entries[0]["id"], "last_id": entries[-1]["id"]}


SIMULATION = Simulation(
    _WORDING,
    read,
    write_whole,
    write_stream,
    write_error,
    model_lists=(ModelList("models", _list_models, marks=("anthropic-version",), answers_anyone=False),),
)
