"""How an exchange did against its expectation, and which case it is a trial of. It is shown above every tab."""

from dataclasses import dataclass
from itertools import islice

from playground.runs.models import Exchange
from playground.sessions.case import Case
from playground.trials.differences import Difference, differences_from
from playground.trials.judging import Outcome, judge
from playground.trials.tally import Trial, trials_beside

MAX_DIFFERENCES = 20


@dataclass(frozen=True)
class Judgement:
    outcome: Outcome
    # Empty unless it failed.
    differences: list[Difference]
    case: Case | None
    case_number: int
    # Of that case in this lane.
    trials: list[Trial]


def judgement_of(exchange: Exchange) -> Judgement | None:
    if exchange.is_active or exchange.parent_id or exchange.is_pasted:
        return None
    inputs = exchange.run.inputs
    if (expectation := inputs.expectation_of(exchange.case_id)) is None and not exchange.run.is_tallied:
        return None
    outcome, differences = judge(exchange, expectation), list[Difference]()
    if outcome.kind == "fail":
        # If it made the calls that were asked for, or none were, its findings say what is wrong.
        fault = next((each.message for each in exchange.reply.findings if each.severity != "info"), outcome.label)
        differences += islice(differences_from(expectation, exchange.reply.tool_calls), MAX_DIFFERENCES)
        differences = differences or [Difference("Reply", "a valid native call", fault)]
    number, case = next(
        ((at, each) for at, each in enumerate(inputs.cases, 1) if each.id == exchange.case_id), (0, None)
    )
    return Judgement(outcome, differences, case, number, trials_beside(exchange) if case else [])
