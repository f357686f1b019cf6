"""The reports on a city, and on one host's units in it."""

import datetime as dt
from collections import defaultdict
from functools import partial
from typing import Any

from pricing_assets.errors import UserError
from pricing_assets.listings.advice import plots as advice_plots
from pricing_assets.listings.attributes.lets import LET_TYPE_SQL
from pricing_assets.listings.neighbourhoods import plots as area_plots
from pricing_assets.listings.neighbourhoods.largest import largest_areas
from pricing_assets.listings.neighbourhoods.tables import FEWEST_FOR_A_MEDIAN, MOST_BEDROOMS
from pricing_assets.listings.nights import plots as night_plots
from pricing_assets.listings.outliers.tables import PLACEHOLDER_IDS_SQL
from pricing_assets.listings.price_map.plots import price_map
from pricing_assets.listings.recommender.model import NO_MODEL
from pricing_assets.listings.revenue.plots import revenue_map
from pricing_assets.reports.page import records, render
from pricing_assets.subjects import LISTINGS
from pricing_assets.warehouse.reader import Reader, sql_beside

_NIGHTS_AHEAD = 90
_MOST_AREAS = 40
_OLDER_PRICES = """
    SELECT nullif(max(snapshot_date), (SELECT max(snapshot_date) FROM current_listings))
    FROM modelled_listings
"""


def city_report(tables: Reader, currency: str) -> str:
    has_calendar = tables.value("SELECT count(*) > 0 FROM market_calendar")
    areas = largest_areas(tables)[:_MOST_AREAS]
    sizes = sql_beside(__file__, "city_bedrooms")
    return render(
        "city",
        LISTINGS,
        tables,
        currency,
        priced_on=tables.value(_OLDER_PRICES),
        summary=records(tables, _city_summary_sql())[0],
        price_map=price_map(tables, currency),
        is_map_noise=tables.value(
            "SELECT value >= baseline_value FROM listing_scores "
            "WHERE model = 'kriging' AND metric = 'log_rmse' AND segment = 'all'"
        ),
        revenue_map=revenue_map(tables, currency),
        calendar=night_plots.calendar_heat_map(tables) if has_calendar else None,
        factors=night_plots.factors_by_night(tables) if has_calendar else None,
        basis=tables.value("SELECT mode(basis) FROM market_calendar"),
        events=records(tables, sql_beside(__file__, "city_events")),
        price_ranges=partial(area_plots.price_ranges, areas, currency),
        areas=records(tables, "FROM areas", areas=areas),
        sizes=records(tables, sizes, areas=areas, fewest=FEWEST_FOR_A_MEDIAN),
        fewest=FEWEST_FOR_A_MEDIAN,
        most_bedrooms=MOST_BEDROOMS,
        trend=partial(area_plots.market_trend, tables.frame("FROM neighbourhood_markets")),
        snapshots=records(tables, sql_beside(__file__, "city_snapshots")),
        accuracy=_accuracy(tables),
    )


def host_report(tables: Reader, currency: str, host_id: str, today: dt.date) -> str:
    units = records(tables, sql_beside(__file__, "host_units"), host=host_id)
    if not units:
        if not tables.value("SELECT count(*) FROM price_recommendations"):
            raise UserError(f"The {tables.partition} has no price advice. {NO_MODEL}")
        raise UserError(
            f"Host {host_id!r} has no listing in the {tables.partition}. "
            "price_recommendations.host_id has the hosts' ids."
        )
    ids = [unit["listing_id"] for unit in units]
    first_night = tables.value(
        sql_beside(__file__, "host_first_night"), ids=ids, today=today, n=_NIGHTS_AHEAD
    )
    nights = sql_beside(__file__, "host_nights")
    return render(
        "host",
        LISTINGS,
        tables,
        currency,
        host_id=host_id,
        priced_on=tables.value(_OLDER_PRICES),
        units=units,
        verdicts=advice_plots.verdicts(tables, currency, host_id),
        comparables=_by_listing(records(tables, sql_beside(__file__, "host_comparables"), ids=ids)),
        nights=_by_listing(records(tables, nights, ids=ids, first=first_night, n=_NIGHTS_AHEAD)),
        basis=tables.value("SELECT mode(basis) FROM market_calendar"),
        accuracy=_accuracy(tables),
    )


def _city_summary_sql() -> str:
    return sql_beside(__file__, "city_summary").format(
        let_type=LET_TYPE_SQL, placeholder_ids=PLACEHOLDER_IDS_SQL
    )


def _by_listing(rows: list[dict[str, Any]]) -> dict[str, list[dict[str, Any]]]:
    grouped = defaultdict(list)
    for row in rows:
        grouped[row["listing_id"]].append(row)
    return grouped


def _accuracy(tables: Reader) -> dict[str, dict[str, Any]]:
    scores = records(tables, "FROM listing_scores WHERE model = 'recommender' AND segment = 'all'")
    return {score["metric"]: score for score in scores}
