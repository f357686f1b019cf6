"""From forecasts, values and costs to bids."""

from dataclasses import dataclass, replace
from datetime import date

import numpy as np
import pandas as pd
import pyarrow as pa

from pricing_assets.algorithms.arrays import Floats
from pricing_assets.algorithms.bidding import Auction, ClickCurve, best_bids
from pricing_assets.algorithms.clicks import PAUSED_SHARE
from pricing_assets.conversion.bids.caution import RECENT_DAYS, UNBOOKED_DAYS, with_caution
from pricing_assets.conversion.bids.limits import with_limits
from pricing_assets.conversion.bids.pacing import Pace
from pricing_assets.conversion.bids.settings import BidSettings
from pricing_assets.conversion.bids.tables import BID_CURVE, BID_PLAN, BID_TERMS
from pricing_assets.conversion.labels import Labels
from pricing_assets.warehouse.reader import Reader, sql_beside

_CURVE_POINTS = 30
_FAR = 100.0  # without values, clicks start as worth this many times their price
_AMOUNTS = ["booking_value", "recent_cpc", "cpc_before_jump", "current_bid", "own_bid"]


@dataclass(frozen=True)
class BidTerms:
    """A plan's settings and its outcome, which together give the bid of any further pair."""

    settings: BidSettings
    bid_elasticity: float
    multiplier: float
    limited_by: str | None
    budget: float | None
    spend_correction: float

    @classmethod
    def read(cls, tables: Reader) -> "BidTerms | None":
        rows = tables.rows(f"SELECT {', '.join(BID_TERMS.names)} FROM bid_terms")
        return cls(BidSettings.model_validate_json(rows[0][0]), *rows[0][1:]) if rows else None

    def row(self) -> pd.DataFrame:
        return pd.DataFrame([vars(self) | {"settings": self.settings.model_dump_json()}])


def bid_inputs(tables: Reader, day: date, forecasts: pd.DataFrame | pa.Table) -> pd.DataFrame:
    """All that the bids of these rows of conversion_forecast follow from, but for the response."""
    select = sql_beside(__file__, "bid_inputs")
    pairs = tables.large_frame(
        select, forecasts=forecasts, day=day, recent_days=RECENT_DAYS, unbooked_days=UNBOOKED_DAYS
    )
    return with_caution(pairs.astype(dict.fromkeys(_AMOUNTS, float)), Labels.read(tables).hotel)


def plan_bids(
    pairs: pd.DataFrame, settings: BidSettings, pace: Pace
) -> tuple[pd.DataFrame, pd.DataFrame, BidTerms]:
    """The plan, for `explained` and for bid_history; the rows of bid_curve; and their terms."""
    pairs, roas = _prepared(pairs, settings), settings.target_roas or 0.0
    elasticity = float(np.average(pairs["elasticity"], weights=pairs["recent_clickouts"] + 1))
    allowed = pace.budget if np.isfinite(pace.budget) else None
    terms = BidTerms(settings, elasticity, 1.0, None, allowed, pace.correction)
    if pairs["recent_cpc"].isna().all():
        # Each bid then meets the return target by itself.
        highest = (1 + elasticity) / elasticity * 100 / settings.margin_pct / (roas or 1)
        if highest < 1:
            terms = replace(terms, multiplier=highest, limited_by="target_roas")
        return _on_terms(pairs, terms), pd.DataFrame(columns=BID_CURVE.names), terms

    auction, scale = _auction(pairs, settings), 1.0
    budget, roas, limit = pace.budget / pace.correction, roas * pace.correction, pace.set_by
    if pairs["booking_value"].isna().all():
        # With no profit to maximise, win the most bookings for the budget or for today's spend.
        scale, roas = _FAR * float(np.median(auction.price / auction.worth)), 0.0
        auction = replace(auction, worth=scale * auction.worth)
        if allowed is None:
            budget, limit = auction.totals(_today(pairs))[0] * (1 + 1e-9), "current_spend"
    bids, multiplier = best_bids(auction, budget, roas)
    if roas and not np.array_equal(bids, best_bids(auction, budget, 0)[0]):
        limit = "target_roas"
    terms = replace(
        terms, multiplier=scale * multiplier, limited_by=limit if multiplier < 1 else None
    )
    return (
        _plan_rows(pairs, auction, bids, terms),
        _curve(pairs, auction, bids, terms, scale),
        terms,
    )


def explained(tables: Reader, plan: pd.DataFrame, terms: BidTerms) -> pa.Table:
    """The rows of bid_plan."""
    return tables.arrow(
        f"SELECT {', '.join(BID_PLAN.names)} FROM (\n{sql_beside(__file__, 'reasons')}\n)",
        plan=pa.Table.from_pandas(plan),
        limited_by=terms.limited_by,
        **dict(terms.settings),
    )


def bid_of_new_pair(
    tables: Reader, day: date, forecast: pd.DataFrame, terms: BidTerms
) -> pd.DataFrame:
    """The row of bid_plan for one of conversion_forecast, if the pair responds as is typical."""
    pair = bid_inputs(tables, day, forecast)
    e = terms.bid_elasticity
    pair = pair.assign(elasticity=e, steepness=e, elasticity_sd=0.0, price_elasticity=1.0)
    plan = _on_terms(_prepared(pair, terms.settings), terms)
    row: pd.DataFrame = explained(tables, plan, terms).to_pandas()
    return row


