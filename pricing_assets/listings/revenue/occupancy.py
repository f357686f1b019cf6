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


def nights_per_review(listings: pd.DataFrame, settings: OccupancySettings) -> Floats:
    stay = np.fmax(listings["minimum_nights"].to_numpy(dtype=float), settings.average_stay_nights)
    return np.asarray(stay * 100 / settings.review_rate_pct)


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
