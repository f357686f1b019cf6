"""The price to set, and the verdict and money that follow from it.

Most of a listing's gap to the market is quality that the files do not show, so the advice starts
from its own price: step = share × gap + the effect of its demand, all in log price.
"""

import math

import numpy as np
import pandas as pd

from pricing_assets.algorithms.normal import Z_80
from pricing_assets.listings.advice.demand import judge_demand
from pricing_assets.listings.advice.tables import (
    BLOCKED,
    CHECK_LISTING,
    CONSIDER_LOWERING,
    CONSIDER_RAISING,
    DORMANT,
    HOLD,
    KEEP_PREMIUM,
    LOWER,
    MOST_STEP,
    NO_PRICE,
    NOT_BOOKABLE,
    PLACEHOLDER,
    RAISE,
    STRONG,
    WEAK,
)
from pricing_assets.listings.attributes.activity import is_bookable

# What hosts did between snapshots. `python -m benchmarks.advice_accuracy` fits both.
# Weak or strong demand added nothing to them, so it only rules a step out.
GAP_SHARE = 0.2
DORMANT_EFFECT = -0.07

# Conventions. A smaller step is not worth making, and a larger one needs no trial.
LEAST_STEP, _FIRM_STEP = 0.03, 0.08
SUSPECT_RATIO = 3
"""A price this many times from the market's is a mistake, or the place is not what it seems."""


def advise(listings: pd.DataFrame, comparables: pd.DataFrame) -> pd.DataFrame:
    """Add the standing of each price, the demand, advised_price, its verdict and its money.

    `listings` has demand.COLUMNS, the minimum stays, price, is_placeholder, is_untried, the
    estimate with its range, expected_nights and HOST_PRICES. `comparables` has price,
    expected_nights and demand.OF_COMPARABLES, and is indexed by the listing that each row is a
    comparable of.
    """
    price = listings["price"].mask(listings["is_placeholder"])
    listings = listings.assign(**_standing(price, listings), **judge_demand(listings, comparables))
    listings["comparables_median_price"] = comparables["price"].groupby(level=0).median().round(2)

    gap = np.log(listings["recommended_price"].clip(lower=0.01) / price)
    step = _step(gap, listings["demand"])
    listings["held_as"] = _reason_to_hold(listings, gap, step)
    modelled = _rounded(price * np.exp(step)).mask(listings["held_as"].notna(), price)
    listings["modelled_price"] = modelled.fillna(_rounded(listings["recommended_price"]))

    advised = listings["host_base_price"].fillna(
        listings["modelled_price"].clip(listings["host_min_price"], listings["host_max_price"])
    )
    # The nights were sold at another price than an untried one, so they cannot weigh it.
    nights = listings["expected_nights"].where(advised != price, 0).mask(listings["is_untried"])
    return listings.assign(
        advised_price=advised,
        verdict=_verdict(listings, np.log(advised / price)),
        money_at_stake=((advised - price).abs() * nights).round(),
    )


def _step(gap: pd.Series, demand: pd.Series) -> pd.Series:
    """It never leads away from the market price, or past it."""
    step = GAP_SHARE * gap + DORMANT_EFFECT * (demand == DORMANT)
    step = step.clip(gap.clip(upper=0), gap.clip(lower=0))
    limited: pd.Series = step.clip(math.log(1 - MOST_STEP), math.log(1 + MOST_STEP))
    return limited


def _reason_to_hold(listings: pd.DataFrame, gap: pd.Series, step: pd.Series) -> pd.Series:
    """The verdict of a listing that is not to take its step; null for one that is."""
    demand = listings["demand"]
    is_slow = demand.isin([WEAK, DORMANT])
    return pd.Series(None, listings.index, "str").case_when(
        [
            (~is_bookable(listings), NOT_BOOKABLE),
            (gap.abs() >= math.log(SUSPECT_RATIO), CHECK_LISTING),
            (is_slow & (listings["position"] == "under"), CHECK_LISTING),
            (step.abs() < LEAST_STEP, HOLD),
            ((step < 0) & (demand == STRONG), KEEP_PREMIUM),
            # Its closed nights may be sold, so only a price above the range is cut.
            ((step < 0) & (demand == BLOCKED) & (listings["position"] != "over"), HOLD),
            ((step > 0) & (is_slow | listings["is_behind"]), HOLD),
        ]
    )


def _verdict(listings: pd.DataFrame, step: pd.Series) -> pd.Series:
    verdict: pd.Series = listings["held_as"].fillna(HOLD)
    return verdict.case_when(
        [
            (listings["is_placeholder"], PLACEHOLDER),
            (step.isna(), NO_PRICE),
            (step >= _FIRM_STEP, RAISE),
            (step > 0, CONSIDER_RAISING),
            (step <= -_FIRM_STEP, LOWER),
            (step < 0, CONSIDER_LOWERING),
        ]
    )


def _rounded(price: pd.Series) -> pd.Series:
    return price.round().where(price >= 20, price.round(2))


def _standing(price: pd.Series, listings: pd.DataFrame) -> dict[str, pd.Series]:
    """Log prices are taken to be normal on each side of the market's, as wide as the range is."""
    market = listings["recommended_price"].where(listings["recommended_price"] > 0)
    position = pd.Series("fair", listings.index).case_when(
        [(price < listings["price_low"], "under"), (price > listings["price_high"], "over")]
    )
    end = listings["price_high"].where(price > market, listings["price_low"])
    width = (np.log(end.clip(lower=1e-9) / market)).abs().clip(lower=1e-9)
    sds = Z_80 * np.log(price / market) / width
    percentile = pd.Series(50 + 50 * (sds / math.sqrt(2)).map(math.erf), dtype=float)
    return {
        "position": position.where(price.notna()),
        "gap_pct": (100 * (price / market - 1)).round(1),
        "price_percentile": percentile.round(1),
    }
