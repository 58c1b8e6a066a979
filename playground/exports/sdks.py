"""A request as a Python program on the provider's official SDK. What an SDK cannot send is said in a comment."""

import base64
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

from playground.exports.literals import Code, comment, python_call, python_literal
from playground.exports.request import SnippetRequest
from translators.errors import InputError
from translators.pointers import join_pointer
from translators.values import JsonObject

_TIMEOUT_S = 600
_CHAT_ARGUMENTS = (
    *("model", "messages", "tools", "tool_choice", "parallel_tool_calls", "functions", "function_call", "stream"),
    *("stream_options", "max_tokens", "max_completion_tokens", "temperature", "top_p", "reasoning_effort"),
)
_RESPONSES_ARGUMENTS = (
    *("model", "input", "instructions", "tools", "tool_choice", "parallel_tool_calls", "stream", "store", "include"),
    *("max_output_tokens", "temperature", "top_p", "reasoning"),
)
_ANTHROPIC_ARGUMENTS = (
    *("model", "max_tokens", "system", "messages", "tools", "tool_choice", "thinking", "output_config", "stream"),
)
_COHERE_ARGUMENTS = ("model", "messages", "tools", "tool_choice", "strict_tools", "max_tokens", "temperature")
_BEDROCK_ARGUMENTS = (
    *("messages", "system", "inferenceConfig", "toolConfig", "guardrailConfig", "additionalModelRequestFields"),
    *("promptVariables", "additionalModelResponseFieldPaths", "requestMetadata", "performanceConfig", "serviceTier"),
    *("outputConfig", "projectIdentifier"),
)
_BEDROCK_KEY_VARIABLE = "AWS_BEARER_TOKEN_BEDROCK"
# The fields that Ollama's SDK keeps. `*` stands for any key, and None for anything below.
_OLLAMA_PROPERTY = dict.fromkeys(("type", "items", "description", "enum"))
_OLLAMA_PARAMETERS = dict.fromkeys(("type", "$defs", "items", "required")) | {"properties": {"*": _OLLAMA_PROPERTY}}
_OLLAMA_FIELDS: JsonObject = {
    **dict.fromkeys(("model", "stream", "think", "logprobs", "top_logprobs", "format", "options", "keep_alive")),
    "messages": dict.fromkeys(("role", "content", "thinking", "images", "tool_name"))
    | {"tool_calls": {"function": {"name": None, "arguments": None}}},
    "tools": {"type": None, "function": {"name": None, "description": None, "parameters": _OLLAMA_PARAMETERS}},
}
_LISTED_LOSSES = 20


@dataclass
class _Program:
    package: str
    imports: str
    setup: list[str]
    call: str
    streams: bool
    events: str = "response"
    notes: list[str] = field(default_factory=list)


def write_sdk_snippet(request: SnippetRequest) -> str:
    program = _WRITERS[request.dialect](request)
    heading = [f"pip install {program.package}", *program.notes]
    show = f"for event in {program.events}:\n    print(event)" if program.streams else "print(response)"
    sections = [
        "\n".join(map(comment, heading)) + "\nimport os",
        program.imports,
        *program.setup,
        f"response = {program.call}\n{show}\n",
    ]
    return "\n\n".join(sections)


def _address(request: SnippetRequest, route: str) -> tuple[str, tuple[str, ...]]:
    """Split the URL into the base that an SDK takes and the groups of the route that it adds by itself."""
    url = urlsplit(request.url)
    match = re.search(route + "$", url.path)
    if match is None:
        raise InputError(
            f"The SDK for {request.dialect} cannot send to the path {url.path}. Use the httpx or curl snippet."
        )
    return f"{url.scheme}://{url.netloc}{url.path[: match.start()]}", match.groups()


def _query(request: SnippetRequest) -> dict[str, str]:
    return dict(parse_qsl(urlsplit(request.url).query, keep_blank_values=True))


def _query_notes(request: SnippetRequest, *sent_anyway: str) -> list[str]:
    lost = [name for name in _query(request) if name not in sent_anyway]
    return [f"This SDK cannot send these query parameters: {', '.join(lost)}"] if lost else []


def _key(request: SnippetRequest) -> Code:
    # Given no key, an SDK would send its vendor's usual one to this host.
    return Code(request.key.python_value(fallback="unused"))


