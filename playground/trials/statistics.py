"""The statistics of pass rates and times. Repeats of one case are alike, so they count for less than new cases."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import comb, erfc, gcd, lcm, sqrt
from statistics import fmean, quantiles
from typing import Literal

Z_95 = 1.959964

# Of one case: the tries that passed, and those that were judged.
Score = tuple[int, int]
Method = Literal["mcnemar", "sign-flip", "sign-flip-approximate", "fisher"]

# A few cases cannot show that they are alike, so they get the added spread of four that pass or fail outright.
_ASSUMED_SPREAD = 4 * 0.25
_MAX_EXACT_STEPS = 300_000


def confidence_interval(passed: float, total: float) -> tuple[float, float]:
    """Wilson's 95% interval, which stays honest for few trials and for rates near 0 or 1."""
    rate, pull = passed / total, Z_95**2 / total
    centre = (rate + pull / 2) / (1 + pull)
    half = sqrt(pull * (rate * (1 - rate) + pull / 4)) / (1 + pull)
    return max(0.0, centre - half), min(1.0, centre + half)


def chance_of_difference(passed_a: int, total_a: int, passed_b: int, total_b: int) -> float:
    """The two-sided p-value of Fisher's exact test."""
    passed = passed_a + passed_b
    ways = [comb(total_a, share) * comb(total_b, passed - share) for share in range(passed + 1)]
    return sum(each for each in ways if each <= ways[passed_a]) / sum(ways)


def pass_rate(scores: Iterable[Score]) -> float | None:
    """Each judged case counts equally, however often it ran."""
    rates = [passed / judged for passed, judged in scores if judged]
    return fmean(rates) if rates else None


def clustered_interval(scores: Iterable[Score]) -> tuple[float, float] | None:
    """The 95% interval of `pass_rate`, for further cases like these. With one case, for further tries of it.

    It is Wilson's, on the number of independent tries that the scores are worth: one for each case if its repeats all
    agree, and more as the cases' rates draw together.
    """
    cases = [(passed, judged) for passed, judged in scores if judged]
    if len(cases) <= 1:
        return confidence_interval(*cases[0]) if cases else None
    rates = [passed / judged for passed, judged in cases]
    rate = fmean(rates)
    spread, widest = sum((each - rate) ** 2 for each in rates), len(cases) * rate * (1 - rate)
    if_independent = fmean(1 / judged for _, judged in cases)
    worth = len(cases) / max((spread + _ASSUMED_SPREAD) / (widest + _ASSUMED_SPREAD), if_independent)
    return confidence_interval(rate * worth, worth)


def percentile(values: Sequence[float], percent: int) -> float | None:
    """For a percent from 1 to 99, interpolated between the two nearest values. The 50th is the median."""
    if len(values) <= 1:
        return values[0] if values else None
    return quantiles(values, n=100, method="inclusive")[percent - 1]


@dataclass(frozen=True)
class PairedTest:
    # The cases whose pass rate rose, fell or stayed.
    fixed: int
    regressed: int
    unchanged: int
    # Two-sided: how often chance alone would give a change at least this large.
    p_value: float
    method: Method


def paired_test(pairs: Iterable[tuple[Score, Score]]) -> PairedTest:
    """Takes each case's score before and after. A case that either run did not judge is left out."""
    judged = [(before, after) for before, after in pairs if before[1] and after[1]]
    changes = [change for before, after in judged if (change := Fraction(*after) - Fraction(*before))]
    fixed = sum(change > 0 for change in changes)
    counts = (fixed, len(changes) - fixed, len(judged) - len(changes))
    is_repeated = any(before[1] > 1 or after[1] > 1 for before, after in judged)
    if len(judged) == 1 and is_repeated:
        return PairedTest(*counts, chance_of_difference(*judged[0][0], *judged[0][1]), "fisher")
    if len({abs(change) for change in changes}) <= 1:
        return PairedTest(*counts, _sign_test(fixed, len(changes)), "sign-flip" if is_repeated else "mcnemar")
    return PairedTest(*counts, *_sign_flip_test(changes))


def _sign_test(rises: int, changes: int) -> float:
    tail = sum(comb(changes, each) for each in range(min(rises, changes - rises) + 1))
    return min(1.0, 2 * tail / (1 << changes))


def _sign_flip_test(changes: list[Fraction]) -> tuple[float, Method]:
    """If the runs are alike, each change was as likely to go the other way."""
    unit = Fraction(gcd(*(each.numerator for each in changes)), lcm(*(each.denominator for each in changes)))
    steps = [int(change / unit) for change in changes]
    observed, sizes = abs(sum(steps)), sorted(map(abs, steps))
    if min(len(sizes) * sum(sizes), 2 << len(sizes)) > _MAX_EXACT_STEPS:
        # The sums lie two apart, so the tail starts one before the observed sum.
        z_squared = max(observed - 1, 0) ** 2 / sum(size**2 for size in sizes)
        return erfc(sqrt(z_squared / 2)), "sign-flip-approximate"
    ways = Counter({0: 1})
    for size in sizes:
        earlier, ways = ways, Counter()
        for reached, number in earlier.items():
            ways[reached + size] += number
            ways[reached - size] += number
    return sum(number for reached, number in ways.items() if abs(reached) >= observed) / ways.total(), "sign-flip"
