"""Bedrock Converse, with its binary event stream."""

import struct
import zlib
from collections.abc import Iterator, Mapping

from translators.dialects.anthropic.refusals import check_anthropic_schema
from translators.dialects.anthropic.simulate import STOP_REASONS, read_choice
from translators.dialects.bedrock_converse.spec import DIALECT
from translators.simulation.answer import FAILURE_MESSAGE, Answer, Block, Call, Thought
from translators.simulation.fields import Field, Wording, dotted
from translators.simulation.prompt import OfferedTool, Prompt, ProviderError
from translators.simulation.signatures import sign, was_issued
from translators.simulation.wire import Incoming, ModelList, Simulation, fragments, json_bytes
from translators.values import JsonObject

_CONSTRAINT = "1 validation error detected: Value {value} at '{path}' failed to satisfy constraint: Member must "
_WORDING = Wording(
    missing=_CONSTRAINT.replace("{value}", "null") + "not be null",
    unknown="Malformed input request: extraneous key [{key}] is not permitted at '{parent}'",
    wrong_type=_CONSTRAINT + "be {expected}",
    wrong_value=_CONSTRAINT + "satisfy enum value set: [{expected}]",
    mismatch=_CONSTRAINT + "satisfy regular expression pattern: {expected}",
    spell_path=dotted,
)
_NAME_PATTERN = "[a-zA-Z0-9_-]{1,64}"
_STRING_HEADER = 7
_PRELUDE_AND_CHECKSUMS = 16


def read(incoming: Incoming) -> Prompt:
    body = incoming.body.without("tools", "tool_choice", "max_tokens", "stream", "input", "contents")
    prompt = Prompt(
        incoming.route.model,
        bool(incoming.route.stream),
        [part.get("text").text() for part in body.get("system").items()],
    )
    prompt.max_tokens = body.get("inferenceConfig").get("maxTokens").count()
    if body.get("toolConfig").present:
        _read_tools(body.get("toolConfig"), prompt)
    read_choice(body.get("additionalModelRequestFields").get("tool_choice"), prompt)
    messages = body.need("messages").items()
    if not messages or messages[0].need("role").text() == "assistant":
        raise ProviderError("A conversation must start with a user message.")
    for message in messages:
        _read_message(message, prompt)
    _check_answered(messages[-1], prompt)
    if prompt.calls_so_far and not body.get("toolConfig").present:
        raise ProviderError("The toolConfig field must be defined when using toolUse and toolResult content blocks.")
    return prompt


def _read_tools(config: Field, prompt: Prompt) -> None:
    if not config.need("tools").items():
        raise config.error(f"The value at {config.place}.tools must have length greater than or equal to 1.")
    for tool in config.get("tools").items():
        spec = tool.only("toolSpec", "systemTool", "cachePoint").get("toolSpec")
        if not spec.present:
            continue
        name = spec.need("name").matching(_NAME_PATTERN)
        if spec.get("description").value == "":
            raise spec.error(f"The value at {spec.place}.description must have length greater than or equal to 1.")
        schema = spec.need("inputSchema").need("json")
        check_anthropic_schema(schema, strict=spec.get("strict").flag(), takes_lengths=True)
        prompt.tools.append(OfferedTool(name, spec.get("description").text(), schema.mapping()))
    choice = config.get("toolChoice").only("auto", "any", "tool")
    names = [choice.get("tool").need("name").text()] if choice.get("tool").present else None
    if names and not prompt.offers(names[0]):
        raise choice.error(f"The tool {names[0]} at {choice.place}.tool.name is not in toolConfig.tools.")
    prompt.choose(next(iter(choice.mapping()), "auto"), names)


def _read_message(message: Field, prompt: Prompt) -> None:
    role = message.need("role").one_of("user", "assistant", "system")
    blocks = [block.without("type") for block in message.need("content").items()]
    if not blocks:
        raise message.error(f"The content field in the Message object at {message.place} is empty.")
    for result in (block.get("toolResult") for block in blocks if _is_clients(block.get("toolResult"))):
        call_id = result.need("toolUseId").text()
        if call_id not in prompt.waiting:
            raise result.error(
                f"The number of toolResult blocks at {message.place}.content exceeds the number of toolUse blocks "
                "of previous turn."
            )
        said = [part for part in result.need("content").items() if part.mapping().keys() & {"json", "text"}]
        values = [part.get("json").mapping() or part.get("text").text() for part in said] or [""]
        prompt.take_result(call_id, values[0] if len(values) == 1 else values)
    _check_answered(message, prompt)
    if role == "user":
        prompt.hear(message.get("content").prose())
    for block in blocks:
        _read_block(block, prompt)


def _is_clients(member: Field) -> bool:
    """The calls and results of tools that the provider ran itself carry a type."""
    return member.present and not member.get("type").present


