import numpy as np
import pytest
from scipy import stats

from pricing_assets.algorithms.breaks.detector import BreakDetector
from pricing_assets.algorithms.breaks.evidence import LOST_BOOKINGS, log_negative_binomial

PAIRS = np.arange(200)
HOTEL, ADVERTISER = PAIRS // 5, PAIRS % 5
EXPECTED = np.random.default_rng(0).lognormal(0.3, 0.8, len(PAIRS))
EXPECTED[7] = 5


def watch(n_days, dead=lambda day: [], seed=0, expected=EXPECTED):
    random = np.random.default_rng(seed)
    detector = BreakDetector(LOST_BOOKINGS, HOTEL, ADVERTISER)
    for day in range(1, n_days + 1):
        actual = random.poisson(expected * random.gamma(20, 1 / 20, len(PAIRS))).astype(float)
        actual[dead(day)] = 0
        detector.observe(day, expected, actual, expected**2 / 20)
    return detector


def test_the_negative_binomial_equals_scipys():
    counts, mean, spread = np.arange(30.0), 6.0, 0.25

    expected = stats.nbinom.logpmf(counts, 1 / spread, 1 / (1 + mean * spread))

    assert log_negative_binomial(counts, np.array(mean), spread) == pytest.approx(expected)


def test_false_alarms_are_rare_over_many_tests():
    assert sum(len(watch(100, seed=seed).breaks) for seed in range(4)) <= 8  # 98,400 tests


@pytest.mark.parametrize(
    ("scope", "dead"),
    [
        ("pair", PAIRS == 7),
        ("hotel", HOTEL == 1),
        ("advertiser", ADVERTISER == 3),
        ("market", PAIRS >= 0),
    ],
)
def test_one_break_is_one_alert_at_its_own_scope(scope, dead):
    [found] = watch(13, lambda day: dead & (day > 10)).open

    assert (found.scope, found.since, found.actual) == (scope, 11, 0)
    assert list(found.pairs) == list(PAIRS[dead])
    assert found.expected == pytest.approx(3 * EXPECTED[dead].sum())


def test_a_pair_that_is_most_of_the_market_does_not_take_the_others_along():
    expected = np.where(PAIRS == 7, 2000, EXPECTED)

    [found] = watch(12, lambda day: (PAIRS == 7) & (day > 10), expected=expected).open

    assert list(found.pairs) == [7]


def test_a_break_closes_on_its_first_good_day_and_an_endless_one_lapses():
    mended = watch(14, lambda day: (ADVERTISER == 3) & (10 < day < 14))
    endless = watch(39, lambda day: (ADVERTISER == 3) & (day > 10))

    assert [(b.last, b.closed, b.has_recovered) for b in mended.breaks] == [(13, 14, True)]
    assert (39, False) in [(b.closed, b.has_recovered) for b in endless.breaks]
