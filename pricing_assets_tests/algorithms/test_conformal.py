import numpy as np
import pytest

from pricing_assets.algorithms.conformal import conformal_limits


@pytest.mark.parametrize("count", [9, 24, 200])
def test_a_new_error_is_covered_as_often_as_promised(count):
    errors = np.random.default_rng(count).gumbel(size=(3000, count + 1))
    low, high = np.transpose([conformal_limits(row[1:], 0.8) for row in errors])
    covered = np.mean((low <= errors[:, 0]) & (errors[:, 0] <= high))
    assert 0.78 <= covered <= 0.82 + 2 / count


def test_the_limits_always_hold_zero():
    assert conformal_limits([1, 2, 3], 0.8) == (0, 3)
