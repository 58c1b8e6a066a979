"""The wire formats. Each has a folder that encodes a request, parses one and decodes a reply."""

from collections.abc import Mapping
from dataclasses import dataclass

from translators.errors import InputError


@dataclass(frozen=True)
class Dialect:
    id: str
    label: str
    # The provider that a target means when it names none.
    vendor: str
    # What stands between a bare host and the request's path.
    prefix: str = "/v1"


DIALECTS: Mapping[str, Dialect] = {
    dialect.id: dialect
    for dialect in (
        Dialect("openai-chat", "OpenAI Chat Completions", "openai"),
        Dialect("openai-responses", "OpenAI Responses", "openai"),
        Dialect("anthropic", "Anthropic Messages", "anthropic"),
        Dialect("gemini", "Gemini generateContent", "google"),
        Dialect("gemini-interactions", "Gemini Interactions", "google"),
        Dialect("bedrock-converse", "Bedrock Converse", "bedrock", prefix=""),
        Dialect("ollama", "Ollama Chat", "ollama", prefix=""),
        Dialect("cohere", "Cohere Chat v2", "cohere", prefix="/v2"),
    )
}


def dialect_named(name: str) -> Dialect:
    if name not in DIALECTS:
        raise InputError(f"There is no dialect {name!r}. Choose one of: {', '.join(DIALECTS)}.")
    return DIALECTS[name]
