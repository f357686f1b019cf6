import numpy as np
import pytest

from pricing_assets.algorithms.blocks import blockwise


@pytest.mark.parametrize("count", [0, 5, 8192, 8193, 30_000])
def test_blocks_give_what_the_whole_would(count):
    def both(x, y, column, number):
        return x * y + column, x - number * column

    x, y = np.random.default_rng(0).random((2, count))
    arguments = x, y, np.array([[1.0], [2.0], [3.0]]), 0.5

    assert np.array_equal(blockwise(both)(*arguments), both(*arguments))
    assert np.array_equal(blockwise(np.multiply)(x, y), x * y)
