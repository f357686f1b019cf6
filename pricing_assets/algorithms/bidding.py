"""Bids that maximise expected profit, given how clicks and their price follow the bid.

If clicks grow as the bid to the power e and the price of a click as the power f, one more click
costs the price × (1 + f / e). Profit peaks where that equals the click's worth. Under a budget or a
return target, the Lagrange conditions scale every worth by one multiplier.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pricing_assets.algorithms.arrays import Floats

STEEPEST_RESPONSE = 3
"""A convention: a cut explains a fall in clicks of up to the bid's own to this power."""
_MULTIPLIERS = np.geomspace(1, 1e-6, 31)
_BISECTIONS = 24
_NEWTON_STEPS, _TOLERANCE = 20, 1e-4
_LEAST_CHANGE = 0.01  # a convention: a smaller change is not worth an upload


@dataclass(frozen=True)
class ClickCurve:
    """Clicks against the log of the bid over a reference bid: a log-logistic curve.

    A higher bid leaves fewer auctions to win, so the elasticity falls from `steepness`, far below
    the rivals' bids, to nothing. Where the two are equal, clicks are a plain power of the bid.
    """

    elasticity: Floats
    """At the reference bid."""
    steepness: Floats

    def log_clicks(self, change: Floats) -> Floats:
        """Against those at the reference bid."""
        return np.asarray(self.steepness * change - np.log(self._damping(change)))

    def elasticity_at(self, change: Floats) -> Floats:
        return self.elasticity / self._damping(change)

    def _damping(self, change: Floats) -> Floats:
        won = 1 - self.elasticity / self.steepness
        return np.asarray(1 + won * np.expm1(self.steepness * change))


@dataclass(frozen=True)
class Auction:
    """Pairs that get `clicks` at `price` each when they bid `bid`."""

    bid: Floats
    clicks: Floats
    price: Floats
    curve: ClickCurve
    price_elasticity: Floats
    revenue: Floats
    """What a click is expected to bring."""
    worth: Floats
    """The most that one more click may cost."""
    lowest: Floats
    highest: Floats
    """The limits, which win over `step`. Where both are 0 the pair is paused."""
    random_step: Floats
    """In logs; added to the best bid, so that the response can be learned."""
    may_pause: NDArray[np.bool_]
    step: float

    def bids(self, multiplier: float) -> Floats:
        best = self.bid * np.exp(self._best_change(multiplier) + self.random_step)
        best = np.where(np.abs(best / self.bid - 1) < _LEAST_CHANGE, self.bid, best)
        return np.clip(in_steps(best, self.step), self.lowest, self.highest)

    def clicks_at(self, bids: Floats) -> Floats:
        return self.clicks * np.exp(self.curve.log_clicks(self._change(bids))) * (bids > 0)

    def price_at(self, bids: Floats) -> Floats:
        return self.price * np.exp(self.price_elasticity * self._change(bids))

    def totals(self, bids: Floats) -> tuple[float, float]:
        """Expected cost and revenue."""
        clicks = self.clicks_at(bids)
        return float((clicks * self.price_at(bids)).sum()), float((clicks * self.revenue).sum())

    def _change(self, bids: Floats) -> Floats:
        return np.log(np.where(bids > 0, bids / self.bid, 1))

    def _best_change(self, multiplier: float) -> Floats:
        """The log marginal cost is convex in the log bid, so Newton's method from above is safe."""
        target = np.log(np.maximum(multiplier * self.worth / self.price, 1e-300))
        low, high, f = self._change(self.lowest), self._change(self.highest), self.price_elasticity
        change = high
        for _ in range(_NEWTON_STEPS):
            e = self.curve.elasticity_at(change)
            slope = f + (self.curve.steepness - e) * f / (e + f)
            excess = f * change + np.log1p(f / e) - target
            change, before = np.clip(change - excess / slope, low, high), change
            if np.abs(change - before).max(initial=0) < _TOLERANCE:
                break
        return change


def in_steps(bids: Floats, step: float) -> Floats:
    """The nearest multiples of `step`, free of binary noise such as 0.35000000000000003."""
    return np.round(np.round(bids / step) * step, 9)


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
    bids = auction.lowest.copy()
    clicks, price = auction.clicks_at(bids), auction.price_at(bids)
    costs, revenues = clicks * price, clicks * auction.revenue
    cost, revenue = costs[~auction.may_pause].sum(), revenues[~auction.may_pause].sum()
    order = np.argsort(-auction.revenue / price, kind="stable")
    for pair in order[auction.may_pause[order]]:
        more_cost, more_revenue = cost + costs[pair], revenue + revenues[pair]
        # A pair that meets the target by itself can only help where fixed bids miss it.
        earns_enough = more_revenue >= roas * more_cost or revenues[pair] >= roas * costs[pair]
        if more_cost <= budget and earns_enough:
            cost, revenue = more_cost, more_revenue
        else:
            bids[pair] = 0
    return bids
