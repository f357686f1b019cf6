"""The rates to upload to a channel manager: a view of nightly_prices."""

import pyarrow as pa

from pricing_assets.errors import UserError
from pricing_assets.listings.advice.tables import PRICE_RECOMMENDATIONS
from pricing_assets.listings.nights.tables import NIGHTLY_PRICES, NO_CALENDAR
from pricing_assets.warehouse.reader import Reader, sql_beside


def open_rates(tables: Reader, host_id: str | None) -> pa.Table:
    """listing_id, first_date, last_date, price and minimum_nights, for a host or the city."""
    if trial := tables.trial(PRICE_RECOMMENDATIONS, NIGHTLY_PRICES):
        raise UserError(
            f"The prices of the {tables.partition} come from a trial of {', '.join(trial)}. "
            "Put the settings in pricing.toml if they are to stay, and run `pricing run`."
        )
    if not tables.value("SELECT count(*) FROM nightly_rules"):
        raise UserError(f"The {tables.partition} has no calendar to price nights by. {NO_CALENDAR}")
    if host_id is not None and not tables.value(
        "SELECT count(*) FROM price_recommendations WHERE host_id = $host", host=host_id
    ):
        raise UserError(
            f"Host {host_id!r} has no listing in the {tables.partition}. "
            "price_recommendations.host_id has the hosts' ids."
        )
    return tables.arrow(sql_beside(__file__, "rates"), host=host_id)


def unpriced_listings(tables: Reader, rates: pa.Table) -> list[str]:
    """Those whose rates start from the market price, for want of one of their own."""
    rows = tables.rows(
        """
        SELECT listing_id FROM price_recommendations SEMI JOIN rates USING (listing_id)
        WHERE position IS NULL AND host_base_price IS NULL ORDER BY listing_id
        """,
        rates=rates,
    )
    return [listing_id for (listing_id,) in rows]
