"""SciPy's own tests are the oracle."""

import random

import pytest
from pytest import approx
from scipy import stats

from questdeck_runtime.simulation import statistics as inference


@pytest.mark.parametrize(("wins", "games"), [(0, 1), (1, 1), (3, 10), (0, 50), (512, 2000)])
def test_wilson(wins, games):
    expected = stats.binomtest(wins, games).proportion_ci(method="wilson")
    assert inference.wilson(wins, games) == approx(tuple(expected))


def test_a_rate_against_a_share_is_near_the_exact_test():
    exact = stats.binomtest(540, 2000, 0.25).pvalue
    assert inference.against_share(540, 2000, 0.25) == approx(exact, rel=0.05)
    assert inference.against_share(10, 10, 1.0) == 1


def test_two_groups():
    found = inference.between_groups(56, 70, 48, 80)
    assert found.p == approx(stats.chi2_contingency([[56, 14], [48, 32]]).pvalue)
    assert (found.low, found.high) == approx((0.0524, 0.3339), abs=1e-4)


@pytest.mark.parametrize(("gained", "lost"), [(9, 1), (1, 9), (5, 5), (400, 480)])
def test_paired_rates(gained, lost):
    found = inference.paired_rates(1000, gained, lost)
    assert found.p == approx(stats.binomtest(gained, gained + lost).pvalue)
    assert found.low < (gained - lost) / 1000 < found.high


@pytest.mark.parametrize("pairs", [2, 7, 300])
def test_paired_means(pairs):
    changes = random.Random(pairs).sample(range(-400, 500), pairs)
    expected = stats.ttest_1samp(changes, 0)
    found = inference.paired_means(pairs, sum(changes), sum(each**2 for each in changes))
    assert found == approx((*expected.confidence_interval(), expected.pvalue))


def test_holm_never_ranks_a_larger_p_first():
    corrected = inference.holm({"a": 0.01, "b": 0.04, "c": 0.03, "d": 0.6, "e": 0.7})
    assert corrected == approx({"a": 0.05, "c": 0.12, "b": 0.12, "d": 1, "e": 1})
