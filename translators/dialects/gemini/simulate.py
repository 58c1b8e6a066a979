"""Gemini generateContent. Arguments stream path by path, as they do on Vertex."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from translators.dialects.gemini.refusals import read_openapi_schema
from translators.dialects.gemini.spec import DIALECT
from translators.simulation.answer import FAILURE_MESSAGE, Answer, Block, Call, Thought, compact_json
from translators.simulation.fields import Field, Wording, bracketed, snake_case
from translators.simulation.prompt import OfferedTool, Prompt, ProviderError
from translators.simulation.signatures import is_placeholder, sign, was_issued
from translators.simulation.wire import Incoming, ModelList, Simulation, fragments, sse
from translators.values import JsonObject

NAME_PATTERN = "[a-zA-Z_][a-zA-Z0-9_.:-]{0,127}"
PLACEHOLDERS = ("skip_thought_signature_validator", "context_engineering_is_the_way_to_go")
_WORDING = Wording(
    missing="* GenerateContentRequest.{path}: required field is not set.",
    unknown="""Invalid JSON payload received. Unknown name "{key}" at '{parent}': Cannot find field.""",
    wrong_type="Invalid value at '{path}' (expected {expected}), {value}",
    wrong_value="Invalid value at '{path}' (expected {expected}), {value}",
    mismatch="* GenerateContentRequest.{path}: Invalid function name. Must start with a letter or an underscore. "
    "Must be alphameric (a-z, A-Z, 0-9), underscores (_), dots (.), colons (:), or dashes (-), "
    "with a maximum length of 128.",
    spell_path=lambda path: snake_case(bracketed(path)),
    takes_snake_case=True,
)
_UNEQUAL_PARTS = (
    "Please ensure that the number of function response parts is equal to the number of function call parts "
    "of the function call turn."
)
_LARGEST_EXACT_DOUBLE = 2**53


def read(incoming: Incoming) -> Prompt:
    body = incoming.body.without("messages", "input", "system", "stream", "tool_choice", "max_tokens", "temperature")
    instructions = body.get("systemInstruction").get("parts").prose()
    prompt = Prompt(incoming.route.model, bool(incoming.route.stream), [instructions])
    prompt.max_tokens = body.get("generationConfig").get("maxOutputTokens").count()
    for tool in body.get("tools").items():
        tool.without("type", "function", "name", "description", "parameters", "input_schema")
        for declaration in tool.get("functionDeclarations").items():
            _read_declaration(declaration, prompt)
    _read_choice(body.get("toolConfig").get("functionCallingConfig"), prompt)
    _read_contents(body.need("contents"), prompt)
    return prompt


def _read_declaration(declaration: Field, prompt: Prompt) -> None:
    declaration.only(
        "name", "description", "parameters", "parametersJsonSchema", "response", "responseJsonSchema", "behavior"
    )
    name = declaration.need("name").matching(NAME_PATTERN)
    if prompt.offers(name):
        raise declaration.error(f"Duplicate function declaration found: {name}")
    openapi, json_schema = declaration.get("parameters"), declaration.get("parametersJsonSchema")
    if openapi.present and json_schema.present:
        raise declaration.error(f"* GenerateContentRequest.{json_schema.place}: must not be set with parameters.")
    schema = read_openapi_schema(openapi) if openapi.present else json_schema.mapping()
    prompt.tools.append(OfferedTool(name, declaration.get("description").text(), schema))


def _read_choice(config: Field, prompt: Prompt) -> None:
    names = config.get("allowedFunctionNames")
    for name in names.items():
        if not prompt.offers(name.text()):
            raise name.error(f"* GenerateContentRequest.{name.place}: must be the name of a declared function.")
    prompt.choose(config.get("mode").one_of("AUTO", "ANY", "NONE", "VALIDATED"), names.value or None)


def _read_contents(contents: Field, prompt: Prompt) -> None:
    if not contents.items():
        raise contents.error("* GenerateContentRequest.contents: contents is not specified")
    # Only the steps since the user last spoke need signatures.
    unsigned: list[Field] = []
    for content in contents.items():
        role = content.only("role", "parts").get("role").one_of("user", "model")
        parts = content.need("parts").items()
        if not parts:
            raise content.error(f"* GenerateContentRequest.{content.place}.parts: contents.parts must not be empty.")
        for part in parts:
            _check_part(part)
        calls = [part for part in parts if part.get("functionCall").present]
        # A second model turn may add calls before any is answered.
        if role != "model" or not calls:
            _read_responses(content, [part.get("functionResponse") for part in parts], prompt)
        if role == "user" and (text := content.get("parts").prose()):
            prompt.hear(text)
            unsigned.clear()
        for index, part in enumerate(calls, len(prompt.waiting)):
            part.get("functionCall").get("args").mapping()
            prompt.expect_result(str(index), part.get("functionCall").need("name").text())
        unsigned += [part for part in calls[:1] if not part.get("thoughtSignature").text()]
    if prompt.waiting:
        raise contents.error(_UNEQUAL_PARTS)
    if unsigned:
        raise unsigned[0].error(
            "Function call is missing a thought_signature in functionCall parts. This is required for tools to "
            f"work correctly. Function call `{unsigned[0].get('functionCall').get('name').text()}`, "
            f"at {unsigned[0].place}."
        )


def _check_part(part: Field) -> None:
    signature = part.without("type").get("thoughtSignature")
    if (text := signature.text()) and not (is_placeholder(text, PLACEHOLDERS) or was_issued(text, DIALECT.id)):
        raise signature.error(f"Corrupted thought signature at '{signature.place}'.")


def _read_responses(content: Field, candidates: list[Field], prompt: Prompt) -> None:
    responses = [response for response in candidates if response.present]
    if responses and not prompt.waiting:
        raise content.error("Please ensure that function response turn comes immediately after a function call turn.")
    if len(responses) != len(prompt.waiting):
        raise content.error(_UNEQUAL_PARTS)
    for response in responses:
        name = response.need("name").text()
        position = next((position for position, called in prompt.waiting.items() if called == name), None)
        if position is None:
            raise response.error(f"* GenerateContentRequest.{response.place}.name: no function call is named {name}.")
        result = response.need("response").mapping()
        wrapped = len(result) == 1 and result.keys() <= {"output", "result", "error"}
        prompt.take_result(position, next(iter(result.values())) if wrapped else result)


def write_whole(answer: Answer) -> JsonObject:
    blocks = [block for block in answer.blocks if not isinstance(block, Call) or block.finished]
    return _last_response(answer, [_part(answer, block) for block in blocks])


def write_stream(answer: Answer) -> Iterator[bytes]:
    for block in answer.blocks:
        whole = _part(answer, block)
        if isinstance(block, Call):
            parts = _call_parts(block, whole)
        else:
            parts = (whole | {"text": piece} for piece in fragments(block.text))
        yield from (sse(_response(answer, [part]), newline=b"\r\n") for part in parts)
    if answer.ending == "error":
        yield sse(write_error(ProviderError(FAILURE_MESSAGE, status=500)), newline=b"\r\n")
    else:
        yield sse(_last_response(answer, [{"text": ""}]), newline=b"\r\n")


def _call_parts(call: Call, whole: JsonObject) -> Iterator[JsonObject]:
    exact = bool(call.arguments) and _fits_paths(call.arguments)
    if call.finished and not exact:
        yield whole
        return
    yield whole | {"functionCall": {"id": call.id, "name": call.name, "willContinue": True}}
    patches = list(_patches(call.arguments, "$")) if exact else []
    for patch in patches[: len(patches) * len(call.text) // len(compact_json(call.arguments))]:
        yield {"functionCall": {"partialArgs": [patch], "willContinue": True}}
    if call.finished:
        yield {"functionCall": {}}


def _fits_paths(value: Any) -> bool:
    """Patches carry scalars at plain paths: no empty container, odd key or integer beyond a double."""
    if isinstance(value, dict):
        return all(re.fullmatch(r"[A-Za-z_]\w*", key) for key in value) and _fits_paths(list(value.values()))
    if isinstance(value, list):
        return bool(value) and all(map(_fits_paths, value))
    return not isinstance(value, int) or abs(value) <= _LARGEST_EXACT_DOUBLE


def _patches(value: Any, path: str) -> Iterator[JsonObject]:
    if isinstance(value, dict):
        for key, member in value.items():
            yield from _patches(member, f"{path}.{key}")
    elif isinstance(value, list):
        for index, member in enumerate(value):
            yield from _patches(member, f"{path}[{index}]")
    elif isinstance(value, str):
        yield from ({"jsonPath": path, "stringValue": piece, "willContinue": True} for piece in fragments(value))
        yield {"jsonPath": path, "stringValue": ""}
    elif value is None:
        yield {"jsonPath": path, "nullValue": "NULL_VALUE"}
    else:
        yield {"jsonPath": path, "boolValue" if isinstance(value, bool) else "numberValue": value}


def _part(answer: Answer, block: Block) -> JsonObject:
    if not isinstance(block, Call):
        return {"text": block.text, "thought": True} if isinstance(block, Thought) else {"text": block.text}
    part: JsonObject = {"functionCall": {"id": block.id, "name": block.name, "args": block.arguments}}
    if block is answer.calls[0]:
        part["thoughtSignature"] = sign(DIALECT.id, answer.id)
    return part


def _response(answer: Answer, parts: list[JsonObject], **ending: str) -> JsonObject:
    candidate = {"content": {"role": "model", "parts": parts}, **ending, "index": 0}
    return {"candidates": [candidate], "modelVersion": answer.model, "responseId": answer.id}


def _last_response(answer: Answer, parts: list[JsonObject]) -> JsonObject:
    usage = {
        "promptTokenCount": answer.input_tokens,
        "candidatesTokenCount": answer.output_tokens - answer.reasoning_tokens,
        "thoughtsTokenCount": answer.reasoning_tokens,
        "totalTokenCount": answer.total_tokens,
    }
    reason = "MAX_TOKENS" if answer.ending == "length" else "STOP"
    return _response(answer, parts, finishReason=reason) | {"usageMetadata": usage}


def write_error(error: ProviderError) -> JsonObject:
    status = {404: "NOT_FOUND", 429: "RESOURCE_EXHAUSTED", 500: "INTERNAL"}.get(error.status, "INVALID_ARGUMENT")
    body: JsonObject = {"code": error.status, "message": error.message, "status": status}
    if error.retry_after_s:
        body["details"] = [
            {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": f"{error.retry_after_s}s"}
        ]
    return {"error": body}


def _list_models(models: Mapping[str, str]) -> JsonObject:
    return {
        "models": [
            {"name": f"models/{name}", "description": description, "supportedGenerationMethods": ["generateContent"]}
            for name, description in models.items()
        ]
    }


SIMULATION = Simulation(
    _WORDING,
    read,
    write_whole,
    write_stream,
    write_error,
    model_lists=(ModelList("models", _list_models, marks=("x-goog-api-key", "pageSize")),),
)
