"""The body of the step that fits the market's year."""

import numpy as np
import pandas as pd

from pricing_assets.listings.nights import plots, scoring
from pricing_assets.listings.nights.calendars import Calendar
from pricing_assets.listings.nights.factors import (
    Factors,
    fit_market,
    lead_time_slope,
    market_rows,
    segment_rows,
)
from pricing_assets.listings.nights.segments import segments_of
from pricing_assets.listings.nights.settings import LimitSettings
from pricing_assets.listings.nights.tables import (
    MARKET_CALENDAR,
    MARKET_EVENTS,
    NIGHTLY_RULES,
    NIGHTLY_SCORES,
    NO_CALENDAR,
    OF_THE_MARKET,
    SEGMENT_FACTORS,
    in_one_city_sql,
    with_market_nights,
)
from pricing_assets.listings.outliers.tables import PLACEHOLDER_IDS_SQL
from pricing_assets.pipeline.step import Run
from pricing_assets.warehouse.draft import Draft
from pricing_assets.warehouse.reader import sql_beside

# Where no calendar prices can calibrate it: the mean that `benchmarks.nights_accuracy` prints.
USUAL_NIGHT_SPREAD = 0.07
_CALIBRATION_LISTINGS = 2000


def write_market(run: Run, limits: LimitSettings) -> None:
    tables = run.tables
    if (fitted := fit_market(tables)) is None:
        for table in OF_THE_MARKET:
            tables.clear(table)
        for table in (MARKET_CALENDAR, MARKET_EVENTS, NIGHTLY_SCORES):
            run.report(table, note=f"This city has no calendar. {NO_CALENDAR}")
        return

    factors, calendar, prices = fitted.factors, fitted.calendar, fitted.prices
    rows = market_rows(factors, calendar, prices)
    tables.write(MARKET_CALENDAR, rows)
    tables.write(MARKET_EVENTS, sql_beside(__file__, "market_events"))
    tables.write(SEGMENT_FACTORS, segment_rows(factors))

    rules = pd.DataFrame(
        {
            "snapshot_date": [calendar.snapshot_date],
            "first_date": factors.dates[0],
            "last_date": factors.dates[-1],
            "lead_time_slope": lead_time_slope(factors.market).round(6),
            "floor_factor": limits.nightly_floor_pct / 100,
            "ceiling_factor": limits.nightly_ceiling_pct / 100,
        }
    )
    spread, scores = USUAL_NIGHT_SPREAD, scoring.demand_scores(calendar, fitted.past_season)
    if prices is not None:
        scores += scoring.price_scores(prices, factors.inferred_curve)
    if prices is not None and factors.dates.equals(calendar.dates):
        tables.write(NIGHTLY_RULES, rules.assign(night_spread=0.0))
        if found := _calibrated(tables, calendar):
            [(spread, coverage, base_coverage, count)] = found
            metric, baseline = "% of prices in the range", "the base price's range"
            scores.append(scoring.Score(metric, coverage, baseline, base_coverage, count))
    tables.write(NIGHTLY_RULES, rules.assign(night_spread=round(spread, 4)))
    tables.write(NIGHTLY_SCORES, scoring.score_rows(scores))

    market = rows["price_factor"].round(2)
    run.report(
        MARKET_CALENDAR,
        {"lowest_price_factor": market.min(), "highest_price_factor": market.max()},
        [plots.calendar_heat_map(tables), plots.factors_by_night(tables)],
        f"The factors rest on {factors.basis}, in the download of {calendar.snapshot_date}. "
        + _how_sure(factors),
    )


def _calibrated(tables: Draft, calendar: Calendar) -> list[tuple[float, float, float, int]]:
    """The spread at which 80% of open nights' prices lie in their range, and its scores, if any."""
    listings = calendar.listings
    sampled = tables.frame(
        f"FROM traits WHERE listing_id NOT IN ({PLACEHOLDER_IDS_SQL}) "
        f"ORDER BY md5(listing_id) LIMIT {_CALIBRATION_LISTINGS}",
        traits=segments_of(listings).assign(listing_id=listings["listing_id"]),
    )
    clause = with_market_nights(sql_beside(__file__, "asked_nights"))
    select = sql_beside(__file__, "range_calibration").format(with_market_nights=clause)
    return tables.rows(in_one_city_sql(select), sampled=sampled, day=calendar.snapshot_date)


def _how_sure(factors: Factors) -> str:
    if (swing := factors.swing) is None:
        return "Hosts' own prices show the season."
    width = np.ptp(factors.market[0]) / swing.scale
    usual, low, high = np.expm1(width * np.array([swing.scale, swing.low, swing.high]))
    text = f"The high season is {usual:.0%} above the low (80% range {low:.0%} to {high:.0%})"
    if swing.is_measured:
        return f"{text}, by how prices moved between snapshots."
    return f"{text}, as in other cities. A snapshot from another season would measure it."