def _read_block(block: Field, prompt: Prompt) -> None:
    if block.get("text").present and not block.get("text").text().strip():
        raise block.error(f"The text field in the ContentBlock object at {block.place} is blank.")
    if _is_clients(call := block.get("toolUse")):
        call.need("input").mapping()
        call_id = call.need("toolUseId").matching("[a-zA-Z0-9_.:-]{1,64}")
        prompt.expect_result(call_id, call.need("name").matching(_NAME_PATTERN))
    if block.get("reasoningContent").present:
        reasoning = block.get("reasoningContent").get("reasoningText")
        if not was_issued(reasoning.get("signature").text(), DIALECT.id, reasoning.get("text").text()):
            raise block.error(f"{block.place}: Invalid `signature` in `thinking` block")


def _check_answered(message: Field, prompt: Prompt) -> None:
    if prompt.waiting:
        raise message.error(
            f"Expected toolResult blocks at {message.place}.content for the following Ids: {', '.join(prompt.waiting)}"
        )


def write_whole(answer: Answer) -> JsonObject:
    message = {"role": "assistant", "content": [_block(answer, block) for block in answer.blocks]}
    return {"output": {"message": message}, "stopReason": STOP_REASONS[answer.ending], **_metadata(answer)}


def write_stream(answer: Answer) -> Iterator[bytes]:
    yield _event("messageStart", role="assistant")
    for index, block in enumerate(answer.blocks):
        if isinstance(block, Call):
            start = {"toolUse": {"toolUseId": f"tooluse_{block.id}", "name": block.name}}
            yield _event("contentBlockStart", contentBlockIndex=index, start=start)
        for delta in _deltas(answer, block):
            yield _event("contentBlockDelta", contentBlockIndex=index, delta=delta)
        if answer.breaks_in(block):
            yield _frame("exception", "modelStreamErrorException", {"message": FAILURE_MESSAGE})
            return
        yield _event("contentBlockStop", contentBlockIndex=index)
    yield _event("messageStop", stopReason=STOP_REASONS[answer.ending])
    yield _event("metadata", **_metadata(answer))


def _deltas(answer: Answer, block: Block) -> Iterator[JsonObject]:
    pieces = fragments(block.text)
    if isinstance(block, Call):
        yield from ({"toolUse": {"input": piece}} for piece in pieces)
    elif isinstance(block, Thought):
        yield from ({"reasoningContent": {"text": piece}} for piece in pieces)
        yield {"reasoningContent": {"signature": sign(DIALECT.id, answer.id, block.text)}}
    else:
        yield from ({"text": piece} for piece in pieces)


def _block(answer: Answer, block: Block) -> JsonObject:
    if isinstance(block, Call):
        arguments = block.arguments if block.finished else {}
        return {"toolUse": {"toolUseId": f"tooluse_{block.id}", "name": block.name, "input": arguments}}
    if isinstance(block, Thought):
        signature = sign(DIALECT.id, answer.id, block.text)
        return {"reasoningContent": {"reasoningText": {"text": block.text, "signature": signature}}}
    return {"text": block.text}


def _metadata(answer: Answer) -> JsonObject:
    usage = {
        "inputTokens": answer.input_tokens,
        "outputTokens": answer.output_tokens,
        "totalTokens": answer.total_tokens,
    }
    return {"usage": usage, "metrics": {"latencyMs": 0}}


def _event(kind: str, **fields: object) -> bytes:
    return _frame("event", kind, fields)


def _frame(message_type: str, kind: str, fields: JsonObject) -> bytes:
    named = {f":{message_type}-type": kind, ":content-type": "application/json", ":message-type": message_type}
    headers = b"".join(
        bytes([len(name)]) + name.encode() + struct.pack(">BH", _STRING_HEADER, len(value)) + value.encode()
        for name, value in named.items()
    )
    payload = json_bytes(fields)
    prelude = struct.pack(">II", len(headers) + len(payload) + _PRELUDE_AND_CHECKSUMS, len(headers))
    return _checksummed(_checksummed(prelude) + headers + payload)


def _checksummed(data: bytes) -> bytes:
    return data + struct.pack(">I", zlib.crc32(data))


def _error_headers(error: ProviderError) -> dict[str, str]:
    kind = {404: "ResourceNotFound", 429: "Throttling", 500: "InternalServer"}.get(error.status, "Validation")
    return {"x-amzn-errortype": f"{kind}Exception"}


def _list_models(models: Mapping[str, str]) -> JsonObject:
    return {"modelSummaries": [{"modelId": name, "providerName": "Simulator"} for name in models]}


SIMULATION = Simulation(
    _WORDING,
    read,
    write_whole,
    write_stream,
    write_error=lambda error: {"message": error.message},
    stream_type="application/vnd.amazon.eventstream",
    error_headers=_error_headers,
    model_lists=(
        ModelList("foundation-models", _list_models),
        ModelList("inference-profiles", lambda models: {"inferenceProfileSummaries": []}),
    ),
)
