from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import minimize

from pricing_assets.algorithms.bidding import Auction, ClickCurve, best_bids
from pricing_assets.algorithms.credibility import credible_factors

N = 12
ONES = np.ones(N)


def auction_of(seed, elasticity=1.0, saturation=0.0, price_elasticity=1.0, step=1e-7):
    random = np.random.default_rng(seed)
    clicks, price, value = random.lognormal([[2], [-0.8], [0]], [[0.7], [0.3], [0.5]], (3, N))
    bid = (price / price_elasticity).round(1)
    curve = ClickCurve(elasticity * ONES, (elasticity + saturation) * ONES)
    return Auction(
        bid=bid,
        clicks=clicks,
        price=price,
        curve=curve,
        price_elasticity=price_elasticity * ONES,
        revenue=value,
        worth=value,
        lowest=bid / 2,
        highest=bid * 1.5,
        random_step=0 * ONES,
        may_pause=ONES > 0,
        step=step,
    )


@pytest.mark.parametrize("response", [(0.5, 0, 1), (2, 0, 1), (1, 1.5, 1), (1.5, 1, 0.5)])
@pytest.mark.parametrize(("share", "roas"), [(100, 0), (0.7, 0), (100, 3.2)])
def test_no_general_optimiser_finds_more_profit(response, share, roas):
    auction = auction_of(1, *response)
    budget = share * auction.totals(auction.bid)[0]

    def loss(bids):
        return np.subtract(*auction.totals(bids))

    def slack(bids):
        cost, revenue = auction.totals(bids)
        return [budget - cost, revenue - roas * cost]

    bids, _ = best_bids(auction, budget, roas)

    bounds = list(zip(auction.lowest, auction.highest, strict=True))
    peer = minimize(loss, auction.lowest, bounds=bounds, constraints={"type": "ineq", "fun": slack})
    assert min(slack(bids)) >= 0
    assert loss(bids) == pytest.approx(peer.fun, rel=5e-4)


def test_the_best_bid_is_the_worth_at_second_price_and_a_share_of_it_at_first():
    first = replace(auction_of(0, elasticity=3), lowest=1e-3 * ONES, highest=99 * ONES)
    first = replace(first, price=first.bid, worth=2 * first.bid)
    # With clicks as the cube of the bid, the rival below bids three quarters of it on average.
    second = replace(first, price=0.75 * first.bid)

    assert first.bids(1) == pytest.approx(0.75 * first.worth)
    assert second.bids(1) == pytest.approx(first.worth)


def test_the_curve_has_the_elasticity_that_it_states():
    curve, change = ClickCurve(np.array([1.2]), np.array([3.0])), np.linspace(-2, 2, 9)

    slope = (curve.log_clicks(change + 1e-6) - curve.log_clicks(change)) / 1e-6

    assert slope == pytest.approx(curve.elasticity_at(change), rel=1e-4)
    assert (curve.log_clicks(change)[4], slope[4]) == pytest.approx((0, 1.2), abs=1e-5)


@pytest.mark.parametrize("seed", range(20))
def test_limits_hold_with_cents_random_steps_and_a_fixed_bid(seed):
    auction, random = auction_of(seed, 1.3, 1, 0.7, step=0.01), np.random.default_rng(seed)
    is_fixed = np.arange(N) == np.argmax(auction.revenue / auction.price)
    lowest, highest = np.where(is_fixed, auction.bid, [auction.lowest, auction.highest]).round(2)
    auction = replace(
        auction,
        lowest=lowest,
        highest=highest,
        may_pause=~is_fixed,
        random_step=random.normal(0, 0.1, N),
    )
    fixed_cost, fixed_revenue = auction.totals(auction.bid * is_fixed)
    budget = fixed_cost + random.uniform(0.01, 0.8) * auction.totals(auction.bid)[0]
    roas = random.uniform(0, fixed_revenue / fixed_cost)

    bids, _ = best_bids(auction, budget, roas)

    cost, revenue = auction.totals(bids)
    assert cost <= budget and revenue >= roas * cost
    assert ((bids == 0) | ((bids >= lowest) & (bids <= highest))).all()
    assert (bids == bids.round(2)).all()
    assert bids[is_fixed] == auction.bid[is_fixed]


def test_credibility_comes_close_to_the_posterior_that_knows_the_variance():
    random = np.random.default_rng(0)
    truth, weight = random.normal(1, 0.2, 3000), random.lognormal(3, 1, 3000)
    ratio = random.normal(truth, weight**-0.5)

    factor, variance = credible_factors(np.arange(3000), ratio, weight, guess=0.5)

    assert variance == pytest.approx(1 / (weight + 25), rel=0.1)
    assert factor == pytest.approx(1 + (ratio - 1) * weight / (weight + 25), abs=0.02)
