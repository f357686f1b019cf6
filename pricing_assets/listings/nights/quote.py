"""Prices by night for places that need not be listed, by the formula of nightly_prices."""

from datetime import date

import numpy as np
import pandas as pd

from pricing_assets.errors import UserError
from pricing_assets.listings.nights.segments import segments_of
from pricing_assets.listings.nights.tables import priced_nights_sql
from pricing_assets.listings.revenue.history import SAME_PLACE_DEGREES
from pricing_assets.warehouse.reader import Reader, sql_beside

NO_CALENDAR = "Put the download's calendar.csv.gz beside its listings, and run `pricing run`."
BASE_NAMES = {"recommended_price": "base_price", "price_low": "base_low", "price_high": "base_high"}

# A Reader's tables have no partition column, and the formula joins on it.
_WITH_CITY = ", ".join(
    f"{name} AS (SELECT '' AS city, * FROM temp.{name})"
    for name in ("nightly_rules", "market_calendar", "segment_factors")
)


def quote_nights(
    tables: Reader, places: pd.DataFrame, first: date, last: date, *, listed: bool = False
) -> pd.DataFrame:
    """The columns of nightly_prices for each place and each night from `first` to `last`.

    `places` has the columns of modelled_listings, and recommended_price, price_low and price_high.
    A place with a stored listing's id and location gets its calendar's pace and gaps. With
    `listed`, the id is enough, so that a what-if may move it.
    The result is in the order of `places`, and has its index.
    """
    _require_priced(tables, first, last)
    quoted = segments_of(places).assign(
        place=np.arange(len(places)),
        listing_id=places["listing_id"].astype("str"),
        **places[["latitude", "longitude"]].astype(float),
        **{base: places[name].astype(float) for name, base in BASE_NAMES.items()},
    )
    priced = priced_nights_sql(sql_beside(__file__, "quoted_nights"))
    nights = tables.frame(
        f"WITH {_WITH_CITY} SELECT * EXCLUDE (city) FROM ({priced}) ORDER BY listing_id, date",
        quoted=quoted,
        first=first,
        last=last,
        degrees=np.inf if listed else SAME_PLACE_DEGREES,
    )
    rows = nights["listing_id"].to_numpy()
    return nights.assign(listing_id=places["listing_id"].array[rows]).set_axis(places.index[rows])


def newer_listing(tables: Reader, listing_id: str) -> pd.DataFrame:
    """A listing that has come since the last snapshot with prices, or no row."""
    return tables.frame(
        f"FROM ({sql_beside(__file__, 'calendar_listings')}) WHERE listing_id = $id",
        day=tables.value("SELECT any_value(snapshot_date) FROM nightly_rules"),
        id=listing_id,
    )


def _require_priced(tables: Reader, first: date, last: date) -> None:
    if first > last:
        raise UserError(f"The first night, {first}, is after the last, {last}.")
    span = tables.rows("SELECT first_date, last_date FROM nightly_rules")
    if not span:
        raise UserError(f"The {tables.partition} has no calendar to price nights by. {NO_CALENDAR}")
    [(earliest, latest)] = span
    if first < earliest or last > latest:
        raise UserError(
            f"The calendar of the {tables.partition} covers the nights from {earliest} to "
            f"{latest}, so {first if first < earliest else last} cannot be priced."
            + (" A newer download reaches further." if last > latest else "")
        )
