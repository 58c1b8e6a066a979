"""Other libraries reading one streamed call through their own code, over a mock transport.

Each reader is given the dialect and the chunks, and returns the work to be timed, which gives the call's arguments.
"""

import asyncio
import importlib
import json
import os
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass
from typing import Any

import anthropic
import httpx
import openai

MESSAGES: Any = [{"role": "user", "content": "Save it."}]
ADDRESS: Any = {"api_key": "none", "base_url": "http://localhost"}
HEADERS = {"content-type": "text/event-stream"}

Work = Callable[[], Any]


@dataclass(frozen=True)
class Peer:
    label: str
    module: str
    packages: tuple[str, ...]
    dialects: tuple[str, ...]
    prepare: Callable[[str, list[bytes]], Work]


def mock_client(http: Any, chunks: list[bytes], *, is_async: bool = False) -> Any:
    async def later() -> AsyncIterator[bytes]:
        for chunk in chunks:
            yield chunk

    def respond(_: Any) -> Any:
        return http.Response(200, headers=HEADERS, content=later() if is_async else iter(chunks))

    return (http.AsyncClient if is_async else http.Client)(transport=http.MockTransport(respond))


def sdk_client(dialect: str, chunks: list[bytes], *, is_async: bool = False) -> Any:
    sdk, name = (anthropic, "Anthropic") if dialect == "anthropic" else (openai, "OpenAI")
    # Each SDK takes a client of the HTTP package that it was built on.
    http = importlib.import_module(sdk.DefaultHttpxClient.__mro__[1].__module__.partition(".")[0])
    client_class = getattr(sdk, f"Async{name}" if is_async else name)
    return client_class(**ADDRESS, http_client=mock_client(http, chunks, is_async=is_async))


def official_helper(dialect: str, chunks: list[bytes]) -> Work:
    client = sdk_client(dialect, chunks)

    def read_chat() -> Any:
        with client.chat.completions.stream(model="model", messages=MESSAGES) as stream:
            return json.loads(stream.get_final_completion().choices[0].message.tool_calls[0].function.arguments)

    def read_responses() -> Any:
        with client.responses.stream(model="model", input="Save it.") as stream:
            return json.loads(stream.get_final_response().output[0].arguments)

    def read_messages() -> Any:
        with client.messages.stream(model="model", max_tokens=1, messages=MESSAGES) as stream:
            return stream.get_final_message().content[0].input

    return {"openai-chat": read_chat, "openai-responses": read_responses, "anthropic": read_messages}[dialect]


def pydantic_ai_stream(dialect: str, chunks: list[bytes]) -> Work:
    from pydantic_ai import ModelRequest
    from pydantic_ai.direct import model_request_stream
    from pydantic_ai.models.anthropic import AnthropicModel
    from pydantic_ai.models.openai import OpenAIChatModel, OpenAIResponsesModel
    from pydantic_ai.providers.anthropic import AnthropicProvider
    from pydantic_ai.providers.openai import OpenAIProvider

    client = sdk_client(dialect, chunks, is_async=True)
    if dialect == "anthropic":
        model = AnthropicModel("model", provider=AnthropicProvider(anthropic_client=client))
    else:
        model_class = OpenAIChatModel if dialect == "openai-chat" else OpenAIResponsesModel
        model = model_class("model", provider=OpenAIProvider(openai_client=client))

    async def read() -> Any:
        async with model_request_stream(model, [ModelRequest.user_text_prompt("Save it.")]) as stream:
            async for _ in stream:
                pass
            return stream.get().tool_calls[0].args_as_dict()

    return lambda: asyncio.run(read())


def litellm_stream(dialect: str, chunks: list[bytes]) -> Work:
    # Without this, importing it downloads a price list.
    os.environ["LITELLM_LOCAL_MODEL_COST_MAP"] = "True"
    import litellm
    from litellm.llms.custom_httpx.http_handler import HTTPHandler

    litellm.suppress_debug_info = True
    if dialect == "anthropic":
        os.environ["LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS"] = "True"
        model, client = "anthropic/model", HTTPHandler(client=mock_client(httpx, chunks))
    else:
        model, client = "openai/model", sdk_client(dialect, chunks)

    def read() -> Any:
        stream = litellm.completion(model=model, messages=MESSAGES, stream=True, client=client, **ADDRESS)
        return json.loads(
            litellm.stream_chunk_builder(list(stream)).choices[0].message.tool_calls[0].function.arguments
        )

    return read


OFFICIAL = Peer(
    "official helper",
    "openai",
    ("openai", "anthropic"),
    ("openai-chat", "openai-responses", "anthropic"),
    official_helper,
)
PEERS = (
    OFFICIAL,
    Peer("pydantic-ai", "pydantic_ai", ("pydantic-ai-slim",), OFFICIAL.dialects, pydantic_ai_stream),
    # It passes Responses events through and builds no call from them.
    Peer("LiteLLM", "litellm", ("litellm",), ("openai-chat", "anthropic"), litellm_stream),
)
