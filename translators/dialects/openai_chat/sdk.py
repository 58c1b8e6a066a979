"""A request as a program on OpenAI's SDK."""

from translators.dialects.openai_chat.spec import DIALECT
from translators.routes import Route
from translators.snippets.literals import python_call
from translators.snippets.request import SnippetRequest
from translators.snippets.sdk import Program, address_of, extra_headers, given, key_code, query_of, split_body

_ARGUMENTS = (
    *("model", "messages", "tools", "tool_choice", "parallel_tool_calls", "functions", "function_call", "stream"),
    *("stream_options", "max_tokens", "max_completion_tokens", "temperature", "top_p", "reasoning_effort"),
)


def write_program(request: SnippetRequest) -> Program:
    return write_openai_program(request, DIALECT.route, "chat.completions", _ARGUMENTS)


def write_openai_program(request: SnippetRequest, route: Route, method: str, names: tuple[str, ...]) -> Program:
    options = given(default_headers=extra_headers(request, "authorization"), default_query=query_of(request))
    client = python_call(
        "OpenAI", {"base_url": address_of(request, route).base, "api_key": key_code(request), **options}
    )
    named, extra = split_body(request.body, names)
    call = python_call(f"client.{method}.create", named | given(extra_body=extra))
    return Program("openai", "from openai import OpenAI", [f"client = {client}"], call, bool(named.get("stream")))
