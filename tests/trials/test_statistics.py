import random
from fractions import Fraction
from itertools import product

import pytest

from playground.trials import statistics
from playground.trials.statistics import clustered_interval, confidence_interval, paired_test, pass_rate, percentile

PASS, FAIL = (1, 1), (0, 1)


@pytest.mark.parametrize("passed", [0, 1, 15, 20])
@pytest.mark.parametrize("repeats", [1, 10])
def test_single_tries_and_repeats_that_agree_give_wilsons_interval_on_the_cases(passed, repeats):
    scores = [(repeats, repeats)] * passed + [(0, repeats)] * (20 - passed)
    assert clustered_interval(scores) == pytest.approx(confidence_interval(passed, 20))


def test_one_case_gives_the_interval_of_its_tries_and_unjudged_cases_do_not_count():
    assert clustered_interval([(7, 10), (0, 0)]) == confidence_interval(7, 10)
    assert (clustered_interval([(0, 0)]), pass_rate([]), pass_rate([(9, 9), FAIL, (0, 0)])) == (None, None, 0.5)


def test_repeats_narrow_the_interval_of_cases_that_are_alike_but_never_past_independent_tries():
    assert confidence_interval(10, 20)[0] < clustered_interval([(5, 10)] * 20)[0] < confidence_interval(100, 200)[0]


def score(rng, chance, tries):
    return sum(rng.random() < chance for _ in range(tries)), tries


@pytest.mark.parametrize(("cases", "tries"), [(12, 3), (30, 10)])
@pytest.mark.parametrize(("alpha", "beta"), [(0.4, 0.1), (2, 2)])
def test_the_interval_covers_and_the_test_seldom_cries_wolf(cases, tries, alpha, beta):
    rng, covered, alarms = random.Random(1), 0, 0
    for _ in range(300):
        chances = [rng.betavariate(alpha, beta) for _ in range(cases)]
        before, after = ([score(rng, chance, tries) for chance in chances] for _ in range(2))
        low, high = clustered_interval(before)
        covered += low <= alpha / (alpha + beta) <= high
        alarms += paired_test(zip(before, after, strict=True)).p_value < 0.05
    assert covered / 300 > 0.92
    assert alarms / 300 < 0.07


def test_percentiles():
    assert [percentile(range(101, 0, -1), percent) for percent in (50, 95)] == [51, 96]
    assert (percentile([1, 2], 50), percentile([7], 95), percentile([], 50)) == (1.5, 7, None)


def test_single_tries_get_mcnemars_exact_test():
    test = paired_test([(FAIL, PASS)] * 8 + [(PASS, FAIL)] * 2 + [(PASS, PASS)] * 30 + [((0, 0), PASS)])
    assert test == statistics.PairedTest(8, 2, 30, 2 * (1 + 10 + 45) / 1024, "mcnemar")
    assert paired_test([]).p_value == 1
    assert paired_test([(FAIL, PASS)] * 1000).p_value == 2.0**-999


def test_one_fixed_case_among_many_proves_nothing_however_often_it_ran():
    fixed = ((0, 100), (100, 100))
    assert paired_test([fixed] + [((50, 100), (50, 100))] * 19).p_value == 1
    assert (paired_test([fixed]).method, paired_test([fixed]).p_value < 1e-9) == ("fisher", True)


@pytest.mark.parametrize("seed", range(5))
def test_the_sign_flip_test_equals_trying_every_sign(seed):
    rng = random.Random(seed)
    pairs = [(score(rng, 0.4, rng.randint(2, 7)), score(rng, 0.7, rng.randint(2, 7))) for _ in range(8)]
    changes = [Fraction(*after) - Fraction(*before) for before, after in pairs]
    sums = [abs(sum(signed)) for signed in product(*((change, -change) for change in changes))]
    assert paired_test(pairs).p_value == sum(each >= abs(sum(changes)) for each in sums) / 256


def test_the_approximation_is_close_to_the_exact_test(monkeypatch):
    rng = random.Random(2)
    pairs = [(score(rng, 0.5, 5), score(rng, 0.56, 5)) for _ in range(80)]
    exact = paired_test(pairs)
    monkeypatch.setattr(statistics, "_MAX_EXACT_STEPS", 0)
    rough = paired_test(pairs)
    assert (exact.method, rough.method) == ("sign-flip", "sign-flip-approximate")
    assert rough.p_value == pytest.approx(exact.p_value, abs=0.003)
