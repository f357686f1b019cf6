"""From forecasts, values and costs to bids."""

from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd

from pricing_assets.algorithms.arrays import Floats
from pricing_assets.algorithms.bidding import Auction, best_bids
from pricing_assets.conversion.bids.caution import RECENT_DAYS, with_caution
from pricing_assets.conversion.bids.reasons import explain
from pricing_assets.conversion.bids.settings import BidSettings
from pricing_assets.conversion.bids.tables import BID_CURVE, BID_PLAN
from pricing_assets.warehouse.reader import Reader, sql_beside

_CURVE_POINTS = 40
_LOWEST_SHARE = 1e-4  # of the recent cost per click, where the limit on change allows 100%
_FAR = 100.0  # without values, ideal bids start this many times above the costs


@dataclass(frozen=True)
class BidTerms:
    """A plan's settings and its outcome, which together give the bid of any further pair."""

    bid_elasticity: float
    max_bid_change_pct: float
    multiplier: float
    limited_by: str | None


def bid_inputs(tables: Reader, day: date, forecasts: pd.DataFrame) -> pd.DataFrame:
    """All that the bids of these rows of conversion_forecast follow from."""
    select = sql_beside(__file__, "bid_inputs")
    pairs = tables.frame(select, forecasts=forecasts, day=day, recent_days=RECENT_DAYS)
    pairs = pairs.astype(dict.fromkeys(["booking_value", "recent_cpc", "cpc_before_jump"], float))
    return with_caution(pairs.assign(click_value=pairs["c2b_pct"] / 100 * pairs["booking_value"]))


def plan_bids(
    pairs: pd.DataFrame, settings: BidSettings
) -> tuple[pd.DataFrame, pd.DataFrame, BidTerms]:
    """The rows of bid_plan and of bid_curve, and the terms that they rest on."""
    elasticity, change = settings.bid_elasticity, settings.max_bid_change_pct
    roas = settings.target_roas or 0.0
    if pairs["recent_cpc"].isna().all():
        # Each bid then meets the return target by itself.
        multiplier = min(1, (1 + elasticity) / elasticity / (roas or 1))
        terms = BidTerms(elasticity, change, multiplier, "target_roas" if multiplier < 1 else None)
        return bids_on_terms(pairs, terms), pd.DataFrame(columns=BID_CURVE.names), terms

    auction, budget = _auction(pairs, elasticity, change), settings.daily_budget or np.inf
    scale, limit = 1.0, "daily_budget"
    if pairs["booking_value"].isna().all():
        # With no profit to maximise, win the most bookings for the budget or for today's spend.
        scale = _FAR * float(np.median(auction.price / auction.ideal))
        auction, roas = _auction(pairs, elasticity, change, scale), 0.0
        if settings.daily_budget is None:
            budget, limit = auction.totals(auction.price)[0] * (1 + 1e-9), "current_spend"
    bids, multiplier = best_bids(auction, budget, roas)
    if roas and not np.array_equal(bids, best_bids(auction, budget, 0)[0]):
        limit = "target_roas"
    terms = BidTerms(elasticity, change, scale * multiplier, limit if multiplier < 1 else None)
    plan = _plan_rows(pairs, bids, auction.clicks_at(bids), terms)
    return plan, _curve(pairs, auction, bids, multiplier, scale), terms


def bids_on_terms(pairs: pd.DataFrame, terms: BidTerms) -> pd.DataFrame:
    """The rows of bid_plan under a multiplier that is already known."""
    auction = _auction(pairs, terms.bid_elasticity, terms.max_bid_change_pct)
    if pairs["recent_cpc"].notna().any():
        bids = auction.bids(terms.multiplier) * (terms.multiplier > 0)
        return _plan_rows(pairs, bids, auction.clicks_at(bids), terms)
    bids = np.where(pairs["booking_value"].notna(), terms.multiplier * auction.ideal, np.nan)
    return _plan_rows(pairs, bids, auction.clicks, terms)


def _auction(
    pairs: pd.DataFrame, elasticity: float, change_pct: float, scale: float = 1
) -> Auction:
    price = pairs["recent_cpc"].to_numpy()
    lowest = price * max(1 - change_pct / 100, _LOWEST_SHARE)
    rise = np.where(pairs["caveat"] == "", change_pct / 100, 0)
    highest = np.fmin((1 + rise) * price, pairs["cpc_before_jump"])
    highest = np.where(pairs["lost_bookings_since"].notna(), lowest, np.maximum(highest, lowest))
    return Auction(
        clicks=pairs["expected_clickouts"].to_numpy(),
        price=price,
        click_value=pairs["click_value"].fillna(pairs["c2b_pct"] / 100).to_numpy(),
        ideal=scale * pairs["cautious_value"].to_numpy() * elasticity / (1 + elasticity),
        lowest=lowest,
        highest=highest,
        elasticity=elasticity,
    )


def _plan_rows(pairs: pd.DataFrame, bids: Floats, clicks: Floats, terms: BidTerms) -> pd.DataFrame:
    cost = pd.Series(clicks * bids).where(pairs["recent_cpc"].notna())
    revenue = clicks * pairs["click_value"]
    plan = pairs.assign(
        bid=bids,
        bid_change_pct=(100 * (bids / pairs["recent_cpc"] - 1)).round(6),
        expected_clickouts=clicks,
        expected_bookings=clicks * pairs["c2b_pct"] / 100,
        expected_cost=cost,
        expected_revenue=revenue,
        expected_profit=revenue - cost,
    )
    return plan.assign(reason=explain(plan, terms.max_bid_change_pct, terms.limited_by))[
        BID_PLAN.names
    ]


def _curve(
    pairs: pd.DataFrame, auction: Auction, bids: Floats, multiplier: float, scale: float
) -> pd.DataFrame:
    """From nearly every bid at its lowest to nearly every one at its highest."""
    low, high = np.quantile(auction.price / auction.ideal, [0.02, 0.98]) * [0.4, 2]
    candidates = [("plan", scale * multiplier, bids), ("current", np.nan, auction.price)]
    candidates += [
        ("alternative", scale * each, auction.bids(each))
        for each in np.unique([*np.geomspace(low, high, _CURVE_POINTS), multiplier])
    ]
    rate, value = pairs["c2b_pct"].to_numpy() / 100, pairs["click_value"].to_numpy()
    rows = []
    for name, each, offered in candidates:
        clicks = auction.clicks_at(offered)
        cost, revenue = (clicks * offered).sum(), (clicks * value).sum()
        rows.append((name, each, cost, (clicks * rate).sum(), revenue, revenue - cost))
    return pd.DataFrame(rows, columns=BID_CURVE.names)
