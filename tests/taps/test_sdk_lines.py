"""The lines that the page shows for Python's SDKs do point them at the tap."""

import anthropic
import cohere
import ollama
import openai
import pytest
from google import genai
from pydantic_ai.providers.anthropic import AnthropicProvider
from pydantic_ai.providers.openai import OpenAIProvider

from playground.taps.sdk_lines import lines_for

ADDRESS = "http://127.0.0.1:1/tap/abc"
NAMES = {
    "OpenAI": openai.OpenAI, "Anthropic": anthropic.Anthropic, "genai": genai, "ollama": ollama, "cohere": cohere,
    "OpenAIProvider": OpenAIProvider, "AnthropicProvider": AnthropicProvider,
}  # fmt: skip
BASE_URL_OF = {
    "google": lambda client: client._api_client._http_options.base_url,
    "ollama": lambda client: client._client.base_url,
    "cohere": lambda client: client._client_wrapper.get_base_url(),
}


@pytest.mark.parametrize("provider", ["openai", "anthropic", "mistral", *BASE_URL_OF])
def test_the_line_sets_the_base_url(provider, monkeypatch):
    for name in ("OPENAI", "ANTHROPIC", "GOOGLE", "CO"):
        monkeypatch.setenv(f"{name}_API_KEY", "made-up")
    clients = [
        eval(line, dict(NAMES)) for label, line in lines_for(provider, ADDRESS) if label in ("Python", "pydantic-ai")
    ]
    read = BASE_URL_OF.get(provider, lambda client: client.base_url)
    assert {str(read(client)).rstrip("/") for client in clients} == {ADDRESS}
