"""A request as a program on Cohere's SDK."""

from translators.dialects.cohere.spec import DIALECT
from translators.snippets.literals import python_call
from translators.snippets.request import SnippetRequest
from translators.snippets.sdk import Program, address_of, extra_headers, given, key_code, query_of, split_body

_ARGUMENTS = ("model", "messages", "tools", "tool_choice", "strict_tools", "max_tokens", "temperature")


def write_program(request: SnippetRequest) -> Program:
    base_url = address_of(request, DIALECT.route, DIALECT.prefix).base
    client = python_call("cohere.ClientV2", {"base_url": base_url, "api_key": key_code(request)})
    named, extra = split_body(request.body, _ARGUMENTS)
    streams = bool(extra.pop("stream", False))
    options = given(
        additional_body_parameters=extra,
        additional_headers=extra_headers(request, "authorization"),
        additional_query_parameters=query_of(request),
    )
    call = python_call("client.chat_stream" if streams else "client.chat", named | given(request_options=options))
    notes = [] if "stream" in request.body else ["The SDK adds /stream, set to false."]
    return Program("cohere", "import cohere", [f"client = {client}"], call, streams, notes=notes)
