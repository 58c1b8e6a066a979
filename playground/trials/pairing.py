"""Compares one lane in two runs, case by case. A case pairs up only if both runs asked and expected the same."""

from dataclasses import dataclass
from fractions import Fraction

from playground.sessions.draft import Draft
from playground.trials.statistics import PairedTest, paired_test
from playground.trials.tally import Tally

SIGNIFICANT = 0.05


@dataclass(frozen=True)
class Pairing:
    test: PairedTest
    # By case, for those whose pass rate rose or fell.
    changes: dict[str, Fraction]
    # The cases that one run or both could not judge.
    unjudged: int

    @property
    def conclusion(self) -> tuple[str, str]:
        """A sentence and its tone."""
        if not (net := sum(self.changes.values())):
            return "No change overall" if self.changes else "No change", "plain"
        chance = self.test.p_value
        odds = f"p = {chance:.3f}" if chance >= 0.001 else "p < 0.001"
        if chance >= SIGNIFICANT:
            return f"{'Higher' if net > 0 else 'Lower'}, but it could be chance ({odds})", "plain"
        return (f"Better ({odds})", "ok") if net > 0 else (f"Worse ({odds})", "error")


def common_cases(before: Draft, after: Draft) -> list[str]:
    """Their ids. Two runs of a prompt are one case, which may have been reworded but must expect the same."""
    if not before.cases and not after.cases:
        return [""] if before.expectation == after.expectation else []
    earlier = {case.id: (case.messages, case.expectation) for case in before.cases}
    return [case.id for case in after.cases if earlier.get(case.id) == (case.messages, case.expectation)]


def pair(before: Tally, after: Tally, case_ids: list[str]) -> Pairing | None:
    """None if no case was judged in both."""
    both = {key: (before.scores.get(key, (0, 0)), after.scores.get(key, (0, 0))) for key in case_ids}
    judged = {key: (was, now) for key, (was, now) in both.items() if was[1] and now[1]}
    changes = {key: change for key, (was, now) in judged.items() if (change := Fraction(*now) - Fraction(*was))}
    return Pairing(paired_test(judged.values()), changes, len(both) - len(judged)) if judged else None
