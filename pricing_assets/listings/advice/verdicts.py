"""From a listing's price, estimate and demand to what it should do."""

import math

import numpy as np
import pandas as pd

from pricing_assets.listings.activity import is_bookable
from pricing_assets.listings.advice.demand import has_recent_review, judge_demand, unavailable_pct
from pricing_assets.listings.advice.tables import (
    BLOCKED,
    CHANGES,
    CHECK_LISTING,
    CONSIDER_LOWERING,
    CONSIDER_RAISING,
    DORMANT,
    HOLD,
    KEEP_PREMIUM,
    LEAST_GAP_PCT,
    LOWER,
    NO_PRICE,
    NOT_BOOKABLE,
    PACE_NIGHTS,
    PLACEHOLDER,
    RAISE,
    STRONG,
    USUAL,
    WEAK,
)
from pricing_assets.listings.lets import is_monthly

_RANGE_IN_SDS = 1.2816  # from the median to either end of an 80% range
_UNUSUAL_FROM_MEDIAN = 25  # percentiles: outside the middle half of hosts
_UNUSUAL_RATIO = 1.5  # unusual however wide the range is
_LEAST_GAP_SOLD_OUT_PCT = 3


def advise(listings: pd.DataFrame, comparables: pd.DataFrame) -> pd.DataFrame:
    """Add the standing of each price, the demand, the verdict and the money at stake.

    `listings` has demand.COLUMNS, the minimum stays, price, is_placeholder, is_untried, the
    estimate with its range, and expected_nights. `comparables` has price, expected_nights and
    demand.OF_COMPARABLES, and is indexed by the listing that each row is a comparable of.
    """
    listings = _with_standing(listings, comparables)
    listings = listings.assign(**judge_demand(listings))
    verdict = _verdicts(listings)
    # Where a cut for the whole year could not pay, the advice is about the nights that lag.
    is_short_term = (
        verdict.isin([CONSIDER_LOWERING, LOWER])
        & listings["demand"].isin([USUAL, WEAK])
        & listings["is_behind"]
        & _cut_cannot_pay(listings)
    )
    nights = listings["expected_nights"].mask(
        is_short_term, listings[f"availability_{PACE_NIGHTS}"]
    )
    stake = (listings["recommended_price"] - listings["price"]).abs() * nights
    # The nights were sold at another price than an untried one, so they cannot weigh it.
    is_known = listings["position"].notna() & ~listings["is_untried"]
    stake = stake.where(verdict.isin(CHANGES), 0).where(is_known)
    return listings.assign(
        verdict=verdict, is_short_term=is_short_term, money_at_stake=stake.round()
    )


def _with_standing(listings: pd.DataFrame, comparables: pd.DataFrame) -> pd.DataFrame:
    """Add where each real price stands in its range, and among its comparables."""
    price = listings["price"].mask(listings["is_placeholder"])
    recommended = listings["recommended_price"].where(listings["recommended_price"] > 0)
    peers = pd.DataFrame(
        {
            "comparables_median_price": comparables["price"],
            "comparables_nights": comparables["expected_nights"],
            "comparables_unavailable_pct": unavailable_pct(comparables).where(
                has_recent_review(comparables).to_numpy()
            ),
        }
    ).groupby(level=0)
    position = pd.Series("fair", listings.index).case_when(
        [(price < listings["price_low"], "under"), (price > listings["price_high"], "over")]
    )
    return listings.assign(
        **peers.median().round(2).reindex(listings.index),
        unavailable_pct=unavailable_pct(listings),
        position=position.where(price.notna()),
        gap_pct=(100 * (price / recommended - 1)).round(1),
        price_percentile=_percentiles(price, recommended, listings),
    )


def _percentiles(price: pd.Series, recommended: pd.Series, listings: pd.DataFrame) -> pd.Series:
    """Log prices are taken to be normal on each side of the median, as wide as the range is."""
    end = listings["price_high"].where(price > recommended, listings["price_low"])
    width = (np.log(end.clip(lower=1e-9) / recommended)).abs().clip(lower=1e-9)
    sds = _RANGE_IN_SDS * np.log(price / recommended) / width
    return pd.Series(50 + 50 * (sds / math.sqrt(2)).map(math.erf), dtype=float).round(1)


def _cut_cannot_pay(listings: pd.DataFrame) -> pd.Series:
    """The recommended price would earn less even on as many nights as the comparables sell."""
    needed = listings["expected_nights"] * (1 + listings["gap_pct"] / 100)
    return needed > listings["comparables_nights"]


def _verdicts(listings: pd.DataFrame) -> pd.Series:
    """One point of evidence is worth considering, and two are worth acting on."""
    price, gap, demand = listings["price"], listings["gap_pct"], listings["demand"]
    sells_out = listings["sells_out"]
    is_cheap = gap <= -np.where(sells_out, _LEAST_GAP_SOLD_OUT_PCT, LEAST_GAP_PCT)
    is_dear = gap >= LEAST_GAP_PCT
    is_unusual = ((listings["price_percentile"] - 50).abs() >= _UNUSUAL_FROM_MEDIAN) | (
        np.abs(np.log(price / listings["recommended_price"])) >= np.log(_UNUSUAL_RATIO)
    )
    median = listings["comparables_median_price"]
    comparables_disagree = (is_cheap & (price >= median)) | (is_dear & (price <= median))
    # Reviews cannot show a monthly let's demand, but an empty calendar can.
    is_slow = (demand == WEAK) | (is_monthly(listings) & listings["is_behind"] & ~sells_out)
    demand_agrees = (is_cheap & (demand == STRONG)) | (is_dear & is_slow)
    points = (
        is_unusual.astype(int)
        + listings["position"].isin(["under", "over"])
        + demand_agrees
        - comparables_disagree
        - (is_dear & listings["is_ahead"])
    )
    earns_premium = (demand == STRONG) | (
        (demand == USUAL)
        & _cut_cannot_pay(listings)
        & (listings["outsells"] | ~listings["is_behind"])
    )
    needs_care = demand.isin([USUAL, BLOCKED]) | (
        (demand == WEAK) & _cut_cannot_pay(listings) & ~listings["is_behind"]
    )
    has_sold_well = ~is_monthly(listings) & (
        listings["expected_nights"] > listings["comparables_nights"]
    )
    return pd.Series(HOLD, listings.index).case_when(
        [
            (listings["is_placeholder"], PLACEHOLDER),
            (price.isna(), NO_PRICE),
            (~is_bookable(listings), NOT_BOOKABLE),
            (is_cheap & is_unusual & demand.isin([WEAK, DORMANT]), CHECK_LISTING),
            (is_cheap & listings["is_behind"] & ~sells_out, HOLD),
            (is_cheap & (points >= 2), RAISE),
            (is_cheap & ((points == 1) | sells_out), CONSIDER_RAISING),
            (is_dear & is_unusual & earns_premium, KEEP_PREMIUM),
            (is_dear & (points >= 2) & ~needs_care, LOWER),
            # Closed nights prove no demand, but they may be sold, so a cut needs more evidence.
            (is_dear & (demand == BLOCKED) & has_sold_well, HOLD),
            (is_dear & earns_premium, HOLD),
            (is_dear & (points >= 1 + (demand == BLOCKED)), CONSIDER_LOWERING),
        ]
    )
