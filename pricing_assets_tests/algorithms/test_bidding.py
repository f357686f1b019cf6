import numpy as np
import pytest
from scipy.optimize import minimize

from pricing_assets.algorithms.bidding import Auction, best_bids
from pricing_assets.algorithms.credibility import credible_factors


def auction_of(seed, elasticity=1.0):
    random = np.random.default_rng(seed)
    clicks, price, value = random.lognormal([[2], [-0.8], [0]], [[0.7], [0.3], [0.5]], (3, 12))
    ideal = value * elasticity / (1 + elasticity)
    return Auction(clicks, price, value, ideal, price / 2, price * 1.5, elasticity)


@pytest.mark.parametrize("elasticity", [0.5, 1.0, 2.0])
@pytest.mark.parametrize(("share", "roas"), [(100, 0), (0.7, 0), (100, 3.6)])
def test_no_general_optimiser_finds_more_profit(elasticity, share, roas):
    auction = auction_of(1, elasticity)
    budget = share * auction.totals(auction.price)[0]

    def loss(bids):
        return np.subtract(*auction.totals(bids))

    def slack(bids):
        cost, revenue = auction.totals(bids)
        return [budget - cost, revenue - roas * cost]

    bids, _ = best_bids(auction, budget, roas)

    bounds = list(zip(auction.lowest, auction.highest, strict=True))
    peer = minimize(loss, auction.lowest, bounds=bounds, constraints={"type": "ineq", "fun": slack})
    assert min(slack(bids)) >= 0
    assert loss(bids) == pytest.approx(peer.fun, rel=1e-4)


@pytest.mark.parametrize("seed", range(20))
def test_limits_that_the_lowest_bids_miss_are_kept_by_pausing(seed):
    auction, random = auction_of(seed), np.random.default_rng(seed)
    budget, roas = (
        random.uniform(0.01, 0.3) * auction.totals(auction.price)[0],
        random.uniform(0, 8),
    )

    bids, _ = best_bids(auction, budget, roas)

    cost, revenue = auction.totals(bids)
    assert cost <= budget and revenue >= roas * cost
    assert ((bids == 0) | (bids >= auction.lowest)).all()


def test_credibility_comes_close_to_the_posterior_that_knows_the_variance():
    random = np.random.default_rng(0)
    truth, weight = random.normal(1, 0.2, 3000), random.lognormal(3, 1, 3000)
    ratio = random.normal(truth, weight**-0.5)

    factor, variance = credible_factors(np.arange(3000), ratio, weight, guess=0.5)

    assert variance == pytest.approx(1 / (weight + 25), rel=0.1)
    assert factor == pytest.approx(1 + (ratio - 1) * weight / (weight + 25), abs=0.02)
