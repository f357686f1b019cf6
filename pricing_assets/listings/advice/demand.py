"""How well a listing sells beside its comparables.

Two signs are added up: the nights that its reviews point to, and how full its calendar is. Hosts
also close nights that they have not sold, so a full calendar counts only where reviews bear it out.
"""

import numpy as np
import pandas as pd

from pricing_assets.listings.advice.tables import (
    BLOCKED,
    DORMANT,
    PACE_NIGHTS,
    STRONG,
    UNKNOWN,
    USUAL,
    WEAK,
)
from pricing_assets.listings.attributes import activity
from pricing_assets.listings.attributes.lets import is_monthly

COLUMNS = (
    *activity.COLUMNS,
    *("availability_30", f"availability_{PACE_NIGHTS}", "number_of_reviews", "reviews_per_month"),
    "number_of_reviews_l30d",
)
OF_COMPARABLES = (
    *("snapshot_date", "last_review", "minimum_nights", "minimum_nights_avg_ntm"),
    *("number_of_reviews_l30d", f"availability_{PACE_NIGHTS}"),
)

# All of these are conventions.
_CHANCE_NIGHTS = 20  # about three reviews, added to both sides of the ratio of nights
_CLEAR_LEAD = 0.3  # a third more nights than the comparables, or a calendar 25 points fuller
_LEAD_PER_POINT = _CLEAR_LEAD / 25
_BEHIND_POINTS = 20
_FULL_PCT, _FULL_FREE_OF_30 = 85, 3
_BUSY_NIGHTS = 90  # a year with this many is a business, whatever the comparables do
_ON_SALE_NIGHTS, _FULL_TIME_NIGHTS = 14, 90  # free in the coming year
_RECENT_DAYS, _RECENT_DAYS_MONTHLY = 90, 180
_NEW_MONTHS = 3


def judge_demand(listings: pd.DataFrame, comparables: pd.DataFrame) -> pd.DataFrame:
    """`demand`, the figures that it rests on, and whether a listing `sells_out` or `is_behind`.

    The arguments are those of `advise`. Nothing is known of the demand at a price that
    `is_untried`.
    """
    theirs = pd.DataFrame(
        {
            "comparables_nights": comparables["expected_nights"],
            "comparables_unavailable_pct": _unavailable_pct(comparables).where(
                _has_recent_review(comparables).to_numpy()
            ),
        }
    )
    figures = theirs.groupby(level=0).median().round(2).reindex(listings.index)
    figures["unavailable_pct"] = _unavailable_pct(listings)
    is_tried, is_active = ~listings["is_untried"], activity.is_active(listings)
    is_nightly, free = ~is_monthly(listings), listings["availability_365"]
    is_shut = ~activity.is_bookable(listings) | (free < _ON_SALE_NIGHTS)

    # A monthly let has too few guests for its reviews to tell anything.
    nights = listings["expected_nights"].where(is_nightly & is_active)
    by_reviews = np.log(
        (nights + _CHANCE_NIGHTS) / (figures["comparables_nights"] + _CHANCE_NIGHTS)
    )
    sells_few = (by_reviews <= -_CLEAR_LEAD) & (nights < _BUSY_NIGHTS)
    is_borne_out = is_active & _has_recent_review(listings) & ~sells_few & ~is_shut
    # Few nights are no fault in a listing that is new, or on sale for only part of the year.
    is_new = listings["number_of_reviews"] / listings["reviews_per_month"] < _NEW_MONTHS
    by_reviews = by_reviews.mask((is_new | (free < _FULL_TIME_NIGHTS)) & (by_reviews < 0))

    points = figures["unavailable_pct"] - figures["comparables_unavailable_pct"]
    by_calendar = _LEAD_PER_POINT * points.where(is_borne_out, points.clip(upper=0))
    lead = by_reviews.fillna(0) + by_calendar.fillna(0)
    is_full = (figures["unavailable_pct"] >= _FULL_PCT) | (
        listings["availability_30"] <= _FULL_FREE_OF_30
    )
    sells_out = is_full & is_borne_out & is_tried
    demand = pd.Series(USUAL, listings.index).case_when(
        [
            (~activity.is_bookable(listings), BLOCKED),
            (~is_tried, UNKNOWN),
            (sells_out, STRONG),
            (~is_active & is_nightly & listings["last_review"].notna(), DORMANT),
            (is_full | is_shut, BLOCKED),
            (lead >= _CLEAR_LEAD, STRONG),
            (lead <= -_CLEAR_LEAD, WEAK),
            (by_reviews.isna(), UNKNOWN),
        ]
    )
    return figures.assign(
        demand=demand,
        sells_out=sells_out,
        is_behind=(points <= -_BEHIND_POINTS) & ~sells_out & is_tried,
        reviews_tell=by_reviews.notna(),
    )


def _unavailable_pct(listings: pd.DataFrame) -> pd.Series:
    free = listings[f"availability_{PACE_NIGHTS}"].clip(0, PACE_NIGHTS)
    return (100 * (1 - free / PACE_NIGHTS)).round(1)


def _has_recent_review(listings: pd.DataFrame) -> pd.Series:
    age = (listings["snapshot_date"] - listings["last_review"]).dt.days
    limit = np.where(is_monthly(listings), _RECENT_DAYS_MONTHLY, _RECENT_DAYS)
    is_recent: pd.Series = (age <= limit) | (listings["number_of_reviews_l30d"] > 0)
    return is_recent
