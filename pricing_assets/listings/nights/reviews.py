"""The seasons of past years, from the days on which guests wrote reviews."""

import numpy as np
import pandas as pd
from scipy import ndimage

from pricing_assets.algorithms.arrays import Floats
from pricing_assets.listings.nights import curves
from pricing_assets.listings.nights.calendars import Calendar
from pricing_assets.warehouse.reader import Reader

# All of these are conventions.
_YEARS = 5
_DAYS_TO_REVIEW = 3  # from the middle of a stay
_UNFINISHED_DAYS = 14  # guests have two weeks to write
_LEAST_REVIEWS = 100
_PRIOR_REVIEWS = 200  # a season that rests on this many reviews is about half chance
_SD_DAYS = 10
# Reviews count stays, and a count swings less widely than the odds that a night is booked.
_LOG_ODDS_PER_LOG_COUNT = 1.5


def review_counts(tables: Reader, calendar: Calendar) -> pd.Series:
    """Reviews by day. Without a reviews file, each listing's first review is a sample of them."""
    days = tables.frame("SELECT date, sum(n_reviews)::DOUBLE AS n FROM raw_reviews GROUP BY date")
    first_reviews = calendar.listings["first_review"].value_counts()
    return days.set_index("date")["n"] if days["n"].sum() > first_reviews.sum() else first_reviews


def review_season(counts: pd.Series, dates: pd.DatetimeIndex) -> Floats | None:
    """For each night, what its time of year has added to log-odds; None with too few reviews."""
    counts = counts[(counts.index <= dates[0]) & (counts > 0)]
    if counts.empty:
        return None
    last = counts.index.max() - pd.Timedelta(days=_UNFINISHED_DAYS)
    past = pd.date_range(end=last, periods=365 * _YEARS)
    past = past[(past >= counts.index.min()) & ~past.isin(curves.LOCKDOWNS)]
    reviews = counts.reindex(past, fill_value=0).to_numpy(float)
    if len(past) < 365 or reviews.sum() < _LEAST_REVIEWS:
        return None

    # Listings that left took their reviews along, so every city seems to grow. That is no season.
    days = (past - dates[0]).days.to_numpy(float) - _DAYS_TO_REVIEW
    knots = days[-1] - 730 * np.arange(4)
    growth = (1 - np.abs(days[:, None] - knots) / 730).clip(0)
    terms = np.hstack([growth, curves.harmonics(days, 2)])
    fitted = curves.poisson_regression(terms, reviews, 0 * days, np.repeat([1e-3, 1.0], 4))
    trend = np.exp(growth @ fitted[:4])

    def by_time_of_year(values: Floats) -> Floats:
        sums = np.bincount((days % curves.YEAR_DAYS).astype(int) % 365, values, 365)
        return np.asarray(ndimage.gaussian_filter1d(sums, _SD_DAYS, mode="wrap"))

    expected = by_time_of_year(trend * reviews.sum() / trend.sum())
    season = np.log((by_time_of_year(reviews) + 0.5) / (expected + 0.5))
    trust = reviews.sum() / (reviews.sum() + _PRIOR_REVIEWS)
    return np.resize(trust * _LOG_ODDS_PER_LOG_COUNT * (season - season.mean()), len(dates))
