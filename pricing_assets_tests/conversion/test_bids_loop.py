"""Guards on following the plan for a month of simulated auctions."""

import numpy as np
import pytest

from benchmarks.bids_auction import AuctionMarket
from benchmarks.bids_loop import MARKETS, measure


def test_at_second_price_the_simulated_auction_charges_the_bid_for_one_more_click():
    market = AuctionMarket(MARKETS["second-price"], seed=1)
    bids = market.starting_bids

    clicks, cost, _ = np.subtract(market.expected(0, bids + 1e-6), market.expected(0, bids))

    assert cost / clicks == pytest.approx(bids, rel=1e-3)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "least_gain", "spend"),
    [
        ("second-price", 0.92, (0.92, 1.04)),
        ("first-price", 0.85, None),
        ("monthly", 0.85, (0.97, 1.01)),
        ("thin", 0.72, (0.92, 1.04)),
        ("cancellations", 0.85, None),
    ],
)
def test_a_month_of_following_the_plan_wins_most_of_the_gain(tmp_path, name, least_gain, spend):
    scores = measure(MARKETS[name], 1, tmp_path)

    assert scores["share of the gain"] >= least_gain
    assert spend is None or spend[0] <= scores["spend / budget"] <= spend[1]
    assert scores["false alerts"] <= 2
    assert scores["worded the wrong way"] == 0
    assert scores["forecast / true bookings"] == pytest.approx(1, abs=0.07)
