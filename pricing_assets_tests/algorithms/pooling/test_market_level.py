import numpy as np
import pytest

from pricing_assets.algorithms.pooling.market_level import MarketLevel


@pytest.mark.parametrize("response", [0.0, -0.4])
def test_the_response_to_traffic_is_learned_where_there_is_one(response):
    random, market = np.random.default_rng(0), MarketLevel()
    for day, traffic in enumerate(random.normal(0, 0.25, 40)):
        market.observe(
            day, 1000 * np.exp(traffic), random.normal(response * traffic, 0.02), 0.02**2
        )
    (usual, sure), (busy, _) = market.estimate(40, 1000), market.estimate(40, 1000 * np.e)
    assert busy - usual == pytest.approx(response, abs=0.04)
    _, unsure = market.estimate(40, 1000, log_variance=0.1)
    assert (unsure > 10 * sure) == bool(response)
