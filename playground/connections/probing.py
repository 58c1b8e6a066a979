"""Asks an endpoint for its models. This is also how a connection is tested, since it costs nothing."""

import asyncio
from dataclasses import dataclass, field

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


async def list_models(client: httpx.AsyncClient, endpoint: Endpoint, dialect: str) -> Probe:
    if endpoint.problem:
        return Probe(failure=explain_ending(Ending.UNSENT, endpoint.problem))
    target = endpoint.target_for(Lane(provider=endpoint.provider.id if endpoint.provider else None, dialect=dialect))
    try:
        async with asyncio.timeout(TIMEOUT_S):
            return await _read_pages(client, endpoint, target)
    except TimeoutError:
        return Probe(failure=explain_ending(Ending.TIMED_OUT, f"The model list took more than {TIMEOUT_S} s."))
    except ExchangeEnded as ended:
        return Probe(failure=explain_ending(ended.ending, redact_text(ended.detail, endpoint.secrets)))
    except InputError as error:
        return Probe(failure=Failure("Not a model list", str(error), hint="Check the base URL; most end in /v1."))


async def _read_pages(client: httpx.AsyncClient, endpoint: Endpoint, target: Target) -> Probe:
    # The dialect's own headers, such as Anthropic's version, are needed here too.
    headers = COMMON_HEADERS | dict(encode_request(Conversation(), target).headers) | endpoint.headers(target)
    headers["accept"] = "application/json"
    models: list[str] = []
    cursor = None
    for _ in range(MAX_PAGES):
        async with open_response(client, "GET", model_list_url(endpoint.base_url, target, cursor), headers) as response:
            body = redact_text((await _read_body(response)).decode(errors="replace"), endpoint.secrets).encode()
        if not response.is_success:
            decoder = Decoder(target, status=response.status_code)
            decoder.feed(body)
            decoder.close()
            return Probe(failure=explain_reply(decoder.reply, response.status_code, None))
        page, cursor = parse_model_list(body, target)
        models += page
        if cursor is None:
            break
    return Probe(models=list(dict.fromkeys(models)))


async def _read_body(response: httpx.Response) -> bytes:
    body = bytearray()
    async for chunk in read_chunks(response):
        body += chunk
        if len(body) > MAX_PAGE_BYTES:
            raise ExchangeEnded(Ending.TOO_LARGE, f"The model list is over {MAX_PAGE_BYTES // MEGABYTE} MB.")
    return bytes(body)
