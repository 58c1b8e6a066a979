"""Undoes what SDKs do to the wire's JSON: fields in another case, and arguments that are no part of the body."""

import re
from collections.abc import Callable
from typing import Any

from translators.untyped import as_object, fields_beside
from translators.values import JsonObject

# Under these, the keys are the user's or the model's own.
USER_DATA = {
    "args", "arguments", "input", "response", "parameters", "parameters_json_schema", "response_schema",
    "response_json_schema", "labels", "schema",
}  # fmt: skip
_CLIENT_ARGUMENTS = (
    "api_key", "api_base", "api_version", "base_url", "timeout", "extra_headers", "headers", "extra_query",
    "extra_body", "max_retries", "num_retries", "betas", "modelId",
)  # fmt: skip
_CLIENT_CONFIG = ("automaticFunctionCalling", "httpOptions", "abortSignal")
_BESIDE_CONFIG = ("tools", "toolConfig", "systemInstruction", "safetySettings", "cachedContent", "labels")
# The end of an SDK method's name, and of the address that it sends to.
_ROUTES = {
    r"completions\.(create|parse|stream)|litellm\.a?completion": "/v1/chat/completions",
    r"responses\.(create|parse|stream)": "/v1/responses",
    r"messages\.(create|parse|stream)": "/v1/messages",
    r"interactions\.create": "/v1/interactions",
    r"converse(_stream)?|Converse(Stream)?Command": "/converse",
    r"ollama\.chat": "/api/chat",
}


def route_of(method: str) -> str:
    return next((route for ending, route in _ROUTES.items() if re.search(f"({ending})$", method[-100:])), "")


def reply_as_sent(payload: JsonObject) -> JsonObject:
    """Google's Python SDK spells camelCase fields in snake_case, and some JavaScript SDKs do the reverse."""
    payload = {
        name: held
        for name, held in payload.items()
        if name not in ("sdk_http_response", "sdkHttpResponse", "ResponseMetadata", "$metadata")
    }
    if payload.keys() & {"candidates", "usage_metadata", "prompt_feedback"}:
        # The history repeats the request, and `parsed` the text.
        return as_object(_recased(fields_beside(payload, "automatic_function_calling_history", "parsed"), _camel))
    choices = payload.get("choices")
    inner = as_object(choices[0] if isinstance(choices, list) and choices else payload.get("delta"))
    fields = payload.keys() | inner.keys() | as_object(inner.get("message")).keys()
    return as_object(_recased(payload, _snake)) if fields & {"finishReason", "toolCalls", "toolPlan"} else payload


def request_as_sent(arguments: JsonObject) -> JsonObject:
    """The body that an SDK would send for these arguments."""
    body = fields_beside(arguments, *_CLIENT_ARGUMENTS) | as_object(arguments.get("extra_body"))
    if "contents" not in body:
        return body
    body = as_object(_recased(body, _camel))
    config = fields_beside(as_object(body.pop("config", None)), *_CLIENT_CONFIG)
    body |= {name: config.pop(name) for name in _BESIDE_CONFIG if name in config}
    if config:
        body["generationConfig"] = config
    if isinstance(body.get("systemInstruction"), str):
        body["systemInstruction"] = {"parts": [{"text": body["systemInstruction"]}]}
    turns = body["contents"] if isinstance(body["contents"], list) else [body["contents"]]
    body["contents"] = [
        {"role": "user", "parts": [{"text": turn}]} if isinstance(turn, str) else turn for turn in turns
    ]
    return fields_beside(body, "model")


def _recased(value: Any, respell: Callable[[str], str]) -> Any:
    if isinstance(value, list):
        return [_recased(item, respell) for item in value]
    if not isinstance(value, dict):
        return value
    return {
        respell(name): held if name in USER_DATA or name.endswith("Schema") else _recased(held, respell)
        for name, held in value.items()
        if held is not None
    }


def _camel(name: str) -> str:
    return re.sub("_([a-z])", lambda match: match[1].upper(), name)


def _snake(name: str) -> str:
    return re.sub("[A-Z]", lambda match: f"_{match[0].lower()}", name)
