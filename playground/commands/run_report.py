"""What `toolwire run` prints, and its exit code."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from string import ascii_uppercase
from typing import Any, Self

from playground.commands.terminal import describe_finding, one_line, show, show_json
from playground.runs.models import Exchange, Run
from playground.sessions.draft import Lane
from playground.trials.tally import Tally, Trial, tally_run
from translators.providers import provider_of

EXIT_CODES = {"pass": 0, "fail": 1, "unjudged": 3}
MAX_SHOWN_CHARACTERS = 300
MAX_SHOWN_ITEMS = 5


def name_lanes(lanes: Sequence[Lane]) -> dict[str, Lane]:
    return dict(zip(ascii_uppercase, lanes, strict=False))


@dataclass(frozen=True)
class LaneVerdict:
    letter: str
    lane: Lane
    tally: Tally

    @property
    def result(self) -> str:
        if self.tally.passed < self.tally.judged:
            return "fail"
        return "pass" if self.tally.judged else "unjudged"

    @property
    def provider(self) -> str:
        return "simulator" if self.lane.simulated else provider_of(self.lane.target()).id

    def lines(self) -> Iterator[str]:
        tally = self.tally
        count = f", {tally.passed} of {tally.judged} right" if tally.planned > 1 and tally.judged else ""
        where = f"{'simulated' if self.lane.simulated else self.provider}, {self.lane.dialect}"
        yield f"{self.letter}  {self.lane.model} ({where}): {self.result}{count}"
        for outcome, trials in tally.groups:
            if outcome.kind != "pass":
                times = f" ({len(trials)} of {tally.planned})" if tally.planned > 1 else ""
                yield f"   {'not judged: ' if outcome.kind == 'apart' else ''}{outcome.label}{times}"
                yield from (f"     {_clip(line)}" for line in _evidence(_exchange_of(trials[0])))
        if unsent := tally.planned - len(tally.trials):
            yield f"   not sent ({unsent} of {tally.planned})"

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
            "trials": [_trial_as_json(trial) for trial in self.tally.trials],
        }


@dataclass(frozen=True)
class Verdict:
    title: str
    has_expectation: bool
    lanes: list[LaneVerdict]

    @classmethod
    def of(cls, run: Run) -> Self:
        tallies = tally_run(run)
        lanes = [LaneVerdict(letter, lane, tallies[lane.id]) for letter, lane in name_lanes(run.inputs.lanes).items()]
        return cls(run.session.title, run.inputs.expectation is not None, lanes)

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
            show_json(whole | {"lanes": [lane.as_json() for lane in self.lanes]})
            return
        for lane in self.lanes:
            show("\n".join(map(one_line, lane.lines())))
        passed = sum(lane.result == "pass" for lane in self.lanes)
        basis = "" if self.has_expectation else " The file has no expectation, so any valid call passes."
        show(f"{passed} of {len(self.lanes)} {'lane' if len(self.lanes) == 1 else 'lanes'} passed.{basis}")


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
