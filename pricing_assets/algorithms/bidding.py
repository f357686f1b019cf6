"""Bids that maximise expected profit when clicks grow as a power of the bid.

With clicks ∝ bid^e, profit peaks at a bid of e / (1 + e) times a click's value. Under a budget or a
return target, the Lagrange conditions scale every such bid by one multiplier.
"""

from dataclasses import dataclass

import numpy as np

from pricing_assets.algorithms.arrays import Floats

_MULTIPLIERS = np.geomspace(1, 1e-6, 121)
_BISECTIONS = 40


@dataclass(frozen=True)
class Auction:
    """Pairs that got `clicks` at a price of `price` each."""

    clicks: Floats
    price: Floats
    click_value: Floats
    """The revenue that a click is expected to bring."""
    ideal: Floats
    """The bids without limits of any kind."""
    lowest: Floats
    highest: Floats
    elasticity: float

    def bids(self, multiplier: float) -> Floats:
        return np.clip(multiplier * self.ideal, self.lowest, self.highest)

    def clicks_at(self, bids: Floats) -> Floats:
        return np.asarray(self.clicks * (bids / self.price) ** self.elasticity)

    def totals(self, bids: Floats) -> tuple[float, float]:
        """Expected cost and revenue."""
        clicks = self.clicks_at(bids)
        return float((clicks * bids).sum()), float((clicks * self.click_value).sum())


def best_bids(auction: Auction, budget: float, roas: float) -> tuple[Floats, float]:
    """The bids, and the largest multiplier up to 1 that keeps to the budget and the return.

    If none does, every bid is at its lowest and the pairs with the worst return are paused, with a
    bid of 0, until the rest do. The multiplier is then 0.
    """

    def is_allowed(multiplier: float) -> bool:
        cost, revenue = auction.totals(auction.bids(multiplier))
        return cost <= budget and revenue >= roas * cost

    # The return need not rise all the way as bids fall, so bisection starts from a scan.
    high = 1.0
    for low in _MULTIPLIERS:
        if is_allowed(low):
            for _ in range(_BISECTIONS if low < high else 0):
                middle = (low + high) / 2
                low, high = (middle, high) if is_allowed(middle) else (low, middle)
            return auction.bids(low), float(low)
        high = low
    return _pause_the_worst(auction, budget, roas), 0.0


def _pause_the_worst(auction: Auction, budget: float, roas: float) -> Floats:
    bids = auction.bids(_MULTIPLIERS[-1])
    order = np.argsort(-auction.click_value / bids, kind="stable")
    clicks = auction.clicks_at(bids)
    cost = revenue = 0.0
    for pair in order:
        more_cost = cost + clicks[pair] * bids[pair]
        more_revenue = revenue + clicks[pair] * auction.click_value[pair]
        if more_cost <= budget and more_revenue >= roas * more_cost:
            cost, revenue = more_cost, more_revenue
        else:
            bids[pair] = 0
    return bids
