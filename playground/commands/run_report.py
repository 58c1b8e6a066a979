"""What `toolwire run` prints, and its exit code."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from string import ascii_uppercase
from typing import Any, Self

from playground.commands.terminal import describe_finding, one_line, show, show_json
from playground.costs.cost import Total, total_of
from playground.runs.models import Exchange, Run
from playground.sessions.case import Case
from playground.sessions.draft import Lane
from playground.trials.differences import differences_from
from playground.trials.tally import Tally, Trial, tally_run
from translators.providers import provider_of

EXIT_CODES = {"pass": 0, "fail": 1, "unjudged": 3}
MAX_SHOWN_CHARACTERS = 300
MAX_SHOWN_ITEMS = 5
MAX_SHOWN_CASES = 20
# 27 of 30 reaches 0.9, however the sum was rounded.
_ROUNDING = 1e-9


def name_lanes(lanes: Sequence[Lane]) -> dict[str, Lane]:
    return dict(zip(ascii_uppercase, lanes, strict=False))


@dataclass(frozen=True)
class LaneVerdict:
    letter: str
    lane: Lane
    tally: Tally
    # Empty if the prompt was sent.
    cases: Sequence[Case]
    min_pass: float

    @property
    def result(self) -> str:
        """Every case must have been judged, or an outage could hide the ones that fail."""
        tally = self.tally
        if tally.rate is not None and tally.rate < self.min_pass - _ROUNDING:
            return "fail"
        judged_cases = sum(judged > 0 for _, judged in tally.scores.values())
        return "pass" if judged_cases == max(len(self.cases), 1) else "unjudged"

    @property
    def title(self) -> str:
        where = f"{'simulated' if self.lane.simulated else self.provider}, {self.lane.dialect}"
        return f"{self.letter}  {self.lane.model} ({where})"

    @property
    def provider(self) -> str:
        return "simulator" if self.lane.simulated else provider_of(self.lane.target()).id

    def lines(self) -> Iterator[str]:
        tally = self.tally
        count = f", {tally.passed} of {tally.judged} right" if tally.planned > 1 and tally.judged else ""
        yield f"{self.title}: {self.result}{count}"
        if measures := "; ".join(self._measures()):
            yield f"   {measures}"
        yield from self._case_lines() if self.cases else self._outcome_lines()
        if unsent := tally.planned - len(tally.trials):
            yield f"   not sent ({unsent} of {tally.planned})"

    def _measures(self) -> Iterator[str]:
        tally = self.tally
        if self.cases and tally.judged:
            yield "{}% (95% interval: {} to {}%)".format(tally.percent, *tally.interval_percent)
            yield f"p50 {tally.median_ms or 0:.0f} ms, p95 {tally.p95_ms or 0:.0f} ms"
            yield f"{tally.input_tokens:,} tokens in, {tally.output_tokens:,} out"
        if tally.cost and (self.cases or tally.cost.dollars is not None):
            yield f"cost {tally.cost}"

    def _outcome_lines(self) -> Iterator[str]:
        for outcome, trials in self.tally.groups:
            if outcome.kind != "pass":
                times = f" ({len(trials)} of {self.tally.planned})" if self.tally.planned > 1 else ""
                yield f"   {describe_outcome(trials[0])}{times}"
                yield from (f"     {line}" for line in evidence_of(trials[0]))

    def _case_lines(self) -> Iterator[str]:
        missed = [(case, trial) for case in self.cases if (trial := first_miss(self.tally.by_case.get(case.id, [])))]
        for case, trial in missed[:MAX_SHOWN_CASES]:
            yield f"   {case.title}: {describe_outcome(trial)}"
            yield from (f"     {line}" for line in evidence_of(trial, case))
        if more := len(missed[MAX_SHOWN_CASES:]):
            yield f"   and {more:,} more. --json and --junit list them all."

    def as_json(self) -> dict[str, Any]:
        return {
            "lane": self.letter,
            "provider": self.provider,
            "dialect": self.lane.dialect,
            "model": self.lane.model,
            "result": self.result,
            "passed": self.tally.passed,
            "judged": self.tally.judged,
            "planned": self.tally.planned,
            "pass_rate": self.tally.rate,
            "interval": self.tally.interval,
            "p50_ms": self.tally.median_ms,
            "p95_ms": self.tally.p95_ms,
            "input_tokens": self.tally.input_tokens,
            "output_tokens": self.tally.output_tokens,
            "cost": self.tally.cost and self.tally.cost.as_json(),
            "cases": [
                {"id": case.id, "name": case.title, "passed": passed, "judged": judged}
                for case in self.cases
                for passed, judged in [self.tally.scores.get(case.id, (0, 0))]
            ],
            "trials": [_trial_as_json(trial) for trial in self.tally.trials],
        }


@dataclass(frozen=True)
class Verdict:
    title: str
    has_expectation: bool
    lanes: list[LaneVerdict]

    @classmethod
    def of(cls, run: Run, min_pass: float) -> Self:
        tallies, inputs = tally_run(run), run.inputs
        lanes = [
            LaneVerdict(letter, lane, tallies[lane.id], inputs.cases, min_pass)
            for letter, lane in name_lanes(inputs.lanes).items()
        ]
        expectations = (inputs.expectation, *(case.expectation for case in inputs.cases))
        return cls(run.session.title, any(each is not None for each in expectations), lanes)

    @property
    def cost(self) -> Total | None:
        return total_of(trial.cost for lane in self.lanes for trial in lane.tally.sent)

    @property
    def result(self) -> str:
        """A lane that could not be judged keeps the whole from passing, or an outage would read as success."""
        results = {lane.result for lane in self.lanes}
        return next(result for result in ("fail", "unjudged", "pass") if result in results)

    @property
    def exit_code(self) -> int:
        return EXIT_CODES[self.result]

    def show(self, *, as_json: bool) -> None:
        if as_json:
            whole = {"title": self.title, "result": self.result, "has_expectation": self.has_expectation}
            show_json(
                whole | {"cost": self.cost and self.cost.as_json(), "lanes": [lane.as_json() for lane in self.lanes]}
            )
            return
        for lane in self.lanes:
            show("\n".join(map(one_line, lane.lines())))
        passed = sum(lane.result == "pass" for lane in self.lanes)
        basis = "" if self.has_expectation else " The file has no expectation, so any valid call passes."
        show(f"{passed} of {len(self.lanes)} {'lane' if len(self.lanes) == 1 else 'lanes'} passed.{basis}")


def first_miss(trials: Sequence[Trial]) -> Trial | None:
    """Of one case's trials: the first that failed, or if none was judged, the first of all."""
    kinds = [trial.outcome.kind for trial in trials]
    if "fail" in kinds:
        return trials[kinds.index("fail")]
    return trials[0] if trials and "pass" not in kinds else None


