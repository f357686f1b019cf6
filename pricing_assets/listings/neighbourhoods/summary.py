"""Building the neighbourhood tables."""

from datetime import date
from functools import partial

import pandas as pd

from pricing_assets.listings.attributes.lets import LET_TYPE_SQL
from pricing_assets.listings.attributes.sizes import with_sizes
from pricing_assets.listings.geography import earth
from pricing_assets.listings.geography.areas import AREAS, with_areas
from pricing_assets.listings.neighbourhoods import plots
from pricing_assets.listings.neighbourhoods.largest import largest_areas
from pricing_assets.listings.neighbourhoods.settings import NeighbourhoodSettings
from pricing_assets.listings.neighbourhoods.tables import (
    FEWEST_FOR_A_MEDIAN,
    MOST_BEDROOMS,
    NEIGHBOURHOOD_BEDROOMS,
    NEIGHBOURHOOD_MARKETS,
    NEIGHBOURHOOD_PRICES,
)
from pricing_assets.listings.outliers.price_rule import price_rule
from pricing_assets.listings.outliers.tables import PLACEHOLDER
from pricing_assets.listings.raw.identity import MADE_ID
from pricing_assets.listings.raw.tables import NEIGHBOURHOOD_SHAPES, PRICE_REASONS
from pricing_assets.listings.revenue import history, occupancy
from pricing_assets.listings.revenue.season import LET_TYPES, Season
from pricing_assets.pipeline.charts import Plot
from pricing_assets.pipeline.step import Run
from pricing_assets.warehouse.draft import Draft
from pricing_assets.warehouse.reader import sql_beside

_SAME_PLACE = """
    CREATE OR REPLACE TEMP MACRO is_same_place(now, earlier) AS {per_degree:.0f} * sqrt(
        (now.latitude - earlier.latitude) ^ 2
        + ((now.longitude - earlier.longitude) * cos(radians(now.latitude))) ^ 2
    ) <= {metres}
"""
_OBSERVED = (
    "snapshot_date DATE, listing_id VARCHAR, neighbourhood_group VARCHAR, neighbourhood VARCHAR, "
    "room_type VARCHAR, let_type VARCHAR, latitude DOUBLE, longitude DOUBLE, price DOUBLE, "
    "is_placeholder BOOLEAN, has_real_id BOOLEAN, number_of_reviews DOUBLE, "
    "reviews_l365d DOUBLE, nights_per_review DOUBLE, nights DOUBLE, days_reviewed DOUBLE, "
    "host_id VARCHAR, bedrooms INTEGER, year_price DOUBLE"
)


def summarise(run: Run, settings: NeighbourhoodSettings) -> None:
    tables = run.tables
    _observe_listings(tables, settings)
    tables.execute(
        _SAME_PLACE.format(
            per_degree=earth.METRES_PER_DEGREE, metres=settings.same_listing_distance_m
        )
    )
    tables.write(
        NEIGHBOURHOOD_PRICES,
        sql_beside(__file__, "neighbourhood_prices"),
        fewest_hosts=FEWEST_FOR_A_MEDIAN,
    )
    tables.execute(f"CREATE TEMP TABLE rated AS {sql_beside(__file__, 'rated_listings')}")
    tables.write(NEIGHBOURHOOD_BEDROOMS, sql_beside(__file__, "neighbourhood_bedrooms"))
    tables.write(
        NEIGHBOURHOOD_MARKETS,
        sql_beside(__file__, "neighbourhood_markets"),
        max_booked_nights=settings.max_booked_nights,
    )
    _report(run, settings.currency)


