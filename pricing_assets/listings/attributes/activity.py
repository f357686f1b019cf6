"""Whether a listing is in business: guests have come lately, and more can book."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

COLUMNS = (
    "snapshot_date",
    "number_of_reviews_ltm",
    "last_review",
    "has_availability",
    "availability_365",
)
IS_ACTIVE_SQL = "coalesce(number_of_reviews_ltm > 0, last_review > snapshot_date - 365, false)"
IS_BOOKABLE_SQL = "(coalesce(availability_365 > 0, true) AND coalesce(has_availability, true))"


def is_active(listings: pd.DataFrame) -> pd.Series[bool]:
    """Reviewed in the year before its snapshot."""
    count: pd.Series[float] = listings["number_of_reviews_ltm"]
    age = listings["snapshot_date"] - listings["last_review"]
    is_recent: pd.Series[bool] = age.dt.days < 365
    return (count > 0) | (count.isna() & is_recent)


def is_bookable(listings: pd.DataFrame) -> pd.Series[bool]:
    """Not known to be closed for the whole coming year."""
    is_open = listings["has_availability"].astype("boolean").fillna(True).astype(bool)
    return is_open & (listings["availability_365"] != 0)
