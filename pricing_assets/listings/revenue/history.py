"""Listings as they stood on a past day, and the reviews that they got in the year after it."""

import pandas as pd

from pricing_assets.listings.revenue.occupancy import MONTH, YEAR, days_since_first_review
from pricing_assets.warehouse.reader import Reader

_COUNTS = ["number_of_reviews", "number_of_reviews_ltm", "number_of_reviews_l30d"]
_DATES = ["first_review", "last_review"]
_LEAST_ID_ORDER = 0.5  # the rank correlation from which ids are taken to rise with time
_LEAST_DATED = 20
_REVIEWS_LAG_DAYS = 14  # reviews that end earlier than this belong to an earlier download


def days_listed(listings: pd.DataFrame) -> pd.Series:
    """The least age of each listing, reviewed or not; null where ids say nothing about it.

    Airbnb's ids rise with time, so a listing is older than the first review of any with a later id.
    """
    ids = pd.to_numeric(listings["listing_id"], errors="coerce").astype(float)
    age = days_since_first_review(listings)
    ranks = pd.DataFrame({"id": -ids, "age": age}).dropna().rank()
    is_ordered = len(ranks) >= _LEAST_DATED and ranks.corr().to_numpy()[0, 1] >= _LEAST_ID_ORDER
    if not is_ordered:
        return pd.Series(float("nan"), listings.index)
    newest_first = ids.dropna().sort_values(ascending=False, kind="stable").index
    ages = age[newest_first].fillna(0)
    # The second greatest so far, so that one wrong date does not age every earlier listing.
    shown_by_later = ages.clip(upper=ages.cummax().shift(fill_value=0)).cummax()
    return shown_by_later.clip(lower=ages).reindex(listings.index)


def reviews_up_to(tables: Reader, day: pd.Timestamp) -> pd.DataFrame:
    """raw_reviews up to a snapshot's day, or no rows if they do not reach it."""
    reviews = tables.frame("FROM raw_reviews WHERE date <= $day", day=day)
    return reviews if (reviews["date"] >= _before(day, _REVIEWS_LAG_DAYS)).any() else reviews[:0]


def completed(listings: pd.DataFrame, reviews: pd.DataFrame) -> pd.DataFrame:
    """A snapshot with the counts that it lacks taken from raw_reviews, and its review dates too.

    The listings files of autumn 2021 have wrong dates, while their reviews files are right.
    """
    if reviews.empty:
        return listings
    counted = _as_of(listings, reviews, listings["snapshot_date"].max())
    dates = {name: counted[name].fillna(listings[name]) for name in _DATES}
    return listings.fillna(counted[_COUNTS]).assign(**dates)


def _as_of(listings: pd.DataFrame, reviews: pd.DataFrame, day: pd.Timestamp) -> pd.DataFrame:
    """The listings with their review columns counted from raw_reviews, as they stood on `day`."""
    past = reviews[reviews["date"] <= day]
    dates = past.groupby("listing_id")["date"].agg(["min", "max"]).reindex(listings["listing_id"])
    dates = dates.set_axis(listings.index)
    total = count_reviews(listings, past)
    return listings.assign(
        snapshot_date=day,
        first_review=dates["min"],
        last_review=dates["max"],
        number_of_reviews=total,
        number_of_reviews_ltm=count_reviews(listings, past[past["date"] > _before(day, YEAR)]),
        number_of_reviews_l30d=count_reviews(listings, past[past["date"] > _before(day, MONTH)]),
        reviews_per_month=total / ((day - dates["min"]).dt.days / MONTH).clip(lower=1),
    )


def backdated(listings: pd.DataFrame, reviews: pd.DataFrame, day: pd.Timestamp) -> pd.DataFrame:
    """Those of a snapshot's listings that existed on `day`, with `next_reviews` in the next year.

    Their calendars on that day are unknown. Listings that have left since are not among them.
    """
    age = days_listed(listings).fillna(days_since_first_review(listings))
    existing = listings[age >= (listings["snapshot_date"] - day).dt.days]
    following = reviews[reviews["date"].between(day, _before(day, -YEAR), inclusive="right")]
    return _as_of(existing, reviews, day).assign(
        availability_365=float("nan"),
        has_availability=None,
        next_reviews=count_reviews(existing, following),
    )


def count_reviews(listings: pd.DataFrame, reviews: pd.DataFrame) -> pd.Series:
    counts = reviews.groupby("listing_id")["n_reviews"].sum().astype(float)
    return counts.reindex(listings["listing_id"], fill_value=0).set_axis(listings.index)


def _before(day: pd.Timestamp, days: int) -> pd.Timestamp:
    return day - pd.Timedelta(days=days)
