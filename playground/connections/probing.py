"""Asks an endpoint for its models, and whether it takes the key. Neither costs anything."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Literal

import httpx

from playground.base.endings import Ending, ExchangeEnded
from playground.connections.endpoints import Endpoint
from playground.connections.failures import Failure, explain_ending, explain_reply
from playground.connections.outbound import COMMON_HEADERS, open_response, read_chunks
from playground.sessions.draft import Lane
from translators.conversation import Conversation
from translators.decoding import Decoder
from translators.errors import InputError
from translators.limits import MEGABYTE
from translators.model_lists import model_list_url, parse_model_list
from translators.providers import request_url
from translators.redaction import redact_text
from translators.requests import encode_request
from translators.target import Target

MAX_PAGES = 50
MAX_PAGE_BYTES = 20 * MEGABYTE
TIMEOUT_S = 30


@dataclass(frozen=True)
class Probe:
    models: list[str] = field(default_factory=list)
    failure: Failure | None = None
    # None where only the models were asked for.
    key: Literal["accepted", "unchecked", "absent"] | None = None


@dataclass(frozen=True)
class _Answer:
    status: int
    body: bytes
    failure: Failure | None = None


async def probe_connection(client: httpx.AsyncClient, endpoint: Endpoint) -> Probe:
    """Many hosts list their models for anyone, so a key counts as accepted only where a wrong one is refused."""
    listed = await list_models(client, endpoint, endpoint.dialects[0])
    if listed.failure:
        return listed
    target = _target_of(endpoint, endpoint.dialects[0])
    path = endpoint.provider.key_check if endpoint.provider else ""
    url = request_url(endpoint.base_url, path, target) if path else model_list_url(endpoint.base_url, target)
    with suppress(TimeoutError, ExchangeEnded):
        async with asyncio.timeout(TIMEOUT_S):
            own = await _get(client, url, endpoint, target) if path else None
            if own and own.failure and own.failure.is_key_refused:
                return Probe(failure=own.failure)
            # Any other failure leaves the key unchecked: a gateway in front may not pass that path on.
            if endpoint.secrets and not (own and own.failure):
                other = await _get(client, url, endpoint.with_wrong_key(), target)
                if other.failure and (other.failure.is_key_refused or other.status == 403):
                    return replace(listed, key="accepted")
    return replace(listed, key="unchecked" if endpoint.secrets else "absent")


async def list_models(client: httpx.AsyncClient, endpoint: Endpoint, dialect: str) -> Probe:
    if endpoint.problem:
        return Probe(failure=explain_ending(Ending.UNSENT, endpoint.problem))
    try:
        async with asyncio.timeout(TIMEOUT_S):
            return await _read_pages(client, endpoint, _target_of(endpoint, dialect))
    except TimeoutError:
        return Probe(failure=explain_ending(Ending.TIMED_OUT, f"The model list took more than {TIMEOUT_S} s."))
    except ExchangeEnded as ended:
        return Probe(failure=explain_ending(ended.ending, redact_text(ended.detail, endpoint.secrets)))
    except InputError as error:
        return Probe(failure=Failure("Not a model list", str(error), hint="Check the base URL; most end in /v1."))


def _target_of(endpoint: Endpoint, dialect: str) -> Target:
    return endpoint.target_for(Lane(provider=endpoint.provider.id if endpoint.provider else None, dialect=dialect))


async def _read_pages(client: httpx.AsyncClient, endpoint: Endpoint, target: Target) -> Probe:
    models: list[str] = []
    cursor = None
    for _ in range(MAX_PAGES):
        answer = await _get(client, model_list_url(endpoint.base_url, target, cursor), endpoint, target)
        if answer.failure:
            return Probe(failure=answer.failure)
        page, cursor = parse_model_list(answer.body, target)
        models += page
        if cursor is None:
            break
    return Probe(models=list(dict.fromkeys(models)))


async def _get(client: httpx.AsyncClient, url: str, endpoint: Endpoint, target: Target) -> _Answer:
    # The dialect's own headers, such as Anthropic's version, are needed here too.
    headers = COMMON_HEADERS | dict(encode_request(Conversation(), target).headers) | endpoint.headers(target)
    async with open_response(client, "GET", url, headers | {"accept": "application/json"}) as response:
        body = redact_text((await _read_body(response)).decode(errors="replace"), endpoint.secrets).encode()
    if response.is_success:
        return _Answer(response.status_code, body)
    decoder = Decoder(target, status=response.status_code)
    decoder.feed(body)
    decoder.close()
    return _Answer(response.status_code, body, explain_reply(decoder.reply, response.status_code, None))


async def _read_body(response: httpx.Response) -> bytes:
    body = bytearray()
    async for chunk in read_chunks(response):
        body += chunk
        if len(body) > MAX_PAGE_BYTES:
            raise ExchangeEnded(Ending.TOO_LARGE, f"The model list is over {MAX_PAGE_BYTES // MEGABYTE} MB.")
    return bytes(body)
