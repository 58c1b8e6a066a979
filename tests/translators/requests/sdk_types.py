"""Checks a body against the official SDKs' own request types. A field that a type lacks is a failure."""

import collections.abc
import json
import types
import typing
from functools import cache

import botocore.session
import botocore.validate
import ollama
import pydantic
import typing_extensions
from anthropic.types import message_create_params
from cohere.v2.client import V2Client
from google.genai import types as genai
from google.genai._gaos.types.interactions.createmodelinteraction import CreateModelInteractionParam
from ollama._types import ChatRequest
from openai.types.chat import completion_create_params
from openai.types.responses import response_create_params

# The only exceptions: fields that a provider documents and its SDK's type lacks. docs/providers.md lists them.
EXTENSIONS = {
    "ChatCompletionAssistantMessageParam": {"reasoning_content", "reasoning", "reasoning_details", "extra_content"},
    "ChatCompletionMessageFunctionToolCallParam": {"extra_content"},
    "ResponseReasoningItemParam": {"format"},
    "CodeExecutionResultBlockParam": {"abort_reason"},
    "FunctionCallStepParam": {"signature"},
    "Message": {"tool_call_id"},
    "Message.ToolCall": {"id"},
    "Tool.Function.Parameters.Property": {"anyOf", "properties", "required"},
}
# Required by the type, yet left out of requests that the provider was recorded accepting.
OPTIONAL = {"ResponseReasoningItemParam": {"id"}}


class _GenerateContent(pydantic.BaseModel, extra="forbid"):
    """The SDK has a type for each field of the body, but none for the body."""

    contents: list[genai.Content]
    systemInstruction: genai.Content | None = None
    tools: list[genai.Tool] | None = None
    toolConfig: genai.ToolConfig | None = None
    generationConfig: genai.GenerationConfig | None = None


def sdk_problems(dialect, body):
    streams = body.get("stream")
    match dialect:
        case "openai-chat":
            params, body = completion_create_params, _without_mistral_thinking(body)
            kind = params.CompletionCreateParamsStreaming if streams else params.CompletionCreateParamsNonStreaming
        case "openai-responses":
            params = response_create_params
            kind = params.ResponseCreateParamsStreaming if streams else params.ResponseCreateParamsNonStreaming
        case "anthropic":
            params = message_create_params
            kind = params.MessageCreateParamsStreaming if streams else params.MessageCreateParamsNonStreaming
        case "gemini-interactions":
            # The type knows a closed list of model ids, and these tests make theirs up.
            kind, body = CreateModelInteractionParam, body | {"model": "gemini-flash-latest"}
        case "gemini":
            return _gemini_problems(body)
        case "bedrock-converse":
            report = botocore.validate.ParamValidator().validate({"modelId": "m", **body}, _converse_shape())
            return [report.generate_report()] if report.has_errors() else []
        case "ollama":
            # The SDK's own type lets any mapping pass as a message.
            messages = _problems(body["messages"], list[ollama.Message], "/messages")
            return messages + _problems(body, ChatRequest, "")
        case "cohere":
            fields = typing.get_type_hints(V2Client.chat) | {"stream": bool}
            return _object_problems(body, "V2Client.chat", fields, {"model", "messages"}, "")
    return _problems(body, kind, "")


def _without_mistral_thinking(body):
    """The one extension that is a kind of block, not a field."""
    messages = [
        message | {"content": [block for block in message["content"] if block.get("type") != "thinking"]}
        if message["role"] == "assistant" and isinstance(message["content"], list)
        else message
        for message in body["messages"]
    ]
    return body | {"messages": messages}


def _gemini_problems(body):
    try:
        _GenerateContent.model_validate_json(json.dumps(body))
    except pydantic.ValidationError as error:
        return [f"{problem['loc']}: {problem['msg']}" for problem in error.errors()]
    return []


@cache
def _converse_shape():
    return botocore.session.get_session().get_service_model("bedrock-runtime").operation_model("Converse").input_shape


@cache
def _fields(kind):
    if not typing_extensions.is_typeddict(kind):
        kind.model_rebuild()
        named = {field.alias or name: field for name, field in kind.model_fields.items()}
        return {n: f.annotation for n, f in named.items()}, {n for n, f in named.items() if f.is_required()}
    hints = typing_extensions.get_type_hints(kind, include_extras=True)
    marks = {name: typing.get_origin(hint) for name, hint in hints.items()}
    required = {
        name
        for name, mark in marks.items()
        if mark is typing.Required or (mark is not typing.NotRequired and name in kind.__required_keys__)
    }
    return hints, required


def _object_problems(value, name, fields, required, pointer):
    if not isinstance(value, dict):
        return [f"{pointer}: not a {name}"]
    problems = [
        f"{pointer}/{field}: missing from {name}" for field in required - value.keys() - OPTIONAL.get(name, set())
    ]
    for field, item in value.items():
        if field in fields:
            problems += _problems(item, fields[field], f"{pointer}/{field}")
        elif fields and field not in EXTENSIONS.get(name, ()):
            problems.append(f"{pointer}/{field}: unknown to {name}")
    return problems


def _problems(value, kind, pointer):
    """Pydantic is no use here: it checks an `Iterable` lazily and lets unknown fields through."""
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    if kind in (typing.Any, object):
        return []
    # It is written as the bare Base64 of its value.
    if kind is ollama.Image and isinstance(value, str):
        return [] if ollama.Image(value=value).model_dump() == value else [f"{pointer}: not an Image"]
    if isinstance(kind, typing_extensions.TypeAliasType):
        return _problems(value, kind.__value__, pointer)
    if origin in (typing.Required, typing.NotRequired, typing.Annotated):
        return _problems(value, arguments[0], pointer)
    if origin in (typing.Union, types.UnionType):
        # Cohere's open enums are a union with `Any`, which would let everything pass.
        is_enum = any(typing.get_origin(branch) is typing.Literal for branch in arguments)
        branches = [
            _problems(value, branch, pointer) for branch in arguments if not is_enum or branch is not typing.Any
        ]
        return min(
            branches, key=lambda found: (bool(found), any(p.startswith(f"{pointer}: ") for p in found), len(found))
        )
    if origin is typing.Literal:
        return [] if value in arguments else [f"{pointer}: {value!r} is not in {arguments}"]
    if typing_extensions.is_typeddict(kind) or (
        not origin and isinstance(kind, type) and issubclass(kind, pydantic.BaseModel)
    ):
        return _object_problems(value, kind.__qualname__, *_fields(kind), pointer)
    if origin in (dict, collections.abc.Mapping) and isinstance(value, dict):
        return [
            problem for name, item in value.items() for problem in _problems(item, arguments[1], f"{pointer}/{name}")
        ]
    if origin in (list, collections.abc.Iterable, collections.abc.Sequence) and isinstance(value, list):
        return [
            problem for at, item in enumerate(value) for problem in _problems(item, arguments[0], f"{pointer}/{at}")
        ]
    fits = type(value) is kind or (kind is float and type(value) is int)
    return [] if fits else [f"{pointer}: {value!r:.40} is not {kind}"]
