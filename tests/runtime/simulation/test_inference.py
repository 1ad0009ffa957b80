"""The expected figures were recorded from SciPy 1.17.1."""

import pytest
from pytest import approx

from questdeck_runtime.simulation import statistics as inference


@pytest.mark.parametrize(
    ("wins", "games", "low", "high"),
    [
        (0, 1, 0.0, 0.7934506856),
        (1, 1, 0.2065493144, 1.0),
        (3, 10, 0.1077912674, 0.6032218525),
        (0, 50, 0.0, 0.07134759913),
        (512, 2000, 0.2373536995, 0.2755818196),
    ],
)
def test_wilson(wins, games, low, high):
    assert inference.wilson(wins, games) == approx((low, high))


def test_a_rate_against_a_share_is_near_the_exact_test():
    assert inference.against_share(540, 2000, 0.25) == approx(0.04133, rel=0.05)
    assert inference.against_share(10, 10, 1.0) == 1


def test_two_groups():
    found = inference.between_groups(56, 70, 48, 80)
    assert found.p == approx(0.01340947518)
    assert (found.low, found.high) == approx((0.0524, 0.3339), abs=1e-4)


@pytest.mark.parametrize(
    ("gained", "lost", "p"),
    [
        (0, 0, 1.0),
        (1, 0, 1.0),
        (9, 1, 0.021484375),
        (1, 9, 0.021484375),
        (5, 5, 1.0),
        (6, 5, 1.0),
        (400, 480, 0.007707305043),
        (0, 60, 1.734723476e-18),
        (0, 1000, 1.866527237e-301),
        (0, 5000, 0.0),
        (3, 900, 3.629598429e-264),
        (50_000, 49_000, 0.001498082623),
        (500_000, 499_990, 0.9928190999),
        (5_000_000, 4_990_000, 0.001558608754),
        (5_000_000, 4_900_000, 1.146416916e-221),
    ],
)
def test_paired_rates(gained, lost, p):
    pairs = gained + lost + 100
    found = inference.paired_rates(pairs, gained, lost)
    assert found.p == approx(p, rel=1e-6, abs=0)
    assert found.low < (gained - lost) / pairs < found.high


@pytest.mark.parametrize(
    ("pairs", "total", "squares", "expected"),
    [
        (2, 3, 5, (-4.853102368, 7.853102368, 0.2048327647)),
        (2, 2_000_001, 2_000_002_000_001, (999994.1469, 1000006.853, 3.18309727e-07)),
        (3, 0, 8, (-4.968275424, 4.968275424, 1.0)),
        (7, 420, 500_000, (-200.1650981, 320.1650981, 0.5929931597)),
        (30, -45, 300, (-2.557289528, -0.4427104719, 0.007018418991)),
        (300, 3000, 40_000, (9.342927409, 10.65707259, 5.221104407e-92)),
        (300, -9000, 20_000_000, (-59.18615566, -0.8138443373, 0.0439830724)),
        (2000, 1, 2001, (-0.04337460524, 0.04437460524, 0.98217139)),
        (100_000, 900, 400_000, (-0.003395987154, 0.02139598715, 0.154729929)),
        (10**7, 12_000, 4 * 10**7, (-3.95900535e-05, 0.002439590053, 0.05777956737)),
        (10**7, 100, 4 * 10**7, (-0.001229590277, 0.001249590277, 0.987384864)),
        (10**7, 600_000, 4 * 10**7, (0.05876096766, 0.06123903234, 0.0)),
    ],
)
def test_paired_means(pairs, total, squares, expected):
    assert inference.paired_means(pairs, total, squares) == approx(expected, rel=1e-6, abs=0)


def test_holm_never_ranks_a_larger_p_first():
    corrected = inference.holm({"a": 0.01, "b": 0.04, "c": 0.03, "d": 0.6, "e": 0.7})
    assert corrected == approx({"a": 0.05, "c": 0.12, "b": 0.12, "d": 1, "e": 1})