def _headers(request: SnippetRequest, *own_key_headers: str) -> JsonObject:
    """Return the headers that the SDK would not send by itself."""
    headers: JsonObject = {
        name: value for name, value in request.headers.items() if name not in ("content-type", "accept")
    }
    for secret in request.secrets:
        if secret is not request.key or secret.header not in own_key_headers:
            headers[secret.header] = Code(secret.python_header(fallback="unused"))
    return headers


def _split(body: JsonObject, names: tuple[str, ...]) -> tuple[JsonObject, JsonObject]:
    return {key: body[key] for key in body if key in names}, {key: body[key] for key in body if key not in names}


def _given(**arguments: Any) -> JsonObject:
    return {name: value for name, value in arguments.items() if value}


def _openai(request: SnippetRequest, route: str, method: str, names: tuple[str, ...]) -> _Program:
    options = _given(default_headers=_headers(request, "authorization"), default_query=_query(request))
    client = python_call("OpenAI", {"base_url": _address(request, route)[0], "api_key": _key(request), **options})
    named, extra = _split(request.body, names)
    call = python_call(f"client.{method}.create", named | _given(extra_body=extra))
    return _Program("openai", "from openai import OpenAI", [f"client = {client}"], call, bool(named.get("stream")))


def _anthropic(request: SnippetRequest) -> _Program:
    options = {
        "base_url": _address(request, "/v1/messages")[0],
        "api_key": _key(request),
        # With its default timeout, the SDK refuses a large max_tokens unless the reply is streamed.
        "timeout": _TIMEOUT_S,
        **_given(default_headers=_headers(request, "authorization", "x-api-key"), default_query=_query(request)),
    }
    named, extra = _split(request.body, _ANTHROPIC_ARGUMENTS)
    call = python_call("client.messages.create", named | _given(extra_body=extra))
    setup = [f"client = {python_call('Anthropic', options)}"]
    notes = ["The SDK sends the key as a bearer token, not as x-api-key."] if request.key.header == "x-api-key" else []
    return _Program("anthropic", "from anthropic import Anthropic", setup, call, bool(named.get("stream")), notes=notes)


def _google_setup(request: SnippetRequest, base: str) -> list[str]:
    root, version = base.rsplit("/", 1) if urlsplit(base).path else (base, "")
    options = {"base_url": root, "api_version": version, **_given(headers=_headers(request, "x-goog-api-key"))}
    client = python_call("genai.Client", {"vertexai": False, "api_key": _key(request), "http_options": options})
    return [f"client = {client}", f"body = {python_literal(request.body)}"]


def _gemini(request: SnippetRequest) -> _Program:
    base, (model, method) = _address(request, r"/models/(.+):(streamGenerateContent|generateContent)")
    streams = method == "streamGenerateContent"
    arguments = {
        "model": model,
        "contents": "replaced by body",
        "config": {"http_options": {"extra_body": Code("body")}},
    }
    call = python_call("client.models.generate_content" + ("_stream" if streams else ""), arguments)
    notes = [_WHOLE_BODY_NOTE, *_query_notes(request, "alt")]
    if "generationConfig" not in request.body:
        notes.append("The SDK adds an empty /generationConfig.")
    return _Program(
        "google-genai", "from google import genai", _google_setup(request, base), call, streams, notes=notes
    )


def _gemini_interactions(request: SnippetRequest) -> _Program:
    named, _ = _split(request.body, ("model", "stream"))
    arguments = {
        **named,
        "input": "replaced by body",
        "extra_body": Code("body"),
        **_given(extra_query=_query(request)),
    }
    setup = _google_setup(request, _address(request, "/interactions")[0])
    call = python_call("client.interactions.create", arguments)
    streams = bool(named.get("stream"))
    return _Program("google-genai", "from google import genai", setup, call, streams, notes=[_WHOLE_BODY_NOTE])


