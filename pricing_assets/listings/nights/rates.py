"""The rates to upload to a channel manager: a view of nightly_prices."""

from datetime import date
from typing import NamedTuple

import pyarrow as pa

from pricing_assets.errors import UserError
from pricing_assets.listings.advice.tables import PRICE_RECOMMENDATIONS
from pricing_assets.listings.nights.tables import NIGHTLY_PRICES, NO_CALENDAR
from pricing_assets.warehouse.reader import Reader, sql_beside


class Rates(NamedTuple):
    rows: pa.Table
    """listing_id, first_date, last_date, price and minimum_nights."""
    unpriced: list[str]
    """Listings with open nights but no price to start from.

    Uploading the market price would replace a price that the download missed, or open a listing
    that a placeholder keeps shut.
    """
    as_of: date | None
    """The day of the files, from which lead times count. None if there is no listing."""
    is_past: bool
    """The priced year ended before today, so `rows` has all of it, as a record."""


def open_rates(tables: Reader, host_id: str | None, today: date) -> Rates:
    """For a host or the city, from today on."""
    if trial := tables.trial(PRICE_RECOMMENDATIONS, NIGHTLY_PRICES):
        raise UserError(
            f"The prices of the {tables.partition} come from a trial of {', '.join(trial)}. "
            "Put the settings in pricing.toml if they are to stay, and run `pricing run`."
        )
    if not tables.value("SELECT count(*) FROM nightly_rules"):
        raise UserError(f"The {tables.partition} has no calendar to price nights by. {NO_CALENDAR}")
    listings = tables.arrow(sql_beside(__file__, "rated_listings"), host=host_id)
    if host_id is not None and not len(listings):
        raise UserError(
            f"Host {host_id!r} has no listing in the {tables.partition}. "
            "price_recommendations.host_id has the hosts' ids."
        )
    [(as_of, last)] = tables.rows(
        "SELECT min(first_night), max(last_night) FROM listings", listings=listings
    )
    is_past = last is not None and last < today
    asked = {"listings": listings, "first": date.min if is_past else today}
    unpriced = tables.rows(
        "SELECT listing_id FROM listings WHERE NOT has_price AND last_open_night >= $first", **asked
    )
    rows = tables.arrow(sql_beside(__file__, "rates"), **asked)
    return Rates(rows, [listing_id for (listing_id,) in unpriced], as_of, is_past)
