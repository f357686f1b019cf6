import numpy as np
import pytest

from pricing_assets.algorithms.pooling.market_level import MarketLevel


@pytest.mark.parametrize("response", [0.0, -0.4])
def test_the_response_to_traffic_is_learned_where_there_is_one(response):
    random, market = np.random.default_rng(0), MarketLevel([0, 0.05], [0], [0, 0.1], [0, 0.3])
    for day, traffic in enumerate(random.normal(0, 0.25, 40)):
        market.observe(day, random.normal(response * traffic, 0.02), 0.02**2, traffic)

    (usual, busy), (sure, _) = market.forecast(np.array([40, 40]), np.array([0, 1]))
    _, [unsure] = market.forecast(np.array([40]), 0, traffic_variance=0.1)

    assert busy - usual == pytest.approx(response, abs=0.04)
    assert (unsure > 10 * sure) == bool(response)


def test_one_candidate_equals_the_gaussian_process_with_its_kernel():
    random, days = np.random.default_rng(1), np.array([0, 1, 2, 5, 6, 9, 12])
    levels, market = random.normal(0, 0.3, 6), MarketLevel([0.1], [0], [0.05])
    for day, level in zip(days, levels, strict=False):
        market.observe(day, level, 0.01)

    kernel = 1 + 0.1**2 * np.minimum.outer(days, days) + 0.05**2 * np.eye(7)
    weights = np.linalg.solve(kernel[:6, :6] + 0.01 * np.eye(6), kernel[:6, 6])
    expected = levels[0] + weights @ (levels - levels[0]), kernel[6, 6] - weights @ kernel[:6, 6]
    assert np.ravel(market.forecast(days[-1:])) == pytest.approx(expected)
