"""The body of the step that sets each listing's own nights. It fits nothing, and is cheap."""

from collections.abc import Mapping
from datetime import date, timedelta

import pandas as pd
import pyarrow as pa

from pricing_assets.listings.attributes.lets import MONTHLY_NIGHTS
from pricing_assets.listings.nights import segments
from pricing_assets.listings.nights.settings import NightlySettings
from pricing_assets.listings.nights.tables import (
    LISTING_NIGHTS,
    NIGHTLY_BASES,
    NIGHTLY_PRICES,
    NO_CALENDAR,
    PACE_NIGHTS,
)
from pricing_assets.listings.settings import ListingSettings
from pricing_assets.pipeline.step import Run
from pricing_assets.warehouse.reader import Reader, sql_beside

_PACE_PERIODS = 3  # a convention: further ahead, few nights are booked yet
_OVERRIDES = pa.schema(
    {
        "listing_id": pa.string(),
        "date": pa.date32(),
        "price": pa.float64(),
        "minimum_nights": pa.int32(),
    }
)


def write_listing_nights(run: Run, settings: NightlySettings) -> None:
    tables = run.tables
    span = tables.rows("SELECT first_date, last_date FROM nightly_rules")
    if not span:
        tables.clear(LISTING_NIGHTS)
        tables.clear(NIGHTLY_BASES)
        run.report(NIGHTLY_PRICES, note=f"This city has no calendar. {NO_CALENDAR}")
        return
    [(first, last)] = span
    tables.execute(f"CREATE TEMP TABLE own_books AS {sql_beside(__file__, 'own_books')}")
    last += (tables.value("SELECT max(today) FROM own_books") or first) - first
    listings = tables.arrow(
        "SELECT described.*, coalesce(today, $first) AS today "
        "FROM described LEFT JOIN own_books USING (listing_id)",
        described=_listings(tables, settings.listings),
        first=first,
    )
    tables.execute(f"CREATE TEMP TABLE known AS {sql_beside(__file__, 'known_nights')}")
    tables.write(
        LISTING_NIGHTS,
        sql_beside(__file__, "listing_nights"),
        listings=listings,
        monthly_nights=MONTHLY_NIGHTS,
        most_gap_nights=settings.gap_nights,
        gap_discount=1 - settings.gap_discount_pct / 100,
    )
    against_peers, against_outlook = (sql_beside(__file__, n) for n in ("pace_factors", "own_pace"))
    pace = tables.arrow(
        "SELECT listing_id, coalesce(own.pace_factors, peers.pace_factors) AS pace_factors "
        f"FROM ({against_peers}) AS peers LEFT JOIN ({against_outlook}) AS own USING (listing_id)",
        listings=listings,
        pace=settings.pace_pct / 100,
        period_nights=PACE_NIGHTS,
        n_periods=_PACE_PERIODS,
    )
    tables.write(
        NIGHTLY_BASES,
        sql_beside(__file__, "nightly_bases"),
        listings=listings,
        pace=pace,
        overrides=_overrides(settings.listings, first, last),
    )


def _listings(tables: Reader, own: Mapping[str, ListingSettings]) -> pd.DataFrame:
    """Those with advice, with their segments, and the host's and the file's minimum stay."""
    rows = tables.large_frame(sql_beside(__file__, "priced_listings"))
    stays = {listing_id: rules.minimum_nights for listing_id, rules in own.items()}
    return rows[["listing_id", "latitude", "longitude", "let_type", "usual_stay"]].assign(
        **segments.segments_of(rows),
        own_stay=rows["listing_id"].map(pd.Series(stays, dtype=float)).astype(float),
    )


def _overrides(own: Mapping[str, ListingSettings], first: date, last: date) -> pa.Table:
    """A row for each listing and night. A later override changes only what it states."""
    nights: dict[tuple[str, date], dict[str, object]] = {}
    for listing_id, rules in own.items():
        for override in rules.overrides:
            stated = override.model_dump(include={"price", "minimum_nights"}, exclude_none=True)
            start, end = max(override.first_date, first), min(override.last_date, last)
            for day in (start + timedelta(n) for n in range((end - start).days + 1)):
                nights.setdefault((listing_id, day), {"listing_id": listing_id, "date": day})
                nights[listing_id, day] |= stated
    return pa.Table.from_pylist(list(nights.values()), _OVERRIDES)
