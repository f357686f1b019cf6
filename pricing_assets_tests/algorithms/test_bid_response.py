import numpy as np
import pytest
from scipy.stats import norm

from pricing_assets.algorithms.bid_response import BidRecord, learn_response
from pricing_assets.algorithms.normal import Z_80

DAYS, PAIRS = 30, 80
ADVERTISER = np.arange(PAIRS) % 2


def stepped(random, size=0.2):
    return 0.5 * np.exp(random.normal(0, size, (DAYS, PAIRS)))


def learn(random, bids, means, prices, is_advised=True, belief=1.0):
    days = random.lognormal(0, 0.15, (DAYS, 1))
    clicks = random.poisson(means * days * random.gamma(20, 1 / 20, bids.shape)).astype(float)
    prices = np.where(clicks > 0, prices * random.lognormal(0, 0.03, bids.shape), np.nan)
    advised = np.full(bids.shape, is_advised)
    record = BidRecord(bids, clicks, prices, advised, np.full(PAIRS, 0.5), ADVERTISER)
    return learn_response(record, belief)


def test_each_advertisers_powers_are_recovered_within_their_ranges():
    random = np.random.default_rng(0)
    bids, e, f = stepped(random), np.array([0.7, 1.8])[ADVERTISER], np.array([1, 0.6])[ADVERTISER]

    found = learn(random, bids, 50 * (bids / 0.5) ** e, 0.5 * (bids / 0.5) ** f)

    misses = np.log(found.curve.elasticity / e)
    assert np.abs(misses.reshape(-1, 2).mean(axis=0)).max() < 0.12
    assert (np.abs(misses) < Z_80 * found.elasticity_sd).mean() >= 0.75
    assert found.price_elasticity.reshape(-1, 2).mean(axis=0) == pytest.approx(f[:2], abs=0.03)
    assert found.price == pytest.approx(0.5, rel=0.05)


def test_at_second_price_one_more_click_is_found_to_cost_the_bid():
    random = np.random.default_rng(1)
    bids, rivals = stepped(random), random.lognormal(-0.7, 0.2, PAIRS)
    z = np.log(bids / rivals) / 0.5
    prices = rivals * np.exp(0.125) * norm.cdf(z - 0.5) / norm.cdf(z)

    found = learn(random, bids, 100 * norm.cdf(z), prices)

    marginal_cost = found.price * (1 + found.price_elasticity / found.curve.elasticity)
    assert marginal_cost == pytest.approx(0.5, rel=0.07)
    assert (found.curve.steepness - found.curve.elasticity).mean() > 0.5


def test_bids_that_a_user_moves_with_the_traffic_do_not_pass_for_a_steep_response():
    random = np.random.default_rng(2)
    bids = stepped(random, 0.08)

    own, advised = (
        learn(random, bids, 50 * (bids / 0.5) ** 6, bids, is_advised).curve.elasticity.mean()
        for is_advised in (False, True)
    )

    assert 1 < own < 3.5
    assert advised == pytest.approx(6, rel=0.1)


def test_a_busy_season_that_comes_with_higher_bids_all_round_is_no_response():
    random = np.random.default_rng(3)
    season = np.where(np.arange(DAYS)[:, None] < 15, 1, 1.4)
    bids = stepped(random) * season

    found = learn(random, bids, 100 * bids * season, bids)

    assert found.curve.elasticity.mean() == pytest.approx(1, abs=0.15)


def test_bids_that_never_changed_leave_the_starting_belief():
    bids = np.full((DAYS, PAIRS), 0.5)

    found = learn(np.random.default_rng(4), bids, 50, bids, belief=1.7)

    assert found.curve.elasticity == pytest.approx(1.7)
    assert found.curve.steepness == pytest.approx(1.7)
    assert found.price_elasticity == pytest.approx(1)
