"""The simulator's HTTP face: routes a request to its dialect and sends the answer at a watchable pace."""

import asyncio
import re
from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from typing import Any

import httpx

from playground.simulator.answer import CHARACTERS_PER_TOKEN
from playground.simulator.dialects import (
    anthropic,
    bedrock_converse,
    cohere,
    gemini,
    gemini_interactions,
    ollama,
    openai_chat,
    openai_responses,
)
from playground.simulator.fields import Field
from playground.simulator.model_list import list_models
from playground.simulator.prompt import ProviderError
from playground.simulator.script import plan_answer
from playground.simulator.signatures import digest
from playground.simulator.wire import Dialect, Incoming, json_bytes
from translators.json_text import JsonError, load_json

BASE_URL = "https://simulator.invalid"
TRIAL_HEADER = "x-simulator-trial"

# Ollama's path ends like Cohere's, so it comes first.
_DIALECTS = [
    module.DIALECT
    for module in (
        openai_chat,
        openai_responses,
        anthropic,
        gemini,
        gemini_interactions,
        bedrock_converse,
        ollama,
        cohere,
    )
]
_TOO_DEEP = "The request is nested too deeply."
_SHORTEST_WAIT_S = 0.2
_WAIT_SPREAD_S = 0.3
_STREAM_S = 2.0
_WHOLE_REPLY_S = 1.0


@dataclass(frozen=True)
class _Response:
    status: int
    chunks: list[bytes]
    content_type: str = "application/json"
    headers: dict[str, str] = field(default_factory=dict)
    duration_s: float = 0.0


class SimulatorTransport(httpx.AsyncBaseTransport):
    """Answers like a provider, with no network. `pace` multiplies every delay; 0 means none."""

    def __init__(self, pace: float = 1.0) -> None:
        self.pace = pace

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        await request.aread()
        # A thousand tools take a while to check, and other lanes share this event loop.
        response = await asyncio.to_thread(_respond, request)
        wait_s = _SHORTEST_WAIT_S + _WAIT_SPREAD_S * digest(response.chunks[0])[0] / 255
        await asyncio.sleep(wait_s * self.pace)
        headers = {"content-type": response.content_type, "server": "toolwire-simulator", **response.headers}
        stream = _PacedStream(response.chunks, response.duration_s * self.pace)
        return httpx.Response(response.status, headers=headers, stream=stream)


class _PacedStream(httpx.AsyncByteStream):
    def __init__(self, chunks: list[bytes], duration_s: float) -> None:
        self._chunks = chunks
        self._gap_s = duration_s / len(chunks)

    async def __aiter__(self) -> AsyncIterator[bytes]:
        for chunk in self._chunks:
            await asyncio.sleep(self._gap_s)
            yield chunk


def _respond(request: httpx.Request) -> _Response:
    if request.method == "GET" and (models := list_models(request)):
        return _Response(200, [json_bytes(models)])
    dialect = next((each for each in _DIALECTS if re.search(each.path_pattern, request.url.path)), None)
    if dialect is None or request.method != "POST":
        message = f"The simulator has nothing at {request.method} {request.url.path}."
        return _Response(404, [json_bytes({"error": {"message": message}})])
    try:
        return _answer(dialect, request)
    except ProviderError as error:
        return _refuse(dialect, error)
    except RecursionError:
        return _refuse(dialect, ProviderError(_TOO_DEEP))


def _answer(dialect: Dialect, request: httpx.Request) -> _Response:
    body = Field(_parse_body(request.content), dialect.wording)
    prompt = dialect.read(Incoming(body, request.url.path, request.headers))
    trial = request.headers.get(TRIAL_HEADER, "0")
    if not re.fullmatch(r"-?[0-9]{1,30}", trial):
        raise ProviderError(f"The header {TRIAL_HEADER} must be an integer.")
    answer = plan_answer(dialect, prompt, trial=int(trial), input_tokens=len(request.content) // CHARACTERS_PER_TOKEN)
    if prompt.stream:
        return _Response(200, list(dialect.write_stream(answer)), dialect.stream_type, duration_s=_STREAM_S)
    return _Response(200, [json_bytes(dialect.write_whole(answer))], duration_s=_WHOLE_REPLY_S)


def _parse_body(content: bytes) -> Any:
    try:
        return load_json(content)
    except JsonError as error:
        if error.fault == "nesting":
            raise ProviderError(_TOO_DEEP) from error
        raise ProviderError(f"The request body is not valid JSON: {error.cause} at {error.place}.") from error


def _refuse(dialect: Dialect, error: ProviderError) -> _Response:
    headers = dialect.error_headers(error) if dialect.error_headers else {}
    if error.retry_after_s:
        headers["retry-after"] = str(error.retry_after_s)
    return _Response(error.status, [json_bytes(dialect.write_error(error))], headers=headers)
