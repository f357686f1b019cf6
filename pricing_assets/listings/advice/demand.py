"""How well a listing sells beside its comparables.

There are two signs: the nights that its reviews point to, and how full its calendar is. Hosts also
close nights that they have not sold, so a full calendar counts only where reviews bear it out.
"""

import numpy as np
import pandas as pd

from pricing_assets.listings import activity
from pricing_assets.listings.advice.tables import (
    BLOCKED,
    DORMANT,
    PACE_NIGHTS,
    STRONG,
    UNKNOWN,
    USUAL,
    WEAK,
)
from pricing_assets.listings.lets import is_monthly

COLUMNS = (
    *activity.COLUMNS,
    *("availability_30", f"availability_{PACE_NIGHTS}", "number_of_reviews", "reviews_per_month"),
    "number_of_reviews_l30d",
)
OF_COMPARABLES = (
    *("snapshot_date", "last_review", "minimum_nights", "minimum_nights_avg_ntm"),
    *("number_of_reviews_l30d", f"availability_{PACE_NIGHTS}"),
)

_MORE_NIGHTS, _FEWER_NIGHTS = 1.25, 0.67  # times the comparables'
_LEAST_NIGHTS_APART = 20  # about three reviews; less is chance
_PACE_APART_PCT = 20
_SOLD_OUT_PCT, _SOLD_OUT_FREE_OF_30 = 85, 3
_BUSY_NIGHTS = 90  # a year with this many is a business, whatever the comparables do
_PART_TIME_FREE_NIGHTS = 90
_RECENT_DAYS, _RECENT_DAYS_MONTHLY = 90, 180
_NEW_MONTHS = 3


def unavailable_pct(listings: pd.DataFrame) -> pd.Series:
    free = listings[f"availability_{PACE_NIGHTS}"].clip(0, PACE_NIGHTS)
    return (100 * (1 - free / PACE_NIGHTS)).round(1)


def has_recent_review(listings: pd.DataFrame) -> pd.Series:
    age = (listings["snapshot_date"] - listings["last_review"]).dt.days
    limit = np.where(is_monthly(listings), _RECENT_DAYS_MONTHLY, _RECENT_DAYS)
    is_recent: pd.Series = (age <= limit) | (listings["number_of_reviews_l30d"] > 0)
    return is_recent


def judge_demand(listings: pd.DataFrame) -> pd.DataFrame:
    """`demand`, and whether it `sells_out`, `outsells` its comparables, or keeps their pace.

    A calendar `is_ahead` of theirs only where reviews bear it out; an emptier one `is_behind`.

    `listings` has COLUMNS, the minimum stays, expected_nights, unavailable_pct, and their
    comparables' medians. Nothing is known of the demand at a price that `is_untried`.
    """
    monthly, is_active = is_monthly(listings), activity.is_active(listings)
    nights, usual_nights = listings["expected_nights"], listings["comparables_nights"]
    # A monthly let has too few guests for its count of reviews to tell anything.
    differs = ~monthly & ((nights - usual_nights).abs() >= _LEAST_NIGHTS_APART)
    has_more = differs & (nights >= _MORE_NIGHTS * usual_nights)
    has_fewer = differs & (nights <= _FEWER_NIGHTS * usual_nights)

    lead = listings["unavailable_pct"] - listings["comparables_unavailable_pct"]
    is_ahead, is_behind = lead >= _PACE_APART_PCT, lead <= -_PACE_APART_PCT
    is_ahead &= ~listings["is_untried"]
    is_behind &= ~listings["is_untried"]
    is_full = (listings["unavailable_pct"] >= _SOLD_OUT_PCT) | (
        listings["availability_30"] <= _SOLD_OUT_FREE_OF_30
    )
    is_borne_out = is_active & has_recent_review(listings) & (~has_fewer | (nights >= _BUSY_NIGHTS))
    is_part_time = has_fewer & (listings["availability_365"] < _PART_TIME_FREE_NIGHTS)
    is_bookable = activity.is_bookable(listings)
    sells_out = is_full & is_borne_out & is_bookable & ~listings["is_untried"]

    is_new = listings["number_of_reviews"] / listings["reviews_per_month"] < _NEW_MONTHS
    # Either sign decides, unless the other points the opposite way.
    is_strong = (has_more & ~is_behind) | (is_ahead & is_borne_out & (nights >= usual_nights))
    is_weak = (has_fewer & ~is_ahead) | (is_behind & (nights < usual_nights))
    demand = pd.Series(USUAL, listings.index).case_when(
        [
            (~is_bookable, BLOCKED),
            (listings["is_untried"], UNKNOWN),
            (sells_out, STRONG),
            (~is_active & ~monthly & listings["last_review"].notna(), DORMANT),
            (is_full | (is_ahead & ~is_borne_out & has_fewer) | is_part_time, BLOCKED),
            (~is_active | monthly | (nights + usual_nights).isna(), UNKNOWN),
            (is_strong, STRONG),
            (is_new, UNKNOWN),
            (is_weak, WEAK),
        ]
    )
    return pd.DataFrame(
        {
            "demand": demand,
            "sells_out": sells_out,
            "outsells": has_more,
            "is_ahead": is_ahead & is_borne_out,
            "is_behind": is_behind,
        }
    )
