"""Gemini Interactions."""

from collections.abc import Iterator

from translators.dialects.gemini.simulate import NAME_PATTERN, PLACEHOLDERS
from translators.dialects.gemini_interactions.spec import DIALECT
from translators.simulation.answer import FAILURE_MESSAGE, Answer, Block, Call, Thought
from translators.simulation.fields import Field, Wording
from translators.simulation.prompt import OfferedTool, Prompt, ProviderError
from translators.simulation.signatures import is_placeholder, sign, was_issued
from translators.simulation.wire import CREATED_AT, DONE, Incoming, Simulation, fragments, sse
from translators.values import JsonObject

_WORDING = Wording(
    missing="Missing required parameter '{path}'.",
    unknown="Unknown parameter '{path}'.",
    wrong_type="Invalid value for '{path}': expected {expected}.",
    wrong_value="The value {value} is not supported for '{path}'. Supported values: {expected}.",
    mismatch="Invalid value for '{path}': {value} must match {expected}.",
)
_MODES = ("auto", "any", "none", "validated")


def read(incoming: Incoming) -> Prompt:
    body = incoming.body.without("messages", "contents", "tool_choice", "generationConfig", "systemInstruction")
    prompt = Prompt(body.need("model").text(), body.get("stream").flag(), [body.get("system_instruction").text()])
    config = body.get("generation_config")
    prompt.max_tokens = config.get("max_output_tokens").count()
    for tool in body.get("tools").items():
        if tool.need("type").text() == "function":
            name = tool.without("function", "strict", "input_schema").need("name").matching(NAME_PATTERN)
            prompt.tools.append(OfferedTool(name, tool.get("description").text(), tool.get("parameters").mapping()))
    _read_choice(config.get("tool_choice"), prompt)
    history = body.need("input")
    if isinstance(history.value, str):
        prompt.hear(history.value)
    else:
        _read_steps(history, prompt)
    return prompt


def _read_choice(choice: Field, prompt: Prompt) -> None:
    if not isinstance(choice.value, dict):
        prompt.choose(choice.one_of(*_MODES))
        return
    allowed = choice.only("allowed_tools").need("allowed_tools")
    for name in allowed.get("tools").items():
        if not prompt.offers(name.text()):
            raise name.error(f"Invalid value for '{name.place}': no function is named '{name.text()}'.")
    prompt.choose(allowed.get("mode").one_of(*_MODES), allowed.get("tools").value)


def _read_steps(history: Field, prompt: Prompt) -> None:
    signed = False
    unsigned: list[Field] = []
    for step in history.items():
        kind = step.need("type").text()
        if kind in ("thought", "function_call") and (signature := step.get("signature").text()):
            if not (is_placeholder(signature, PLACEHOLDERS) or was_issued(signature, DIALECT.id)):
                raise step.error(f"Corrupted thought signature at '{step.place}.signature'.")
            signed = True
        if kind in ("user_input", "text"):
            _check_answered(step, prompt)
            prompt.hear(step.get("content").prose() or step.get("text").text())
            signed, unsigned = False, []
        elif kind == "function_call":
            step.need("arguments").mapping()
            prompt.expect_result(step.need("id").text(), step.need("name").text())
            unsigned += [] if signed else [step]
        elif kind == "function_result":
            call_id, result = step.need("call_id").text(), step.need("result")
            if call_id not in prompt.waiting:
                raise step.error(f"'{step.place}' answers the call '{call_id}', but no such function call is waiting.")
            prompt.take_result(call_id, result.value if isinstance(result.value, dict) else result.prose())
            signed = False
    _check_answered(history, prompt)
    if unsigned:
        raise unsigned[0].error(f"Function call at '{unsigned[0].place}' is missing a thought signature.")


def _check_answered(place: Field, prompt: Prompt) -> None:
    if prompt.waiting:
        raise place.error(f"Each function call needs a function result. None answers: {', '.join(prompt.waiting)}.")


def write_whole(answer: Answer) -> JsonObject:
    blocks = [block for block in _signed_blocks(answer) if not isinstance(block, Call) or block.finished]
    return _finished(answer) | {"steps": [_step(answer, block) for block in blocks]}


def write_stream(answer: Answer) -> Iterator[bytes]:
    yield _event("interaction.created", interaction=_interaction(answer, "in_progress"))
    yield _event("interaction.status_update", interaction_id=f"v1_{answer.id}", status="in_progress")
    for index, block in enumerate(_signed_blocks(answer)):
        opening, deltas = _open_step(answer, block)
        yield _event("step.start", index=index, step=opening)
        yield from (_event("step.delta", index=index, delta=delta) for delta in deltas)
        if answer.breaks_in(block):
            yield _event("error", **write_error(ProviderError(FAILURE_MESSAGE, status=500)))
            return
        yield _event("step.stop", index=index)
    yield _event("interaction.completed", interaction=_finished(answer))
    yield b"event: done\n" + DONE


def _signed_blocks(answer: Answer) -> tuple[Block, ...]:
    """Calls always follow a thought step, which carries the signature even when it has no summary."""
    return (Thought(""), *answer.blocks) if answer.calls and not answer.text_of(Thought) else answer.blocks


def _open_step(answer: Answer, block: Block) -> tuple[JsonObject, list[JsonObject]]:
    whole, pieces = _step(answer, block), fragments(block.text)
    if isinstance(block, Call):
        return whole | {"arguments": {}}, [{"type": "arguments_delta", "arguments": piece} for piece in pieces]
    texts = [{"type": "text", "text": piece} for piece in pieces]
    if isinstance(block, Thought):
        summaries = [{"type": "thought_summary", "content": text} for text in texts]
        return {"type": "thought"}, [*summaries, {"type": "thought_signature", "signature": whole["signature"]}]
    return {"type": "model_output"}, texts


def _step(answer: Answer, block: Block) -> JsonObject:
    if isinstance(block, Call):
        return {"type": "function_call", "id": block.id, "name": block.name, "arguments": block.arguments}
    content = [{"type": "text", "text": block.text}] if block.text else []
    if isinstance(block, Thought):
        return {"type": "thought", "signature": sign(DIALECT.id, answer.id), "summary": content}
    return {"type": "model_output", "content": content}


def _event(kind: str, **fields: object) -> bytes:
    return sse({**fields, "event_type": kind}, kind)


def _interaction(answer: Answer, status: str) -> JsonObject:
    return {"id": f"v1_{answer.id}", "object": "interaction", "model": answer.model, "status": status}


def _finished(answer: Answer) -> JsonObject:
    status = {"end": "completed", "calls": "requires_action", "length": "incomplete"}[answer.ending]
    usage = {
        "total_input_tokens": answer.input_tokens,
        "total_output_tokens": answer.output_tokens - answer.reasoning_tokens,
        "total_thought_tokens": answer.reasoning_tokens,
        "total_tokens": answer.total_tokens,
    }
    return _interaction(answer, status) | {"usage": usage, "created": CREATED_AT, "updated": CREATED_AT}


def write_error(error: ProviderError) -> JsonObject:
    code = {404: "not_found", 429: "rate_limit_exceeded", 500: "api_error"}.get(error.status, "invalid_request")
    return {"error": {"code": code, "message": error.message}}


SIMULATION = Simulation(_WORDING, read, write_whole, write_stream, write_error)
