import numpy as np
import pytest

from pricing_assets.algorithms.signals import SignalTracker

PAIRS = np.arange(2000)


def test_a_signal_fades_at_its_own_speed_and_a_constant_or_unknown_one_says_nothing():
    random, tracker = np.random.default_rng(0), SignalTracker(len(PAIRS), 3)
    slow = random.normal(0, 1, len(PAIRS))
    for day in range(10):
        slow = 0.8 * slow + random.normal(0, 0.6, len(PAIRS))
        values = np.column_stack([50 + 6 * slow, 0 * slow + 0.1, np.nan * slow])
        tracker.observe(day, PAIRS, values)

    for ahead in (1, 3):
        assert tracker.forecast(9 + ahead)[:, 0] == pytest.approx(0.8**ahead * slow, abs=0.1)
    assert not tracker.forecast(10)[:, 1:].any()


def test_what_a_busy_pairs_rate_already_reflects_is_no_departure():
    tracker, pairs = SignalTracker(4, 1), np.arange(4)
    for day in range(30):
        tracker.absorb(day, pairs, np.array([100, 0, 1, 1.0]), retention=0.8)
        tracker.observe(day, pairs, np.array([[1.0], [1], [-1], [-1]]))

    assert tracker.departure(30)[:2, 0] == pytest.approx([0, 1], abs=0.03)
