"""Runs a session file through the engine, for `toolwire run`. Only the command line can name a host."""

import asyncio
import os
import sys
from time import monotonic

from playground.base import database
from playground.base.bus import Alert, Signal, bus
from playground.base.refusal import Refusal
from playground.commands.run_report import name_lanes
from playground.commands.terminal import one_line, read_input, show
from playground.connections.endpoints import endpoint_of, list_endpoints
from playground.connections.models import Connection
from playground.connections.outbound import COMMON_HEADERS
from playground.connections.prices import set_price
from playground.costs.cost import UserPrice
from playground.engine.engine import engine
from playground.engine.starting import start_run
from playground.pages.connections.forms import ConnectionForm
from playground.runs.models import ACTIVE_STATES, Run
from playground.session_files.binding import ByProvider
from playground.session_files.reading import read_session_file
from playground.session_files.restoring import import_file
from playground.sessions.changing import changing
from playground.sessions.models import Session
from playground.trials.case_files import read_cases
from playground.trials.estimating import estimate
from playground.trials.repeating import plan_repeat, start_repeat
from translators.errors import InputError
from translators.providers import provider_of

LOOK_S = 0.1
# Each line of progress is this much later than the last, as a share of the time so far. So a long run fills no log.
_PROGRESS_SHARE = 0.05
_LONGEST_SILENCE_S = 10


def open_file(data: bytes, base_urls: dict[str, str], key_variables: dict[str, str]) -> Session:
    file = read_session_file(data)
    in_use = {provider_of(lane.target()).id for lane in file.inputs.lanes if not lane.simulated}
    for provider_id in base_urls | key_variables:
        # A slip here would otherwise send the lanes to the provider's usual host, and spend its key.
        if provider_id not in in_use:
            used = f"Its lanes use: {', '.join(sorted(in_use))}." if in_use else "Its lanes are simulated."
            raise InputError(f"No lane of this file uses the provider {provider_id!r}. {used}")
        connect(provider_id, base_urls.get(provider_id, ""), key_variables.get(provider_id))
    session = import_file(file, None, ByProvider(None))
    _check_lanes(session)
    return session


def use_cases(session: Session, name: str) -> None:
    try:
        cases, warnings = read_cases(
            read_input(name), [entry.tool.name for entry in session.draft.tools], filename=name
        )
    except InputError as error:
        raise InputError(f"--cases {name}: {error}") from error
    for warning in warnings:
        _report(f"--cases {name}: {warning}")
    with changing(session) as draft:
        draft.cases = cases


def set_prices(session: Session, prices: dict[str, UserPrice]) -> None:
    endpoints, lanes = list_endpoints(None), [lane for lane in session.draft.lanes if not lane.simulated]
    if unused := prices.keys() - {lane.model for lane in lanes}:
        raise InputError(f"--price: no lane of this file has the model {min(unused)!r}.")
    for lane in lanes:
        set_price(None, endpoint_of(lane, endpoints).target_for(lane), prices.get(lane.model))


def perform(session: Session, trials: int, concurrency: int) -> Run:
    """A session that has cases runs those, and not its prompt."""
    bus.listen(_show_alert)
    try:
        _report(_describe_plan(session, trials))
        return asyncio.run(_perform(session, trials, concurrency))
    except Refusal as refusal:
        raise InputError(str(refusal)) from None


def connect(provider_id: str, base_url: str, key_variable: str | None) -> Connection:
    key = os.environ.get(key_variable, "").strip() if key_variable else ""
    if key_variable and not key:
        # The name is not repeated, in case the key itself was given in its place.
        raise InputError(f"--key-variable {provider_id}: no variable of that name is set. Give its name, not the key.")
    # A connection with a header of its own may go without a key, as a gateway or a mock often does.
    headers = f"user-agent: {COMMON_HEADERS['user-agent']}" if base_url else ""
    form = ConnectionForm({"provider": provider_id, "base_url": base_url, "key": key, "headers": headers}, Connection())
    if not form.is_valid():
        field, messages = next(iter(form.errors.items()))
        raise InputError(f"{'--base-url' if field == 'base_url' else '--key-variable'} {provider_id}: {messages[0]}")
    form.save()
    return form.connection


def _check_lanes(session: Session) -> None:
    """Before anything is sent, so that a job which cannot pass spends nothing."""
    endpoints = list_endpoints(None)
    for name, lane in name_lanes(session.draft.lanes).items():
        endpoint = endpoint_of(lane, endpoints)
        if not endpoint.problem:
            continue
        provider = provider_of(lane.target())
        if not endpoint.base_url:
            raise InputError(f"Lane {name} has no usual address. Give one with --base-url {provider.id}=URL.")
        if not endpoint.credentials.key:
            raise InputError(f"Lane {name} needs a key for {provider.label}. Set {provider.key_variables[0]}.")
        raise InputError(f"Lane {name}: {endpoint.key_variable} holds characters that no key has.")


def _describe_plan(session: Session, trials: int) -> str:
    if not session.draft.lanes:
        raise Refusal("There is no lane to run. Add one first.")
    inputs = session.draft.for_run(of_cases=bool(session.draft.cases))
    planned = estimate(session, inputs, plan_repeat(inputs, trials))
    cost = f". Estimated cost: {planned.cost}" if planned.real_requests and inputs.cases else ""
    return f"Sending {planned.requests} {'request' if planned.requests == 1 else 'requests'}{cost}"


async def _perform(session: Session, trials: int, concurrency: int) -> Run:
    async with engine.running():
        if (of_cases := bool(session.draft.cases)) or trials > 1:
            run = await database.work(start_repeat, session, trials, concurrency, of_cases=of_cases)
        else:
            run = await database.work(start_run, session)
        total, told, began = len(run.model_names) * run.requests_in_lane, 0, monotonic()
        ended = run.exchanges.filter(parent=None).exclude(state__in=ACTIVE_STATES)
        is_over, due_at = False, began
        while not is_over:
            await asyncio.sleep(LOOK_S)
            is_over = engine.is_idle
            if (is_over or monotonic() >= due_at) and (count := await database.work(ended.count)) > told:
                _report(f"{count} of {total} ended")
                told, due_at = count, monotonic() + min(_PROGRESS_SHARE * (monotonic() - began), _LONGEST_SILENCE_S)
    return run


def _show_alert(signal: Signal) -> None:
    if isinstance(signal, Alert):
        _report(signal.message)


def _report(message: str) -> None:
    show(one_line(message), sys.stderr)
