"""Prices, supply and demand by neighbourhood."""

from pricing_assets.listings.lets import LET_TYPE
from pricing_assets.listings.raw.tables import SNAPSHOT_DATE
from pricing_assets.warehouse.schema import Column, Table

_SEGMENT = (
    SNAPSHOT_DATE,
    Column("neighbourhood_group", "VARCHAR", "The borough or district, if the file names it."),
    Column("neighbourhood", "VARCHAR", "The neighbourhood; null if the city names none."),
    Column("room_type", "VARCHAR", "The room type."),
)
_SEGMENT_KEY = tuple(column.name for column in _SEGMENT)

NEIGHBOURHOOD_PRICES = Table(
    name="neighbourhood_prices",
    title="Neighbourhood prices",
    description=(
        "Asking prices per night in every priced snapshot, without placeholder prices. Monthly "
        "lets are a cheaper market, so they have columns of their own."
    ),
    grain="snapshot, neighbourhood and room type",
    key=_SEGMENT_KEY,
    preview="ORDER BY snapshot_date DESC, n_listings DESC",
    columns=(
        *_SEGMENT,
        Column("n_listings", "INTEGER", "Nightly lets with a usable price.", 0, required=True),
        Column("p25", "DOUBLE", "A quarter of them ask less than this.", 0),
        Column("p50", "DOUBLE", "Their median price; null if there are only monthly lets.", 0),
        Column("p75", "DOUBLE", "A quarter of them ask more than this.", 0),
        Column("p90", "DOUBLE", "A tenth of them ask more than this.", 0),
        Column("previous_snapshot_date", "DATE", "The last earlier snapshot that has prices."),
        Column("n_same_listings", "INTEGER", "Those that were priced nightly lets then too.", 0),
        Column(
            "same_listing_change_pct",
            "DOUBLE",
            "The median change in their own prices since then, in percent. It is null if there are "
            "none, or if price_basis_changed.",
            -100,
        ),
        Column(
            "price_basis_changed",
            "BOOLEAN",
            "Whether just one of the two snapshots has prices that are quotes for a stay, as "
            "Inside Airbnb's are from 2026. Their prices cannot be compared.",
        ),
        Column("n_monthly_listings", "INTEGER", "Monthly lets with a usable price.", 0),
        Column("monthly_p25", "DOUBLE", "As p25, for monthly lets.", 0),
        Column("monthly_p50", "DOUBLE", "Their median price per night.", 0),
        Column("monthly_p75", "DOUBLE", "As p75, for monthly lets.", 0),
        Column("monthly_p90", "DOUBLE", "As p90, for monthly lets.", 0),
        Column("n_same_monthly_listings", "INTEGER", "As n_same_listings, for monthly lets.", 0),
        Column(
            "monthly_change_pct", "DOUBLE", "As same_listing_change_pct, for monthly lets.", -100
        ),
    ),
)

NEIGHBOURHOOD_MARKETS = Table(
    name="neighbourhood_markets",
    title="Market trend: supply and demand",
    description=(
        "Supply and demand in every snapshot, and what changed since the one before. Nights are "
        "estimated from reviews, and are null where the files say nothing about reviews."
    ),
    grain="snapshot, neighbourhood, room type and let type",
    key=(*_SEGMENT_KEY, "let_type"),
    preview="ORDER BY snapshot_date DESC, revenue DESC NULLS LAST, n_listings DESC",
    columns=(
        *_SEGMENT,
        LET_TYPE,
        Column("n_listings", "INTEGER", "Listings, priced or not.", 0, required=True),
        Column("active_listings", "INTEGER", "Those with a review in the last year.", 0),
        Column("nights", "DOUBLE", "Their booked nights in the last 365 days.", 0),
        Column("revenue", "DOUBLE", "Those nights at each listing's price.", 0),
        Column("median_nights", "DOUBLE", "The median nights of an active listing.", 0, 365),
        Column("median_revenue", "DOUBLE", "The median revenue of an active listing.", 0),
        Column("previous_snapshot_date", "DATE", "The snapshot before this one."),
        Column("entries", "INTEGER", "Listings that were not in it; null without real ids.", 0),
        Column("exits", "INTEGER", "Its listings that have gone; null without real ids.", 0),
        Column("nights_since_previous", "DOUBLE", "Nights booked since, at those still here.", 0),
        Column("revenue_since_previous", "DOUBLE", "Those nights at each listing's price.", 0),
        Column(
            "price_basis_changed",
            "BOOLEAN",
            "Whether price means something else than in the snapshot before, so that their "
            "revenues cannot be compared.",
        ),
    ),
)
