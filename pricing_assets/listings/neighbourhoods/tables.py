"""Prices, supply and demand by neighbourhood."""

from pricing_assets.listings.attributes.lets import LET_TYPE
from pricing_assets.listings.raw.tables import SNAPSHOT_DATE
from pricing_assets.warehouse.schema import Column, Table

_SEGMENT = (
    SNAPSHOT_DATE,
    Column("neighbourhood_group", "VARCHAR", "The borough or district, if the file names it."),
    Column("neighbourhood", "VARCHAR", "The neighbourhood; null if the city names none."),
    Column("room_type", "VARCHAR", "The room type."),
)
_SEGMENT_KEY = tuple(column.name for column in _SEGMENT)
_N_LISTINGS = Column("n_listings", "INTEGER", "Listings, priced or not.", 0, required=True)
_ACTIVE = Column("active_listings", "INTEGER", "Those with a review in the last year.", 0)
_MEDIANS = (
    Column("median_nights", "DOUBLE", "The median nights of an active listing.", 0, 365),
    Column("median_revenue", "DOUBLE", "The median revenue of an active listing.", 0),
)
_LARGEST_HOST = Column(
    "largest_host_pct", "DOUBLE", "The share of n_listings that the largest host has.", 0, 100
)

MOST_BEDROOMS = 4
FEWEST_FOR_A_MEDIAN = 5
"""A convention: the hosts behind a change in price, or the listings behind a median on a page."""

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
            "The change in their own prices since then: the median of each host's median. It is "
            f"null with fewer than {FEWEST_FOR_A_MEDIAN} hosts, or if price_basis_changed.",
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
        Column("n_same_hosts", "INTEGER", "The hosts of n_same_listings.", 0),
        Column("n_same_monthly_hosts", "INTEGER", "The hosts of n_same_monthly_listings.", 0),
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
        _N_LISTINGS,
        _ACTIVE,
        Column("nights", "DOUBLE", "Their booked nights in the last 365 days.", 0),
        Column("revenue", "DOUBLE", "Those nights at each listing's mean rate over a year.", 0),
        *_MEDIANS,
        Column("previous_snapshot_date", "DATE", "The snapshot before this one."),
        Column("entries", "INTEGER", "Listings that were not in it; null without real ids.", 0),
        Column("exits", "INTEGER", "Its listings that have gone; null without real ids.", 0),
        Column("nights_since_previous", "DOUBLE", "Nights booked since, at those still here.", 0),
        Column("revenue_since_previous", "DOUBLE", "Those nights at the same rates.", 0),
        Column(
            "price_basis_changed",
            "BOOLEAN",
            "Whether price means something else than in the snapshot before, so that their "
            "revenues cannot be compared.",
        ),
        _LARGEST_HOST,
    ),
)

NEIGHBOURHOOD_BEDROOMS = Table(
    name="neighbourhood_bedrooms",
    title="Neighbourhoods by bedrooms",
    description=(
        "What a place of each size asks and earns, so that an area of large houses can be compared "
        "with one of studios. Nights are those of the last 365 days, estimated from reviews."
    ),
    grain="snapshot, neighbourhood, room type, let type and number of bedrooms",
    key=(*_SEGMENT_KEY, "let_type", "bedrooms"),
    preview="ORDER BY snapshot_date DESC, n_listings DESC",
    columns=(
        *_SEGMENT,
        LET_TYPE,
        Column(
            "bedrooms",
            "INTEGER",
            f"0 for a studio, {MOST_BEDROOMS} for that many or more; null if the file and the "
            "title do not say.",
            0,
            MOST_BEDROOMS,
        ),
        _N_LISTINGS,
        Column("median_price", "DOUBLE", "The median asking price in the snapshot.", 0),
        _ACTIVE,
        *_MEDIANS,
        _LARGEST_HOST,
    ),
)