def _bedrock(request: SnippetRequest) -> _Program:
    base, (model, method) = _address(request, r"/model/(.+)/(converse|converse-stream)")
    if not base.startswith("https://"):
        raise InputError("botocore sends a bearer key over HTTPS only. Use the httpx or curl snippet.")
    region = re.search(r"//bedrock-runtime[\w-]*\.([\w-]+)\.", base)
    options = {"service_name": "bedrock-runtime", "region_name": region[1] if region else "us-east-1"}
    setup = [f"client = {python_call('botocore.session.Session().create_client', options | {'endpoint_url': base})}"]
    # botocore takes a bearer key from this variable only; without it, it would sign with the user's AWS account.
    if request.key.variable != _BEDROCK_KEY_VARIABLE:
        setup.insert(0, f'os.environ["{_BEDROCK_KEY_VARIABLE}"] = {_key(request).text}')
    else:
        setup.insert(0, f'assert os.environ.get("{_BEDROCK_KEY_VARIABLE}"), "Set {_BEDROCK_KEY_VARIABLE}"')
    if headers := _headers(request, "authorization"):
        setup.append(
            f"headers = {python_literal(headers)}\n"
            'client.meta.events.register("before-call", lambda params, **_: params["headers"].update(headers))'
        )
    named, extra = _split(request.body, _BEDROCK_ARGUMENTS)
    call = python_call(f"client.{method.replace('-', '_')}", {"modelId": unquote(model), **_with_blobs(named)})
    notes = [*_loss_notes([join_pointer("", key) for key in extra]), *_query_notes(request)]
    return _Program(
        "botocore", "import botocore.session", setup, call, method != "converse", 'response["stream"]', notes
    )


def _with_blobs(value: Any, key: str = "") -> Any:
    """botocore takes binary fields as bytes, and encodes them itself."""
    if isinstance(value, dict) and key not in ("json", "input", "additionalModelRequestFields"):
        return {name: _with_blobs(member, name) for name, member in value.items()}
    if isinstance(value, list):
        return [_with_blobs(member, key) for member in value]
    if isinstance(value, str) and key in ("redactedContent", "bytes"):
        try:
            return base64.b64decode(value, validate=True)
        except ValueError:
            return value
    return value


def _cohere(request: SnippetRequest) -> _Program:
    client = python_call("cohere.ClientV2", {"base_url": _address(request, "/v2/chat")[0], "api_key": _key(request)})
    named, extra = _split(request.body, _COHERE_ARGUMENTS)
    streams = bool(extra.pop("stream", False))
    options = _given(
        additional_body_parameters=extra,
        additional_headers=_headers(request, "authorization"),
        additional_query_parameters=_query(request),
    )
    call = python_call("client.chat_stream" if streams else "client.chat", named | _given(request_options=options))
    notes = [] if "stream" in request.body else ["The SDK adds /stream, set to false."]
    return _Program("cohere", "import cohere", [f"client = {client}"], call, streams, notes=notes)


def _ollama(request: SnippetRequest) -> _Program:
    options = {"host": _address(request, "/api/chat")[0], **_given(headers=_headers(request), params=_query(request))}
    named, _ = _split(request.body, tuple(_OLLAMA_FIELDS))
    # Ollama streams unless it is told not to, but its SDK does the opposite.
    named.setdefault("stream", True)
    notes = _loss_notes(list(_lost_fields(request.body, _OLLAMA_FIELDS, "")))
    notes.append("It also leaves out empty message fields, and writes out the defaults for /tools and /stream.")
    setup = [f"client = {python_call('ollama.Client', options)}"]
    call = python_call("client.chat", named)
    return _Program("ollama", "import ollama", setup, call, bool(named["stream"]), notes=notes)


def _lost_fields(value: Any, kept: JsonObject | None, pointer: str) -> Iterator[str]:
    if kept is not None and isinstance(value, list):
        for index, member in enumerate(value):
            yield from _lost_fields(member, kept, join_pointer(pointer, index))
    elif kept is not None and isinstance(value, dict):
        for key, member in value.items():
            if key in kept or "*" in kept:
                yield from _lost_fields(member, kept.get("*", kept.get(key)), join_pointer(pointer, key))
            else:
                yield join_pointer(pointer, key)


def _loss_notes(pointers: list[str]) -> list[str]:
    if not pointers:
        return []
    listed = [f"  {pointer}" for pointer in pointers[:_LISTED_LOSSES]]
    if len(pointers) > _LISTED_LOSSES:
        listed.append(f"  and {len(pointers) - _LISTED_LOSSES} more")
    return ["This SDK cannot send these fields; the httpx snippet can:", *listed]


_WHOLE_BODY_NOTE = "The request goes through extra_body, because the SDK's typed arguments would respell its fields."
_WRITERS: dict[str, Callable[[SnippetRequest], _Program]] = {
    "openai-chat": lambda request: _openai(request, "/chat/completions", "chat.completions", _CHAT_ARGUMENTS),
    "openai-responses": lambda request: _openai(request, "/responses", "responses", _RESPONSES_ARGUMENTS),
    "anthropic": _anthropic,
    "gemini": _gemini,
    "gemini-interactions": _gemini_interactions,
    "bedrock-converse": _bedrock,
    "ollama": _ollama,
    "cohere": _cohere,
}
