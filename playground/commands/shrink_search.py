"""The work of `toolwire shrink`. Only its options choose where the requests go."""

import argparse
import asyncio
import sys
from contextlib import suppress
from dataclasses import replace

from playground.base import database
from playground.base.refusal import Refusal
from playground.captures.request import read_request
from playground.commands.headless import LOOK_S, connect
from playground.commands.terminal import say
from playground.connections.endpoints import Endpoint, list_endpoints, open_connection
from playground.engine.engine import engine
from playground.runs.models import Exchange
from playground.session_files.binding import Binding
from playground.session_files.format import FORMAT
from playground.session_files.reading import read_session_file
from playground.session_files.restoring import restore
from playground.sessions.draft import SIMULATOR
from playground.shrinking.probes import Destination, Refused
from playground.shrinking.searching import Searcher, start_search
from translators.captures import read_capture
from translators.providers import CUSTOM, PROVIDERS
from translators.shrinking import Report, Response

_HEAD_BYTES = 400
_VERDICTS = {"same": "same refusal", "different": "another error", "unavailable": "no usable answer"}


def search(data: bytes, options: argparse.Namespace) -> Report:
    # In any of the encodings that a file may have.
    is_session = f'"{FORMAT}"'.encode() in data[:_HEAD_BYTES].replace(b"\0", b"")
    refused = _in_session(data) if is_session else _in_capture(data, options.dialect)
    destination = Destination(refused, _endpoint(options, refused))
    say(f"At most {options.max_requests} requests will go to {destination.url}")
    if sys.stdin.isatty() and not options.yes:
        say("The provider may bill those that it accepts. Send them? [y/N]")
        if sys.stdin.readline().strip().lower() not in ("y", "yes"):
            raise Refusal("Nothing was sent.")
    started: list[Searcher] = []
    # Ctrl+C keeps the smallest request so far.
    with suppress(KeyboardInterrupt):
        asyncio.run(_perform(destination, options.max_requests, started))
    if not started:
        raise KeyboardInterrupt
    report, cut_short = started[0].report, started[0].cut_short
    return report.model_copy(update={"sentence": cut_short}) if cut_short and report.outcome == "unfinished" else report


async def _perform(destination: Destination, max_requests: int, started: list[Searcher]) -> None:
    async with engine.running():
        started.append(searcher := await database.work(start_search, destination, max_requests))
        told, is_over = 0, False
        while not is_over:
            await asyncio.sleep(LOOK_S)
            is_over = engine.is_idle
            while told < len(searcher.steps) and (verdict := searcher.steps[told].verdict):
                say(f"{told + 1:3}. {searcher.steps[told].purpose}: {_VERDICTS.get(verdict, verdict)}")
                told += 1


def _in_session(data: bytes) -> Refused:
    exchanges = Exchange.objects.filter(run__session=restore(read_session_file(data), None, Binding()))
    for exchange in exchanges.exclude(state="cancelled").order_by("-id").iterator():
        if exchange.may_be_shrunk:
            return Refused.of(exchange)
    raise Refusal("This session file holds no request that a provider refused for what it holds.")


def _in_capture(data: bytes, dialect: str | None) -> Refused:
    """The last request that was refused, or else the last."""
    requests = [each for each in read_capture(data) if each.request_body]
    if not requests:
        raise Refusal("This holds a response but no request, so there is nothing to shrink.")
    capture = next((each for each in reversed(requests) if (each.status or 0) >= 400), requests[-1])
    if not (dialect := dialect or capture.dialect):
        raise Refusal("The request does not show its dialect. Give --dialect.")
    for note in capture.notes:
        say(note)
    answer = Response(capture.status, capture.response_body or b"") if (capture.status or 0) >= 400 else None
    lane = read_request(replace(capture, response_body=None), dialect).make_lane()
    return Refused(capture.request_body or b"", capture.request_headers, lane, answer)


def _endpoint(options: argparse.Namespace, refused: Refused) -> Endpoint:
    named, base_url = _split(options.base_url)
    also_named, key_variable = _split(options.key_variable)
    provider_id = options.provider or named or also_named or (base_url and (refused.lane.provider or CUSTOM))
    if not provider_id:
        guess = refused.lane.provider if refused.lane.provider not in (None, CUSTOM) else "ID"
        raise Refusal(
            f"Say where the requests go, with --provider {guess} or --base-url URL. A file never chooses that."
        )
    if provider_id != SIMULATOR and provider_id not in PROVIDERS:
        raise Refusal(
            f"There is no provider {provider_id[:60]!r}. Choose {SIMULATOR}, or one of: {', '.join(PROVIDERS)}."
        )
    if provider_id != SIMULATOR and (base_url or key_variable):
        endpoint = open_connection(connect(provider_id, base_url, key_variable))
    elif usual := list_endpoints(None).get(provider_id):
        endpoint = usual
    else:
        raise Refusal(f"The provider {provider_id} has no usual address. Give one with --base-url.")
    if endpoint.problem and endpoint.provider and not endpoint.credentials.key:
        raise Refusal(
            f"There is no key for {endpoint.label}. Set {endpoint.provider.key_variables[0]}, or give --key-variable."
        )
    return endpoint


def _split(value: str | None) -> tuple[str, str]:
    """It may be written as for `toolwire run`, with the provider's id and `=` first."""
    provider_id, has_equals, rest = (value or "").partition("=")
    return (provider_id, rest) if has_equals and provider_id in PROVIDERS else ("", value or "")