def _on_terms(pairs: pd.DataFrame, terms: BidTerms) -> pd.DataFrame:
    auction = _auction(pairs, terms.settings)
    bids = auction.bids(terms.multiplier) * ((terms.multiplier > 0) | ~auction.may_pause)
    return _plan_rows(pairs, auction, bids, terms)


def _prepared(pairs: pd.DataFrame, settings: BidSettings) -> pd.DataFrame:
    """Without a booking value, a click's `revenue` and `worth` are in bookings."""
    rate, margin, e = pairs["c2b_pct"] / 100, settings.margin_pct / 100, pairs["elasticity"]
    revenue = rate * pairs["booking_value"].fillna(1)
    worth = revenue * margin * pairs["caution"]
    is_resumable = pairs["is_paused"] & pairs["is_advised"]
    pairs = pairs.assign(
        revenue=revenue,
        worth=worth,
        click_value=rate * pairs["booking_value"] * margin,
        start=pairs["current_bid"].fillna(pairs["recent_cpc"]).fillna(worth * e / (1 + e)),
        current_clickouts=pairs["expected_clickouts"] / np.where(is_resumable, PAUSED_SHARE, 1),
    )
    return with_limits(pairs, settings)


def _auction(pairs: pd.DataFrame, settings: BidSettings) -> Auction:
    return Auction(
        bid=pairs["start"].to_numpy(),
        clicks=pairs["current_clickouts"].to_numpy(),
        price=pairs["recent_cpc"].fillna(pairs["start"]).to_numpy(),
        curve=ClickCurve(pairs["elasticity"].to_numpy(), pairs["steepness"].to_numpy()),
        price_elasticity=pairs["price_elasticity"].to_numpy(),
        revenue=pairs["revenue"].to_numpy(),
        worth=pairs["worth"].to_numpy(),
        lowest=pairs["lowest"].to_numpy(),
        highest=pairs["highest"].to_numpy(),
        random_step=pairs["random_step"].to_numpy(),
        may_pause=(pairs["status"] == "active").to_numpy(),
        step=settings.bid_step,
    )


def _today(pairs: pd.DataFrame) -> Floats:
    return np.asarray(pairs["start"] * ~pairs["is_paused"])


def _outcomes(
    pairs: pd.DataFrame, auction: Auction, bids: Floats, terms: BidTerms
) -> dict[str, Floats]:
    rate, value, click_value, cpc, current = (
        pairs[name].to_numpy()
        for name in ("c2b_pct", "booking_value", "click_value", "recent_cpc", "current_bid")
    )
    clicks = np.where(np.isnan(cpc) & np.isnan(current), auction.clicks, auction.clicks_at(bids))
    cost = np.where(np.isnan(cpc), np.nan, clicks * auction.price_at(bids) * terms.spend_correction)
    return {
        "expected_clickouts": clicks,
        "expected_cost": cost,
        "expected_bookings": clicks * rate / 100,
        "expected_revenue": clicks * rate / 100 * value,
        "expected_profit": clicks * click_value - cost,
    }


def _plan_rows(
    pairs: pd.DataFrame, auction: Auction, bids: Floats, terms: BidTerms
) -> pd.DataFrame:
    own_bid = pairs["own_bid"].fillna(pairs["start"])
    planned, unplanned = (_outcomes(pairs, auction, b, terms) for b in (bids, own_bid.to_numpy()))
    is_active = pairs["status"] == "active"
    has_bid = pairs[["recent_cpc", "booking_value"]].notna().any(axis=1)
    return pairs.assign(
        **planned,
        bid=pairs["current_bid"].mask(is_active, bids).where(has_bid),
        bid_change_pct=(100 * (bids / pairs["current_bid"].fillna(pairs["recent_cpc"]) - 1))
        .round(6)
        .where(has_bid),
        status=pairs["status"].mask(has_bid & (bids == 0), "paused"),
        own_bid=own_bid,
        random_step_pct=100 * np.expm1(pairs["random_step"]),
        added_cost=planned["expected_cost"] - unplanned["expected_cost"],
        added_profit=planned["expected_profit"] - unplanned["expected_profit"],
        margin_pct=terms.settings.margin_pct,
        spend_correction=terms.spend_correction,
        free_bid=auction.bids(1.0),
    )


def _curve(
    pairs: pd.DataFrame, auction: Auction, bids: Floats, terms: BidTerms, scale: float
) -> pd.DataFrame:
    """From nearly every bid at its lowest to nearly every one at its highest."""
    marginal_cost = auction.price * (1 + auction.price_elasticity / auction.curve.elasticity)
    low, high = np.quantile(marginal_cost / auction.worth, [0.02, 0.98]) * [0.4, 2]
    candidates = [("plan", terms.multiplier, bids), ("current", np.nan, _today(pairs))]
    candidates += [
        ("alternative", scale * each, auction.bids(each))
        for each in np.unique([*np.geomspace(low, high, _CURVE_POINTS), terms.multiplier / scale])
    ]
    rows = [
        {"bids": name, "multiplier": each}
        | {k: values.sum() for k, values in _outcomes(pairs, auction, offered, terms).items()}
        for name, each, offered in candidates
    ]
    return pd.DataFrame(rows)[BID_CURVE.names]
