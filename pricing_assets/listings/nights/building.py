"""The body of the step that prices nights."""

import numpy as np
import pandas as pd
import pyarrow as pa

from pricing_assets.listings.areas import with_city_areas
from pricing_assets.listings.nights import own_calendar, plots, scoring
from pricing_assets.listings.nights.calendars import Calendar, read_calendar
from pricing_assets.listings.nights.factors import fit_factors, market_rows, segment_rows
from pricing_assets.listings.nights.observed import VaryingPrices
from pricing_assets.listings.nights.quote import BASE_NAMES, NO_CALENDAR
from pricing_assets.listings.nights.reviews import review_counts, review_season
from pricing_assets.listings.nights.segments import segments_of
from pricing_assets.listings.nights.settings import NightlySettings
from pricing_assets.listings.nights.tables import (
    MARKET_CALENDAR,
    MARKET_EVENTS,
    NIGHTLY_BASES,
    NIGHTLY_PRICES,
    NIGHTLY_RULES,
    NIGHTLY_SCORES,
    SEGMENT_FACTORS,
    STORED,
)
from pricing_assets.listings.outliers.tables import PLACEHOLDER_IDS_SQL
from pricing_assets.pipeline.step import Run
from pricing_assets.warehouse.draft import Draft
from pricing_assets.warehouse.reader import Reader, sql_beside

# Where no calendar prices can calibrate it: the mean that `benchmarks.nights_accuracy` prints.
USUAL_NIGHT_SPREAD = 0.07
_CALIBRATION_LISTINGS = 2000


def write_nights(run: Run, rules: NightlySettings) -> None:
    tables = run.tables
    calendar = read_calendar(tables)
    if calendar is None:
        for table in STORED:
            tables.clear(table)
        run.report(NIGHTLY_PRICES, note=f"This city has no calendar. {NO_CALENDAR}")
        return

    prices = VaryingPrices.of(calendar)
    priced_on = tables.value("SELECT any_value(snapshot_date) FROM modelled_listings")
    past_season = review_season(review_counts(tables, calendar), calendar.dates)
    factors = fit_factors(calendar, prices, past_season, priced_on)
    tables.write(MARKET_CALENDAR, market_rows(factors, calendar, prices))
    tables.write(MARKET_EVENTS, sql_beside(__file__, "market_events"))
    tables.write(SEGMENT_FACTORS, segment_rows(factors))
    _write_bases(tables, calendar, rules)

    scores = scoring.demand_scores(calendar, past_season)
    if prices is None:
        _write_rules(tables, calendar, rules, USUAL_NIGHT_SPREAD)
    else:
        scores += scoring.price_scores(prices, factors.inferred_curve)
        scores += _calibrate_ranges(tables, calendar, rules)
    tables.write(NIGHTLY_SCORES, scoring.score_rows(scores))

    market = np.exp(factors.market.sum(axis=0)).round(2)
    run.report(
        MARKET_CALENDAR,
        {"lowest_price_factor": market.min(), "highest_price_factor": market.max()},
        [plots.calendar_heat_map(tables), plots.factors_by_night(tables)],
        f"The factors rest on {factors.basis}, in the download of {calendar.snapshot_date}.",
    )
    if priced_on != calendar.snapshot_date:
        run.report(NIGHTLY_PRICES, note=f"The base prices are from the snapshot of {priced_on}.")


def _write_bases(tables: Draft, calendar: Calendar, rules: NightlySettings) -> None:
    listings = calendar.listings
    comparables = tables.frame("SELECT listing_id, comparable_id FROM comparable_listings")
    pace = own_calendar.pace_factors(calendar, comparables, rules.pace_pct)
    identities = listings[["listing_id", "latitude", "longitude"]]
    own = (
        pa.Table.from_pandas(identities.join(segments_of(listings)))
        .append_column("pace_factors", pa.array(pace.tolist()))
        .append_column("gap_dates", own_calendar.gap_dates(calendar, rules.gap_nights))
    )
    tables.write(
        NIGHTLY_BASES,
        "FROM own JOIN bases USING (listing_id) ORDER BY listing_id",
        own=own,
        bases=_base_prices(tables, calendar).rename(columns=BASE_NAMES),
    )


def _base_prices(tables: Reader, calendar: Calendar) -> pd.DataFrame:
    """The stored estimates, and the model's for listings that are newer than the last prices."""
    stored = tables.frame(f"SELECT listing_id, {', '.join(BASE_NAMES)} FROM price_estimates")
    if stored.empty or calendar.listings["listing_id"].isin(stored["listing_id"]).all():
        return stored
    from pricing_assets.listings.recommender.estimating import estimate
    from pricing_assets.listings.recommender.model import Recommender

    model = Recommender.stored(tables)
    if model is None:
        return stored
    described = sql_beside(__file__, "calendar_listings")
    newcomers = tables.frame(
        f"FROM ({described}) ANTI JOIN price_estimates USING (listing_id) ORDER BY listing_id",
        day=calendar.snapshot_date,
    )
    estimates = estimate(model, with_city_areas(tables, newcomers.assign(price=np.nan)))
    return pd.concat([stored, newcomers[["listing_id"]].join(estimates[list(BASE_NAMES)])])


def _write_rules(tables: Draft, calendar: Calendar, rules: NightlySettings, spread: float) -> None:
    row = {
        "snapshot_date": calendar.snapshot_date,
        "first_date": calendar.dates[0],
        "last_date": calendar.dates[-1],
        "pace_nights": own_calendar.PACE_NIGHTS,
        "gap_factor": 1 - rules.gap_discount_pct / 100,
        "floor_factor": rules.nightly_floor_pct / 100,
        "ceiling_factor": rules.nightly_ceiling_pct / 100,
        "night_spread": spread,
    }
    tables.write(NIGHTLY_RULES, pd.DataFrame([row]))


def _calibrate_ranges(
    tables: Draft, calendar: Calendar, rules: NightlySettings
) -> list[scoring.Score]:
    """Write the rules with the spread at which 80% of open nights' prices lie in their range."""
    _write_rules(tables, calendar, rules, 0.0)
    sampled = tables.frame(
        f"SELECT listing_id FROM nightly_bases WHERE listing_id NOT IN ({PLACEHOLDER_IDS_SQL}) "
        f"ORDER BY md5(listing_id) LIMIT {_CALIBRATION_LISTINGS}"
    )
    found = tables.rows(sql_beside(__file__, "range_calibration"), sampled=sampled)
    if not found:
        return []
    [(spread, coverage, base_coverage, count)] = found
    _write_rules(tables, calendar, rules, round(spread, 4))
    baseline = "the base price's range"
    return [scoring.Score("% of prices in the range", coverage, baseline, base_coverage, count)]
