"""What a booking is worth: from revenue, else from the hotels file, else from the setting."""

from datetime import date

import numpy as np
import pandas as pd

from pricing_assets.algorithms.credibility import credible_factors
from pricing_assets.conversion.bids.tables import BOOKING_VALUES
from pricing_assets.warehouse.reader import Reader, sql_beside

_HALF_LIFE_DAYS = 45  # a convention: prices follow the season
_PRIOR_SCATTER, _PRIOR_DEGREES = 0.5, 10  # a booking's relative variance, until the data tell
# First guesses of the relative variance between star levels, hotels and a hotel's pairs.
_STARS, _HOTELS, _PAIRS = 0.04, 0.1, 0.01


def booking_values(tables: Reader, day: date) -> pd.DataFrame:
    """The rows of booking_values."""
    select = sql_beside(__file__, "revenue_by_pair")
    rows = tables.large_frame(select, day=day, half_life=_HALF_LIFE_DAYS)
    stated = rows["stated_value"].astype(float)
    setting = tables.value(
        "SELECT booking_value FROM forecast_terms WHERE forecast_date = $day", day=day
    )
    # Revenue that the exports no longer have gives way to a value that is stated.
    is_superseded = (setting or stated.notna().any()) and tables.value(
        """
        SELECT max(date) FILTER (revenue IS NOT NULL) < max(date)
        FROM raw_metrics WHERE n_bookings > 0
        """
    )
    if rows["revenue"] @ rows["bookings"] > 0 and not is_superseded:
        value, variance = _pooled(rows, stated)
        has_revenue = rows.groupby("hotel_id", dropna=False)["bookings"].transform("sum") > 0
        source = pd.Series("revenue", rows.index).where(has_revenue | stated.isna(), "hotel")
    else:
        # A hotel that the file leaves out is like the others, unless the setting says otherwise.
        value, variance = stated.fillna(setting or stated.median()), 0 * rows["bookings"]
        source = pd.Series("hotel", rows.index).mask(stated.isna() & bool(setting), "setting")
    return rows.assign(
        booking_value=value, value_source=source.where(value.notna()), relative_sd=variance**0.5
    )[BOOKING_VALUES.names]


def _pooled(rows: pd.DataFrame, stated: pd.Series) -> tuple[pd.Series, pd.Series]:
    """Each level corrects the one above it, as far as its bookings bear that out."""
    bookings = rows["bookings"].to_numpy()
    own = rows["revenue"].to_numpy() / np.where(bookings > 0, bookings, 1)
    scatter = (rows["scatter"].clip(lower=0).sum() + _PRIOR_DEGREES * _PRIOR_SCATTER) / (
        rows["degrees"].sum() + _PRIOR_DEGREES
    )
    stars, hotel = (
        pd.factorize(rows[name], use_na_sentinel=False)[0] for name in ("stars", "hotel_id")
    )
    # However many bookings it has, a pair is one pair of its hotel, and a hotel one of its level.
    pair_weight = bookings / (scatter + _PAIRS * bookings)
    hotel_weight = pair_weight / (1 + _HOTELS * np.bincount(hotel, pair_weight)[hotel])

    value = np.full(len(rows), np.average(own, weights=hotel_weight))
    value *= credible_factors(stars, own / value, hotel_weight, _STARS)[0]
    value = np.where(stated.notna(), stated, value)
    factor, hotel_variance = credible_factors(hotel, own / value, pair_weight, _HOTELS)
    value *= factor
    factor, pair_variance = credible_factors(
        np.arange(len(rows)), own / value, bookings / scatter, _PAIRS
    )
    return pd.Series(value * factor), pd.Series(hotel_variance + pair_variance)
