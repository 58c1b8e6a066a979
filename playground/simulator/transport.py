"""The simulator's HTTP face: routes a request to its dialect and sends the answer at a watchable pace."""

import asyncio
import re
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from hashlib import blake2b
from typing import Any

import httpx

from playground.simulator.model_list import list_models
from playground.simulator.script import plan_answer
from translators.cache import SizedCache
from translators.json_text import JsonError, load_json
from translators.limits import MEGABYTE
from translators.registry import DIALECTS, simulation_of
from translators.routes import RouteMatch
from translators.simulation.answer import CHARACTERS_PER_TOKEN
from translators.simulation.fields import Field
from translators.simulation.prompt import Prompt, ProviderError
from translators.simulation.signatures import digest
from translators.simulation.wire import Incoming, Simulation, json_bytes
from translators.specification import Dialect

BASE_URL = "https://simulator.invalid"
TRIAL_HEADER = "x-simulator-trial"
# Names the scenario in place of the request's model.
SCENARIO_HEADER = "x-simulator-scenario"

_TOO_DEEP = "The request is nested too deeply."
_SHORTEST_WAIT_S = 0.2
_WAIT_SPREAD_S = 0.3
_STREAM_S = 2.0
_WHOLE_REPLY_S = 1.0
_LARGE_BYTES = 200_000
# Large requests take turns, since each busy thread slows the streams of real providers.
_LARGE_REQUESTS = ThreadPoolExecutor(1, "toolwire-simulator")
# A repeat sends the same request many times.
_prompts: SizedCache[Prompt] = SizedCache(4 * MEGABYTE)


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
        threads = _LARGE_REQUESTS if len(request.content) > _LARGE_BYTES else None
        response = await asyncio.get_running_loop().run_in_executor(threads, _respond, request)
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
    path = request.url.raw_path.decode()
    found = [(each, match) for each in DIALECTS.values() if (match := each.route.find(path, anywhere=True))]
    if not found or request.method != "POST":
        message = f"The simulator has nothing at {request.method} {request.url.path}."
        return _Response(404, [json_bytes({"error": {"message": message}})])
    # One route may end like another, and then the longer is meant.
    dialect, route = min(found, key=lambda pair: len(pair[1].base))
    try:
        return _answer(dialect, route, request)
    except ProviderError as error:
        return _refuse(simulation_of(dialect), error)
    except RecursionError:
        return _refuse(simulation_of(dialect), ProviderError(_TOO_DEEP))


def _answer(dialect: Dialect, route: RouteMatch, request: httpx.Request) -> _Response:
    simulation = simulation_of(dialect)
    prompt = _read_prompt(simulation, route, request)
    prompt = replace(prompt, model=request.headers.get(SCENARIO_HEADER, prompt.model))
    trial = request.headers.get(TRIAL_HEADER, "0")
    if not re.fullmatch(r"-?[0-9]{1,30}", trial):
        raise ProviderError(f"The header {TRIAL_HEADER} must be an integer.")
    answer = plan_answer(dialect, prompt, trial=int(trial), input_tokens=len(request.content) // CHARACTERS_PER_TOKEN)
    if prompt.stream:
        return _Response(200, list(simulation.write_stream(answer)), simulation.stream_type, duration_s=_STREAM_S)
    return _Response(200, [json_bytes(simulation.write_whole(answer))], duration_s=_WHOLE_REPLY_S)


def _read_prompt(simulation: Simulation, route: RouteMatch, request: httpx.Request) -> Prompt:
    headers = tuple(header for header in request.headers.items() if header[0] != TRIAL_HEADER)
    key = blake2b(repr((request.url, headers)).encode()).digest(), blake2b(request.content).digest()
    if (prompt := _prompts.get(key)) is None:
        body = Field(_parse_body(request.content), simulation.wording)
        prompt = simulation.read(Incoming(body, route, request.headers))
        _prompts.put(key, prompt, len(repr(prompt)))
    return prompt


def _parse_body(content: bytes) -> Any:
    try:
        return load_json(content)
    except JsonError as error:
        if error.fault == "nesting":
            raise ProviderError(_TOO_DEEP) from error
        raise ProviderError(f"The request body is not valid JSON: {error.cause} at {error.place}.") from error


def _refuse(simulation: Simulation, error: ProviderError) -> _Response:
    headers = simulation.error_headers(error) if simulation.error_headers else {}
    if error.retry_after_s:
        headers["retry-after"] = str(error.retry_after_s)
    return _Response(error.status, [json_bytes(simulation.write_error(error))], headers=headers)