def describe_outcome(trial: Trial) -> str:
    return f"{'not judged: ' if trial.outcome.kind == 'apart' else ''}{trial.outcome.label}"


def evidence_of(trial: Trial, case: Case | None = None) -> Iterator[str]:
    exchange = _exchange_of(trial)
    if case and trial.outcome.kind == "fail":
        for each in islice(differences_from(case.expectation, exchange.reply.tool_calls), MAX_SHOWN_ITEMS):
            yield _clip(f"{each.place}: expected {each.expected}, got {each.actual}")
    yield from map(_clip, _evidence(exchange))


def _exchange_of(trial: Trial) -> Exchange:
    return Exchange.objects.get(id=trial.exchange_id)


def _error_of(exchange: Exchange) -> str | None:
    failure = exchange.failure
    return " ".join(filter(None, (f"{failure.title}.", failure.detail, failure.provider_words))) if failure else None


def _evidence(exchange: Exchange) -> Iterator[str]:
    reply = exchange.reply
    if error := _error_of(exchange):
        yield error
        return
    yield from (f"called {call.name} {call.arguments_text}" for call in reply.tool_calls[:MAX_SHOWN_ITEMS])
    if not reply.tool_calls and reply.text:
        yield f"said {json.dumps(reply.text, ensure_ascii=False)}"
    errors = [finding for finding in reply.findings if finding.severity == "error"]
    yield from (describe_finding(finding).partition("\n")[0] for finding in errors[:MAX_SHOWN_ITEMS])


def _trial_as_json(trial: Trial) -> dict[str, Any]:
    exchange = _exchange_of(trial)
    return {
        "result": "unjudged" if trial.outcome.kind == "apart" else trial.outcome.kind,
        "outcome": trial.outcome.label,
        "case": trial.case_id or None,
        "usage": exchange.reply.usage.model_dump(mode="json", exclude_none=True),
        "cost": exchange.cost and exchange.cost.model_dump(mode="json"),
        "status": exchange.status,
        "duration_ms": trial.duration_ms,
        "error": _error_of(exchange),
        "text": exchange.reply.text,
        "tool_calls": [
            call.model_dump(mode="json", include={"name", "arguments", "arguments_text"})
            for call in exchange.reply.tool_calls
        ],
        "findings": [finding.model_dump(mode="json", exclude_none=True) for finding in exchange.reply.findings],
    }


def _clip(text: str) -> str:
    return text if len(text) <= MAX_SHOWN_CHARACTERS else f"{text[:MAX_SHOWN_CHARACTERS]}…"
