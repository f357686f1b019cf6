"""What the files of a city look like."""

from dataclasses import replace

from pricing_assets.inputs.layout import CURRENCY, Layout, fields_for
from pricing_assets.listings.bookings.layout import RESERVATIONS
from pricing_assets.listings.raw.columns import LISTING_COLUMNS, QUOTE_COLUMNS
from pricing_assets.warehouse.schema import Column

# The discount stands in a cell of JSON, which vetting reads.
_QUOTE_FIELDS = {
    name: replace(field, headers=(f"price_quote_{header}",))
    for (name, field), header in zip(
        fields_for(QUOTE_COLUMNS, quoted_discount="text").items(),
        ("checkin_date", "checkout_date", "raw"),
        strict=True,
    )
}

LISTINGS = Layout(
    kind="listings",
    section="cities",
    fields=fields_for(
        (*LISTING_COLUMNS, CURRENCY),
        price="price",
        host_response_rate="percent",
        host_acceptance_rate="percent",
    )
    | _QUOTE_FIELDS,
    needed=(("latitude",), ("longitude",), ("price",)),
    max_rows=2_000_000,
)

PLACES = replace(
    LISTINGS,
    fields={
        name: field
        for name, field in LISTINGS.fields.items()
        if name not in ("price", *_QUOTE_FIELDS)
    },
    needed=(("latitude",), ("longitude",)),
)
"""Listings to be quoted, whose prices are not even read."""

_LISTING_ID = LISTINGS.fields["listing_id"]
_DATE = fields_for([Column("date", "DATE", "The night, or the day of the review.")])["date"]
_BY_LISTING_AND_DATE = {
    # In a file of reviews, `id` is the review's own.
    "listing_id": replace(_LISTING_ID, headers=tuple(h for h in _LISTING_ID.headers if h != "id")),
    "date": replace(_DATE, headers=("date", "day", "review date")),
}

CALENDAR = Layout(
    kind="calendar",
    section="cities",
    fields={
        **_BY_LISTING_AND_DATE,
        **fields_for([Column("is_available", "BOOLEAN", "Whether the night can be booked.")]),
        **{name: LISTINGS.fields[name] for name in ("price", "minimum_nights")},
    },
    needed=(("listing_id",), ("date",), ("is_available",)),
    max_rows=60_000_000,
    max_bytes=4_000_000_000,
)

REVIEWS = Layout(
    kind="reviews",
    section="cities",
    fields=_BY_LISTING_AND_DATE,
    needed=(("listing_id",), ("date",)),
    max_rows=30_000_000,
    max_bytes=4_000_000_000,
    telltale="review|comment",
)

NEIGHBOURHOODS = Layout(
    kind="neighbourhoods",
    section="cities",
    fields={name: LISTINGS.fields[name] for name in ("neighbourhood_group", "neighbourhood")},
    needed=(("neighbourhood",),),
    max_rows=2_000_000,
    telltale="^neighbou?rhoods",
)
"""Inside Airbnb's list of names. It tells nothing that the listings do not, so it is not stored."""

CITY_LAYOUTS = (LISTINGS, CALENDAR, REVIEWS, NEIGHBOURHOODS, RESERVATIONS)
