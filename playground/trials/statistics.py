"""The two pieces of statistics that pass rates need."""

from math import comb, sqrt

Z_95 = 1.959964


def confidence_interval(passed: int, total: int) -> tuple[float, float]:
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
