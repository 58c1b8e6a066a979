import json
from itertools import count
from random import Random

import pytest

from playground.simulator import BASE_URL
from tests.simulator.exchanges import send
from tests.translators.shrinking.planting import planted_request, target_of
from tests.translators.shrinking.providers import ACCEPTED, Run, refusing, refusing_if, shrink
from translators.conversation import Conversation
from translators.errors import InputError
from translators.providers import request_url
from translators.registry import DIALECTS
from translators.requests import encode_request
from translators.shrinking import Response, Shrinker
from translators.target import Target

CHAT = "openai-chat"
TARGET = target_of(CHAT)
BODY, PLANTED = planted_request("keyword", CHAT, 0, tools=4, turns=4)
PROVIDER = refusing_if(CHAT, PLANTED.fails)
OUTAGE = refusing(CHAT, "Internal error.", 500)


def interrupted(provider, response, when):
    numbers = count()
    return lambda body: response if when(next(numbers)) else provider(body)


@pytest.mark.parametrize("dialect", DIALECTS)
def test_the_simulators_vague_refusal_is_narrowed(dialect):
    body, planted = planted_request("keyword", dialect, 0, tools=3, turns=4)
    target = Target(dialect, model="vague-refusal")
    body |= {"model": target.model} if "model" in body else {}
    sent = encode_request(Conversation(), target)

    def simulator(body):
        response = send("POST", request_url(BASE_URL, sent.path, target), json=body, headers=sent.headers)
        return Response(response.status_code, response.content)

    run = shrink(body, target, simulator)
    assert (list(run.report.pointers), run.report.last_check) == (planted.pointers, "accepted")
    assert set(run.verdicts) == {"same", "accepted"}


def test_a_report_is_true_at_any_moment():
    shrinker, sizes = Shrinker(BODY, TARGET), []
    while probe := shrinker.next_probe():
        report = shrinker.report()
        assert PLANTED.fails(report.request)
        assert list(report.pointers) == (PLANTED.pointers if report.outcome == "found" else [])
        assert (report.requests_sent, report.last_check) == (len(sizes), None)
        sizes.append(report.request_bytes)
        shrinker.tell(PROVIDER(probe.body))
    assert sizes == sorted(sizes, reverse=True)
    with pytest.raises(InputError):
        shrinker.tell(ACCEPTED)


def test_a_spent_budget_keeps_the_smallest_request_so_far():
    run = shrink(BODY, TARGET, PROVIDER, max_requests=7)
    failing = [probe.content for probe, verdict in zip(run.probes, run.verdicts, strict=True) if verdict == "same"]
    assert (run.report.outcome, run.report.requests_sent) == ("unfinished", 7)
    assert run.report.request == json.loads(min(failing, key=len)) != BODY


@pytest.mark.parametrize("response", [Response(None), refusing(CHAT, "Slow down.", 429), OUTAGE])
@pytest.mark.parametrize("when", [lambda number: number % 2 == 0, lambda number: number < 4])
def test_outages_are_waited_out(response, when):
    assert list(shrink(BODY, TARGET, interrupted(PROVIDER, response, when)).report.pointers) == PLANTED.pointers


@pytest.mark.parametrize(("response", "sent"), [(OUTAGE, 10), (refusing(CHAT, "No.", 401), 6)])
def test_a_provider_that_stops_answering_ends_the_search(response, sent):
    report = shrink(BODY, TARGET, interrupted(PROVIDER, response, lambda number: number >= 5)).report
    assert (report.outcome, report.requests_sent) == ("unfinished", sent)
    assert f"HTTP {response.status}" in report.sentence


@pytest.mark.parametrize("refusal", [OUTAGE, None])
def test_a_server_error_is_shrunk_unless_every_request_gets_it(refusal):
    run = shrink(BODY, TARGET, lambda body: OUTAGE if PLANTED.fails(body) else ACCEPTED, refusal=refusal)
    assert list(run.report.pointers) == PLANTED.pointers
    assert "unavailable" in shrink(BODY, TARGET, lambda body: OUTAGE, refusal=refusal).report.sentence


@pytest.mark.parametrize("response", [ACCEPTED, refusing(CHAT, "Something else.")])
def test_a_failure_that_does_not_recur_is_reported(response):
    report = Run(Shrinker(BODY, TARGET, refusal=refusing(CHAT))).finish(lambda body: response).report
    assert (report.outcome, report.requests_sent, report.request) == ("does-not-recur", 1, BODY)


def test_a_request_that_fails_when_empty_has_no_culprit():
    report = shrink(BODY, TARGET, lambda body: refusing(CHAT)).report
    assert (report.outcome, report.pointers) == ("fails-when-empty", ())
    assert report.requests_sent < 10


@pytest.mark.parametrize("needs_culprit", [True, False])
def test_a_flaky_failure_gives_no_wrong_answer(needs_culprit):
    outcomes = set()
    for seed in range(30):
        random = Random(seed)

        def fails(body, random=random):
            return random.random() < 0.7 and (PLANTED.fails(body) or not needs_culprit)

        report = shrink(BODY, TARGET, refusing_if(CHAT, fails)).report
        assert list(report.pointers) in ([], PLANTED.pointers if needs_culprit else [])
        outcomes.add(report.outcome)
    assert "flaky" in outcomes
