"""The bids that stood: from the metrics, or from a plan that the figures show was followed."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pricing_assets.algorithms.arrays import Floats
from pricing_assets.conversion.bids.tables import BID_CHANGES
from pricing_assets.warehouse.draft import Draft
from pricing_assets.warehouse.reader import sql_beside

Flags = NDArray[np.bool_]
_SAME = 1e-6  # in logs
# The log odds that a plan is followed, before the day's figures: if the last one was not, or was.
_PRIOR_LOG_ODDS = -6.0, 4.0
_WEAK_RESPONSE = 0.6  # of what a plan foresaw; half of this tips the scales
_DAY_SD = 0.2  # what a day does to all clicks or all prices
_MOST_EVIDENCE = 10  # in log odds, from clicks, which much else than a bid can move


@dataclass(frozen=True)
class Plan:
    """Each pair's last advice; NaN for a pair without any."""

    bid: Floats
    current_bid: Floats
    recent_cpc: Floats
    own_bid: Floats
    current_clickouts: Floats
    expected_clickouts: Floats
    expected_cost: Floats


class StandingBids:
    """Follows each pair's bid from day to day."""

    def __init__(self, n_pairs: int) -> None:
        self._bid, self._own_bid, self._last_advice, self._last_cpc = np.full((4, n_pairs), np.nan)
        self._is_paused = np.zeros(n_pairs, bool)
        self._was_followed = False

    def observe(self, exported: Floats, clicks: Floats, cpc: Floats, plan: Plan) -> pd.DataFrame:
        """The day's rows of bid_changes, indexed by pair.

        Exports leave out pairs without clicks, so those are taken to have followed with the rest.
        """
        before = np.where(np.isnan(self._bid), plan.current_bid, self._bid)
        is_followed = self._was_followed = self._is_followed(before, exported, clicks, cpc, plan)
        taken = np.where(is_followed, plan.bid, np.nan)
        bid = np.where(exported > 0, exported, np.where(taken > 0, taken, before))
        is_resumed = (taken > 0) | ((exported > 0) & (plan.bid != 0))
        is_paused = (exported == 0) | (taken == 0) | (self._is_paused & ~is_resumed)
        is_paused &= clicks == 0
        is_advised = np.where(is_paused, plan.bid == 0, _are_same(bid, plan.bid))

        # A first plan moved from the price paid, which was the same share of the bid as it is now.
        is_first = np.isnan(before) & is_advised
        shares = (cpc / bid)[is_first & (cpc > 0)]
        before = np.where(
            is_first, plan.recent_cpc / (np.median(shares) if len(shares) else 1), before
        )
        ratio = np.nan_to_num(bid / before, nan=1)
        is_foreseen = (
            is_advised & (plan.expected_clickouts > 0) & _are_same(before, plan.current_bid)
        )
        foreseen = plan.expected_clickouts / np.where(is_foreseen, plan.current_clickouts, 1)

        is_changed = (is_paused != self._is_paused) | ((bid > 0) & ~_are_same(bid, self._bid))
        own = np.where(
            is_first, before, np.where(np.isnan(self._own_bid), plan.own_bid, self._own_bid)
        )
        own = np.where(is_advised, own, bid)
        self._own_bid = np.where(is_changed, own, self._own_bid)
        self._bid, self._is_paused = bid, is_paused
        self._last_advice, self._last_cpc = plan.bid.copy(), cpc
        changes = {
            "bid": bid,
            "is_paused": is_paused,
            "is_advised": is_advised,
            "own_bid": own,
            "bid_ratio": ratio,
            "click_factor": np.where(is_foreseen, foreseen, ratio) * ~is_paused,
        }
        return pd.DataFrame(changes).iloc[np.flatnonzero(is_changed)]

    def _is_followed(
        self, before: Floats, exported: Floats, clicks: Floats, cpc: Floats, plan: Plan
    ) -> bool:
        shows = (exported > 0) & (plan.bid > 0) & (before > 0) & ~_are_same(plan.bid, before)
        if shows.any():
            return bool(_are_same(exported, plan.bid)[shows].mean() > 0.5)
        evidence = _evidence_of_plan(clicks, cpc, plan)
        if not self._was_followed:
            # Had a followed plan been overlooked, this one would start from the wrong bids.
            runs = (plan.bid * self._last_advice * cpc * self._last_cpc) > 0
            advised = np.log(plan.bid[runs] / self._last_advice[runs])
            seen = np.log(cpc[runs] / self._last_cpc[runs])
            evidence = max(evidence, _evidence(advised, seen, clicks[runs]))
        return evidence + _PRIOR_LOG_ODDS[self._was_followed] > 0


