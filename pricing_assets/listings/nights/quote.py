"""Prices by night for places that need not be listed, by the formula of nightly_prices."""

from datetime import date

import numpy as np
import pandas as pd

from pricing_assets.errors import UserError
from pricing_assets.listings.attributes.lets import shortest_stay
from pricing_assets.listings.nights.segments import segments_of
from pricing_assets.listings.nights.tables import NO_CALENDAR, in_one_city_sql, priced_nights_sql
from pricing_assets.listings.raw.tables import SAME_PLACE_DEGREES
from pricing_assets.warehouse.reader import Reader, sql_beside

_MARKET_NAMES = {
    "recommended_price": "market_base",
    "price_low": "market_low",
    "price_high": "market_high",
}


def quote_nights(
    tables: Reader, places: pd.DataFrame, first: date, last: date, *, listed: bool = False
) -> pd.DataFrame:
    """The columns of nightly_prices for each place and each night from `first` to `last`.

    `places` has the columns of modelled_listings, recommended_price, price_low and price_high, and
    advised_price, which may be null. A place with a stored listing's id and location gets that
    listing's advice, calendar and settings. With `listed`, the first place is a stored listing and
    the others are its what-ifs, which may move it or change its minimum stay.
    The result is in the order of `places`, and has its index.
    """
    _require_priced(tables, first, last)
    stay = places["minimum_nights"].astype(float)
    quoted = segments_of(places).assign(
        place=np.arange(len(places)),
        listing_id=places["listing_id"].astype("str"),
        usual_stay=shortest_stay(places).astype(float).clip(lower=1),
        new_stay=stay.clip(lower=1).where(listed & (stay != stay.iloc[0])),
        **places[["latitude", "longitude", "advised_price"]].astype(float),
        **{base: places[name].astype(float) for name, base in _MARKET_NAMES.items()},
    )
    priced = in_one_city_sql(priced_nights_sql(sql_beside(__file__, "quoted_nights")))
    nights = tables.frame(
        f"SELECT * EXCLUDE (city) FROM ({priced}) ORDER BY listing_id, date",
        quoted=quoted,
        first=first,
        last=last,
        degrees=np.inf if listed else SAME_PLACE_DEGREES,
    )
    rows = nights["listing_id"].to_numpy()
    return nights.assign(listing_id=places["listing_id"].array[rows]).set_axis(places.index[rows])


def _require_priced(tables: Reader, first: date, last: date) -> None:
    if first > last:
        raise UserError(f"The first night, {first}, is after the last, {last}.")
    span = tables.rows(
        "SELECT first_date, greatest(last_date, (SELECT max(last_date) FROM listing_nights)) "
        "FROM nightly_rules"
    )
    if not span:
        raise UserError(f"The {tables.partition} has no calendar to price nights by. {NO_CALENDAR}")
    [(earliest, latest)] = span
    if first < earliest or last > latest:
        raise UserError(
            f"The calendar of the {tables.partition} covers the nights from {earliest} to "
            f"{latest}, so {first if first < earliest else last} cannot be priced."
            + (" A newer download reaches further." if last > latest else "")
        )
