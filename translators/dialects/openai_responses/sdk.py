"""A request as a program on OpenAI's SDK."""

from translators.dialects.openai_chat.sdk import write_openai_program
from translators.dialects.openai_responses.spec import DIALECT
from translators.snippets.request import SnippetRequest
from translators.snippets.sdk import Program

_ARGUMENTS = (
    *("model", "input", "instructions", "tools", "tool_choice", "parallel_tool_calls", "stream", "store", "include"),
    *("max_output_tokens", "temperature", "top_p", "reasoning"),
)


def write_program(request: SnippetRequest) -> Program:
    return write_openai_program(request, DIALECT.route, "responses", _ARGUMENTS)
