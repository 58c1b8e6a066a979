"""A request as a program on Anthropic's SDK."""

from translators.dialects.anthropic.spec import DIALECT
from translators.snippets.literals import python_call
from translators.snippets.request import SnippetRequest
from translators.snippets.sdk import Program, address_of, extra_headers, given, key_code, query_of, split_body

_TIMEOUT_S = 600
_ARGUMENTS = (
    *("model", "max_tokens", "system", "messages", "tools", "tool_choice", "thinking", "output_config", "stream"),
)


def write_program(request: SnippetRequest) -> Program:
    options = {
        "base_url": address_of(request, DIALECT.route, DIALECT.prefix).base,
        "api_key": key_code(request),
        # With its default timeout, the SDK refuses a large max_tokens unless the reply is streamed.
        "timeout": _TIMEOUT_S,
        **given(default_headers=extra_headers(request, "authorization", "x-api-key"), default_query=query_of(request)),
    }
    named, extra = split_body(request.body, _ARGUMENTS)
    call = python_call("client.messages.create", named | given(extra_body=extra))
    setup = [f"client = {python_call('Anthropic', options)}"]
    notes = ["The SDK sends the key as a bearer token, not as x-api-key."] if request.key.header == "x-api-key" else []
    return Program("anthropic", "from anthropic import Anthropic", setup, call, bool(named.get("stream")), notes=notes)