def _report(run: Run, currency: str) -> None:
    tables = run.tables
    rows = tables.read(NEIGHBOURHOOD_PRICES)
    newest = rows[rows["snapshot_date"] == rows["snapshot_date"].max()]
    figures = {
        "priced_snapshots": rows["snapshot_date"].nunique(),
        "neighbourhoods": newest["neighbourhood"].nunique(),
        "placeholders_left_out": tables.value("SELECT count(*) FROM observed WHERE is_placeholder"),
        "listings_compared": int(
            newest[["n_same_listings", "n_same_monthly_listings"]].sum().sum()
        ),
    }
    areas = largest_areas(tables)
    run.report(NEIGHBOURHOOD_PRICES, figures, [partial(plots.price_ranges, areas, currency)])
    totals = tables.frame(
        "SELECT sum(active_listings) AS active_listings, sum(entries) AS entries, "
        "sum(exits) AS exits FROM neighbourhood_markets "
        "GROUP BY snapshot_date ORDER BY snapshot_date DESC LIMIT 1"
    )
    markets, drawn = tables.read(NEIGHBOURHOOD_MARKETS), list[Plot]()
    if markets["snapshot_date"].nunique() > 1:
        drawn.append(partial(plots.market_trend, markets))
    if len(earning := areas[areas["active_listings"].fillna(0) >= FEWEST_FOR_A_MEDIAN]):
        drawn.append(partial(plots.neighbourhood_revenue, earning, currency))
    figures = {str(name): int(total) for name, total in totals.iloc[0].dropna().items()}
    run.report(NEIGHBOURHOOD_MARKETS, figures, drawn)


def _observe_listings(tables: Draft, settings: NeighbourhoodSettings) -> None:
    """Fill the table `observed`, a snapshot at a time so that memory does not grow with history."""
    select = sql_beside(__file__, "located_listings").format(let_type=LET_TYPE_SQL)
    tables.execute(f"CREATE TEMP TABLE located AS {select}", price_reasons=list(PRICE_REASONS))
    tables.execute(f"CREATE TEMP TABLE observed ({_OBSERVED})")
    names = ", ".join(column.split()[0] for column in _OBSERVED.split(", "))
    shapes = tables.read(NEIGHBOURHOOD_SHAPES)
    days = [
        day for (day,) in tables.rows("SELECT DISTINCT snapshot_date FROM located ORDER BY ALL")
    ]
    season = Season.stored(tables, days[-1])
    for day in days:
        rows = _snapshot(tables, day, shapes, settings)
        to_year = {let: season.mean_level(let) / season.level_after(day, let) for let in LET_TYPES}
        rows["year_price"] = rows["price"] * rows["let_type"].map(to_year)
        tables.execute(f"INSERT INTO observed SELECT {names} FROM snapshot", snapshot=rows)


def _snapshot(
    tables: Draft, day: date, shapes: pd.DataFrame, settings: NeighbourhoodSettings
) -> pd.DataFrame:
    listings = tables.frame(
        "SELECT *, NOT regexp_matches(listing_id, $made_id) AS has_real_id "
        "FROM located WHERE snapshot_date = $day ORDER BY listing_id",
        made_id=MADE_ID,
        day=day,
    )
    listings = with_areas(listings.astype(dict.fromkeys(AREAS, "str")), shapes=shapes)
    if listings["number_of_reviews_ltm"].isna().all():
        listings = history.completed(listings, history.reviews_up_to(tables, pd.Timestamp(day)))
    priced = listings.dropna(subset="price")
    placeholders = (
        priced.index[price_rule(priced, settings).reasons == PLACEHOLDER] if len(priced) else []
    )
    is_placeholder = listings.index.isin(placeholders)
    return listings.assign(
        price=listings["price"].mask(is_placeholder),
        is_placeholder=is_placeholder,
        bedrooms=with_sizes(listings)["bedrooms"].clip(0, MOST_BEDROOMS) // 1,
        reviews_l365d=occupancy.reviews_last_year(listings),
        nights_per_review=occupancy.nights_per_review(listings, settings),
        nights=occupancy.nights_last_year(listings, settings),
        days_reviewed=occupancy.days_since_first_review(listings),
    )
