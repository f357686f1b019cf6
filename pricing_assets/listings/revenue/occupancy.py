"""Booked nights, estimated from reviews as Inside Airbnb estimates them."""

import numpy as np
import pandas as pd

from pricing_assets.algorithms.arrays import Floats
from pricing_assets.listings.revenue.settings import OccupancySettings

YEAR, MONTH = 365, 30
COLUMNS = (
    *("snapshot_date", "minimum_nights", "first_review", "last_review", "reviews_per_month"),
    *("number_of_reviews", "number_of_reviews_ltm"),
)
"""What `nights_last_year` needs of a listing. Any but the first may be null."""
_COUNTS = (
    *("number_of_reviews", "number_of_reviews_ltm", "number_of_reviews_l30d", "reviews_per_month"),
)


def nights_per_review(listings: pd.DataFrame, settings: OccupancySettings) -> Floats:
    """Of last year's reviews. More than a year holds at today's minimum stay predate that rule."""
    stay = _stay(listings, settings)
    is_earlier = (reviews_last_year(listings) - 1) * stay > YEAR
    stay = np.where(is_earlier, settings.average_stay_nights, stay)
    return np.asarray(stay * 100 / settings.review_rate_pct)


def restated(listings: pd.DataFrame, settings: OccupancySettings) -> pd.DataFrame:
    """With reviews that predate today's minimum stay counted as the fewer stays of that length."""
    stay, reviews = _stay(listings, settings), reviews_last_year(listings)
    nights = (reviews * settings.average_stay_nights).clip(upper=YEAR)
    share = (nights / stay / reviews).where((reviews - 1) * stay > YEAR, 1)
    return listings.assign(**{name: listings[name] * share for name in _COUNTS if name in listings})


def _stay(listings: pd.DataFrame, settings: OccupancySettings) -> Floats:
    minimum = listings["minimum_nights"].to_numpy(dtype=float)
    return np.asarray(np.fmax(minimum, settings.average_stay_nights))


def nights_last_year(listings: pd.DataFrame, settings: OccupancySettings) -> pd.Series:
    nights = reviews_last_year(listings) * nights_per_review(listings, settings)
    return nights.clip(upper=settings.max_booked_nights)


def reviews_last_year(listings: pd.DataFrame) -> pd.Series:
    """The file's own count. Without one, reviews are spread evenly from the first to the last."""
    total, first = listings["number_of_reviews"], days_since_first_review(listings)
    last = days_since(listings, "last_review")
    spread = 1 + (total - 1) * ((YEAR - last) / (first - last).clip(lower=1)).clip(0, 1)
    estimate = spread.fillna((12 * listings["reviews_per_month"]).clip(upper=total))
    return listings["number_of_reviews_ltm"].fillna(estimate.mask((last >= YEAR) | (total == 0), 0))


def share_of_year(listings: pd.DataFrame) -> pd.Series:
    """How much of the last year each was listed for, from a month before its first review."""
    return ((days_since_first_review(listings) + MONTH) / YEAR).clip(upper=1).fillna(1)


def reviews_a_year(listings: pd.DataFrame) -> pd.Series:
    """Last year's reviews, scaled up for a listing that was there for only part of it."""
    return reviews_last_year(listings) / share_of_year(listings)


def days_since(listings: pd.DataFrame, column: str) -> pd.Series:
    """Up to the snapshot. Scraping takes days, so a later date counts as the snapshot's."""
    elapsed = pd.to_datetime(listings["snapshot_date"]) - pd.to_datetime(listings[column])
    return elapsed.dt.days.astype(float).clip(lower=0)


def days_since_first_review(listings: pd.DataFrame) -> pd.Series:
    """Summary files give no date, but their reviews_per_month is counted from that review."""
    rate = listings["reviews_per_month"]
    implied = MONTH * listings["number_of_reviews"] / rate.where(rate > 0)
    return days_since(listings, "first_review").fillna(implied)
