"""The work of `toolwire record`, once it has a server."""

import argparse
import os
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import httpx
from django.conf import settings
from django.contrib.auth.models import User
from django.db import Error

from playground.access.team_mode import settle_mode
from playground.base.limits import MAX_TITLE_LENGTH
from playground.base.refusal import Refusal
from playground.commands.child import run_or_wait
from playground.commands.saving import save_session
from playground.commands.terminal import say
from playground.runs.costing import total_cost
from playground.runs.models import ACTIVE_STATES, Exchange
from playground.sessions.models import Session
from playground.taps.application import SETTLED_PREFIX
from playground.taps.intake import OTHER_PROCESS_S
from playground.taps.models import Tap
from playground.taps.opening import change_taps, check_upstream, open_tap
from playground.taps.variables import OPTIONAL_SDKS, SDKS, placeholder_keys, sdks_in
from playground.traffic.archives import new_recording
from playground.traffic.models import Summary
from translators.providers import PROVIDERS
from translators.redaction import looks_like_key

LISTED_PROBLEMS = 10
_READY_S = 120
_SETTLE_S = 600
# For a call that is still open after the command has ended, as one of a process that it left behind.
_LINGER_S = 3


@dataclass(frozen=True)
class Wanted:
    provider: str
    upstream: str
    # Empty for a provider whose SDK reads none.
    variable: str = ""


def plan_taps(base_urls: dict[str, str], *, is_simulated: bool) -> list[Wanted]:
    sdks = [sdk for sdk in (*SDKS, *OPTIONAL_SDKS) if sdk in sdks_in(os.environ) or sdk.provider in base_urls]
    for sdk in [sdk for sdk in sdks if sdk.signing_keys and not is_simulated and sdk.provider not in base_urls]:
        # Its signature covers the host, and it sends a plain key only over HTTPS, so a tap would break its requests.
        if not sdk.upstream(os.environ).startswith("http:"):
            sdks.remove(sdk)
            if any(map(os.environ.get, (*sdk.signing_keys, *PROVIDERS[sdk.provider].key_variables))):
                say(
                    f"Calls to {PROVIDERS[sdk.provider].label} are not recorded, since its SDK signs them for its host."
                )
    wanted = [
        Wanted(sdk.provider, base_urls.get(sdk.provider) or sdk.upstream(os.environ), sdk.variable) for sdk in sdks
    ]
    wanted += [Wanted(name, url) for name, url in base_urls.items() if all(sdk.provider != name for sdk in sdks)]
    for each in wanted:
        try:
            check_upstream(each.provider, each.upstream)
        except Refusal as refusal:
            source = f"--base-url {each.provider[:60]}" if each.provider in base_urls else each.variable
            raise Refusal(f"{source}: {refusal}") from None
    return wanted


def record(options: argparse.Namespace, plan: list[Wanted], address: str, *, is_ours: bool) -> int:
    with httpx.Client(base_url=address, trust_env=False) as server:
        _wait_until_ready(server)
        session = new_recording(_owner(options.user), _title(options.child))
        session.save()
        taps = dict.fromkeys((each.provider, each.upstream) for each in plan)
        opened = {key: open_tap(session, *key, options.simulate or "") for key in taps}
        urls = {each: address + opened[each.provider, each.upstream].path for each in plan}
        page = (settings.PUBLIC_URL or address) + session.get_absolute_url()
        say(f"Recording. Watch it at {page}")
        if options.simulate:
            say(f"The simulator answers with the scenario {options.simulate}. No provider is contacted.")
        try:
            code = _run(options, urls)
            _settle(server, session, next(iter(opened.values())))
        finally:
            with suppress(Error):
                change_taps(session, session.taps.all(), is_closed=True)
    _summarise(session)
    say(
        f"To look at it again, run `toolwire serve` and open {session.get_absolute_url()}"
        if is_ours
        else f"It is at {page}"
    )
    if options.save:
        save_session(session, options.save)
    return code


def _run(options: argparse.Namespace, urls: dict[Wanted, str]) -> int:
    variables = {each.variable: url for each, url in urls.items() if each.variable}
    for each, url in urls.items():
        if not each.variable:
            say(f"{each.provider} has no base URL variable. Give your app this base URL: {url}")
    keys = placeholder_keys(os.environ) if options.simulate else {}
    given_back = {"DJANGO_SETTINGS_MODULE": options.apps_settings} if options.child else {}
    return run_or_wait(options.child, {**variables, **keys, **given_back})


def _wait_until_ready(server: httpx.Client) -> None:
    """A server that is starting answers only once it has migrated the database."""
    try:
        server.get("/healthz", timeout=_READY_S)
    except httpx.HTTPError as error:
        raise Refusal(f"The server at {server.base_url} does not answer. Start it again, or stop it.") from error
    settle_mode()


def _owner(name: str | None) -> User | None:
    if not settings.TEAM_MODE:
        return None
    users = User.objects.filter(is_active=True)
    if len(found := list((users.filter(username=name) if name else users.filter(is_superuser=True))[:2])) == 1:
        return found[0]
    raise Refusal(
        f"There is no active user {name!r}." if name else "In team mode, say whose recording it is with --user."
    )


def _title(command: list[str]) -> str:
    """The program and its script. What follows may hold a key."""
    words = [Path(word).name for word in command[:3] if not word.startswith("-") and not looks_like_key(word)]
    named = [word for word in words[:2] if word.isprintable() and not {" ", "="} & set(word)]
    return " ".join(["Recording", *(["of", *named] if named else [])])[:MAX_TITLE_LENGTH]


def _settle(server: httpx.Client, session: Session, tap: Tap) -> None:
    active = Exchange.objects.filter(run__session=session, state__in=ACTIVE_STATES)
    time.sleep(2 * OTHER_PROCESS_S if settings.REDIS_URL else 0)
    try:
        server.get(SETTLED_PREFIX + tap.token, timeout=_SETTLE_S)
    except httpx.HTTPError:
        say("The server has stopped, so the last calls may be missing.")
    give_up_at = time.monotonic() + _LINGER_S
    while active.exists() and time.monotonic() < give_up_at:
        time.sleep(0.05)


def _summarise(session: Session) -> None:
    summaries = Summary.objects.filter(session=session)
    problems = summaries.filter(has_problem=True).order_by("pk")
    count, problem_count = summaries.count(), problems.count()
    if count:
        found = f"{problem_count:,} with a problem" if problem_count else "No problem was found"
        say(f"Recorded {_counted(count, 'call')} in {_counted(session.runs.count(), 'conversation')}. {found}.")
        if cost := total_cost(Exchange.objects.filter(run__session=session)):
            say(f"Cost: {cost}")
    else:
        say("No call to a model passed a tap. An app that sets a base URL in its code ignores the variables.")
    for number, turn, problem in problems.values_list("exchange__run__number", "turn", "problem")[:LISTED_PROBLEMS]:
        blame = f" [{problem.blame}]" if problem.blame else ""
        say(f"  conversation {number}, turn {turn}: {problem.severity}{blame}: {problem.message}")
    if problem_count > LISTED_PROBLEMS:
        say(f"  and {problem_count - LISTED_PROBLEMS:,} more")
    for tap in session.taps.filter(missed_count__gt=0):
        say(f"{_counted(tap.missed_count, 'call')} passed but could not be recorded. {tap.last_miss}")


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
