"""Why an exchange failed its run's expectation, shown above every tab."""

from dataclasses import dataclass
from itertools import islice

from playground.runs.models import Exchange
from playground.trials.differences import Difference, differences_from
from playground.trials.judging import Outcome, judge

MAX_DIFFERENCES = 20


@dataclass(frozen=True)
class Miss:
    outcome: Outcome
    differences: list[Difference]


def miss_of(exchange: Exchange) -> Miss | None:
    if exchange.is_active or exchange.parent_id or exchange.is_pasted:
        return None
    expectation = exchange.run.inputs.expectation
    if (expectation is None and exchange.run.trials == 1) or (outcome := judge(exchange, expectation)).kind != "fail":
        return None
    differences = list(islice(differences_from(expectation, exchange.reply.tool_calls), MAX_DIFFERENCES))
    # It made the calls that were asked for, or none were, so its findings say what is wrong.
    fault = next((each.message for each in exchange.reply.findings if each.severity != "info"), outcome.label)
    return Miss(outcome, differences or [Difference("Reply", "a valid native call", fault)])
