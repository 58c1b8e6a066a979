"""A request as a program on Ollama's SDK."""

from collections.abc import Iterator
from typing import Any

from translators.dialects.ollama.spec import DIALECT
from translators.pointers import join_pointer
from translators.snippets.literals import python_call
from translators.snippets.request import SnippetRequest
from translators.snippets.sdk import Program, address_of, extra_headers, given, loss_notes, query_of, split_body
from translators.values import JsonObject

# The fields that Ollama's SDK keeps. `*` stands for any key, and None for anything below.
_PROPERTY = dict.fromkeys(("type", "items", "description", "enum"))
_PARAMETERS = dict.fromkeys(("type", "$defs", "items", "required")) | {"properties": {"*": _PROPERTY}}
_FIELDS: JsonObject = {
    **dict.fromkeys(("model", "stream", "think", "logprobs", "top_logprobs", "format", "options", "keep_alive")),
    "messages": dict.fromkeys(("role", "content", "thinking", "images", "tool_name"))
    | {"tool_calls": {"function": {"name": None, "arguments": None}}},
    "tools": {"type": None, "function": {"name": None, "description": None, "parameters": _PARAMETERS}},
}


def write_program(request: SnippetRequest) -> Program:
    options = {
        "host": address_of(request, DIALECT.route).base,
        **given(headers=extra_headers(request), params=query_of(request)),
    }
    named, _ = split_body(request.body, tuple(_FIELDS))
    # Ollama streams unless it is told not to, but its SDK does the opposite.
    named.setdefault("stream", True)
    notes = loss_notes(list(_lost_fields(request.body, _FIELDS, "")))
    notes.append("It also leaves out empty message fields, and writes out the defaults for /tools and /stream.")
    setup = [f"client = {python_call('ollama.Client', options)}"]
    call = python_call("client.chat", named)
    return Program("ollama", "import ollama", setup, call, bool(named["stream"]), notes=notes)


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