def _evidence_of_plan(clicks: Floats, cpc: Floats, plan: Plan) -> float:
    """The log likelihood ratio that it was followed, from prices, clicks and pauses."""
    runs = (plan.bid > 0) & (plan.expected_clickouts > 0)
    usual, expected = plan.current_clickouts[runs], plan.expected_clickouts[runs]
    size = (usual + expected + 1) / 2
    of_clicks = _evidence((expected - usual) / size, (clicks[runs] - usual) / size, size)

    runs &= (cpc > 0) & (plan.recent_cpc > 0)
    usual, expected = (
        plan.recent_cpc[runs],
        plan.expected_cost[runs] / plan.expected_clickouts[runs],
    )
    of_prices = _evidence(np.log(expected / usual), np.log(cpc[runs] / usual), clicks[runs])

    paused = plan.bid == 0
    of_pauses = plan.current_clickouts[paused].sum() / 2 - 5 * clicks[paused].sum()
    return of_prices + float(np.clip([of_clicks, of_pauses], -_MOST_EVIDENCE, _MOST_EVIDENCE).sum())


def _are_same(one: Floats, other: Floats) -> Flags:
    return np.asarray(np.abs(one - other) <= _SAME * other)


def _evidence(foreseen: Floats, seen: Floats, clicks: Floats) -> float:
    """The log likelihood ratio of figures that changed with the plan, against ones that did not."""
    weight = 1 / (1 + 5 / clicks)

    def misfit(slope: float, scatter: float) -> float:
        """The weighted squares that are left once the day has had its own effect."""
        left = seen - slope * foreseen
        day = np.square(weight @ left) / (weight.sum() + scatter / _DAY_SD**2)
        return float(weight @ left**2 - day)

    least = min(misfit(slope, 0.01) for slope in (0, _WEAK_RESPONSE, 1))
    scatter = (least + 0.01) / (len(seen) + 1)
    # The scatter is unknown, so a few pairs say little however well they fit.
    ignored, followed = (misfit(slope, scatter) + 0.01 for slope in (0, _WEAK_RESPONSE))
    return len(seen) / 2 * float(np.log(ignored / followed))


def write_changes(tables: Draft, forgets: bool) -> None:
    tables.execute(f"CREATE TEMP TABLE bid_pairs AS {sql_beside(__file__, 'bid_pairs')}")
    ids = tables.frame("SELECT hotel_id, advertiser_id FROM bid_pairs ORDER BY pair")
    if ids.empty:
        tables.clear(BID_CHANGES)
        return
    standing = StandingBids(len(ids))
    days = [
        standing.observe(*figures).assign(date=day)
        for day, figures in _days(tables, len(ids), forgets)
    ]
    tables.write(BID_CHANGES, pd.concat(days).join(ids))


def _days(
    tables: Draft, n_pairs: int, forgets: bool
) -> Iterator[tuple[pd.Timestamp, tuple[Floats, Floats, Floats, Plan]]]:
    """A plan stands until the next one, as people skip days."""
    metrics = tables.large_frame(sql_beside(__file__, "exported_bids"))
    plans = tables.large_frame(sql_beside(__file__, "issued_bids"), forgets=forgets)
    names = list(Plan.__dataclass_fields__)
    advice, n_read = np.full((len(names), n_pairs), np.nan), 0
    for _, rows in metrics.groupby("date"):
        day = rows["date"].iloc[0]
        new = plans[n_read : plans["date"].searchsorted(day, side="right")]
        n_read += len(new)
        new = new.drop_duplicates("pair", keep="last")
        advice[:, new["pair"]] = new[names].to_numpy(float).T
        figures = np.full((3, n_pairs), np.nan)
        figures[:, rows["pair"]] = rows[["bid", "clicks", "cpc"]].to_numpy(float).T
        yield day, (figures[0], np.nan_to_num(figures[1]), figures[2], Plan(*advice))
