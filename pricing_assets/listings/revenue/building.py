"""Writing revenue_estimates, the model behind quotes, and the scores."""

import numpy as np
import pandas as pd

from pricing_assets.algorithms.normal import Z_80
from pricing_assets.listings.raw.tables import SAME_PLACE_DEGREES
from pricing_assets.listings.revenue import forecast, history, occupancy, plots, scores, traits
from pricing_assets.listings.revenue.fitting import LEAST_LISTINGS, fit_unlisted
from pricing_assets.listings.revenue.model import RevenueModel
from pricing_assets.listings.revenue.season import LET_TYPES, Season
from pricing_assets.listings.revenue.settings import OccupancySettings
from pricing_assets.listings.revenue.tables import (
    REVENUE_ESTIMATES,
    REVENUE_MODEL,
    REVENUE_SCORES,
)
from pricing_assets.pipeline.step import Run
from pricing_assets.warehouse.reader import Reader, sql_beside

_YEAR_TOLERANCE_DAYS = 45
_POSITION = ["latitude", "longitude"]


def write_revenue(run: Run, settings: OccupancySettings) -> None:
    listings = _listings(run.tables)
    if listings.empty:
        for table in (REVENUE_ESTIMATES, REVENUE_MODEL, REVENUE_SCORES):
            run.tables.clear(table)
        run.report(REVENUE_ESTIMATES, note="This city has too few listings to price.")
        return
    reviews = history.reviews_up_to(run.tables, listings["snapshot_date"].max())
    listings = history.completed(listings, reviews)
    listings = listings.assign(nights=occupancy.nights_last_year(listings, settings))
    past = _a_year_ago(run.tables, listings, reviews)
    pace, coefficients = forecast.ReviewPace.of(listings), forecast.local_coefficients(past)
    unlisted, held_out = fit_unlisted(listings[listings["is_in_region"]], settings)
    season = Season.stored(run.tables, listings["snapshot_date"].max())
    levels = {let_type: season.mean_level(let_type) for let_type in LET_TYPES}
    model = RevenueModel(settings, pace, coefficients, levels, unlisted)
    run.tables.write(REVENUE_MODEL, model.rows())

    figures = forecast.forecast(listings, pace, settings, coefficients, _price_sd(listings))
    rows = model.over_the_year(listings, figures)
    rows = rows.assign(
        listing_id=listings["listing_id"],
        nights_l365d=listings["nights"],
        revenue_l365d=listings["nights"] * rows["nightly_rate"],
    )
    run.tables.write(REVENUE_ESTIMATES, rows[REVENUE_ESTIMATES.names].round(2))

    # The forecast that is scored has learned only from the year before its own.
    earlier = (
        history.backdated(listings, reviews, _years_back(listings, 2)) if len(reviews) else past[:0]
    )
    tested = (
        past
        if past.empty
        else scores.backtest(past, forecast.local_coefficients(earlier), settings)
    )
    found = [*scores.next_year_scores(tested), *scores.unlisted_scores(held_out)]
    run.tables.write(REVENUE_SCORES, pd.DataFrame(found, columns=REVENUE_SCORES.names))
    _report(run, rows, found, levels["nightly"], settings.currency)


def _listings(tables: Reader) -> pd.DataFrame:
    columns = ", ".join(dict.fromkeys([*forecast.COLUMNS, *traits.COLUMNS]))
    return tables.frame(sql_beside(__file__, "rated_listings").format(columns=columns))


def _price_sd(listings: pd.DataFrame) -> np.ndarray:
    """A listing without a price of its own may turn out anywhere in the recommended range."""
    unknown = np.log(listings["price_high"] / listings["price_low"]) / (2 * Z_80)
    return np.asarray(np.hypot(forecast.PRICE_DRIFT, np.where(listings["price"] > 0, 0, unknown)))


def _years_back(listings: pd.DataFrame, years: int) -> pd.Timestamp:
    day: pd.Timestamp = listings["snapshot_date"].max()
    return day - pd.Timedelta(days=years * occupancy.YEAR)


def _a_year_ago(tables: Reader, listings: pd.DataFrame, reviews: pd.DataFrame) -> pd.DataFrame:
    """The listings as they stood then, with the `next_reviews`, `nights` and `revenue` since.

    A snapshot from then is the better record, as it has the prices and calendars of its day.
    """
    day, columns = _years_back(listings, 1), [*forecast.COLUMNS, *_POSITION]
    select = sql_beside(__file__, "earlier_snapshot").format(columns=", ".join(columns))
    past = tables.frame(select, day=day.date(), tolerance=_YEAR_TOLERANCE_DAYS)
    if past.empty and len(reviews):
        past = history.backdated(listings, reviews, day)[columns]
    since = listings.set_index("listing_id").reindex(past["listing_id"]).set_axis(past.index)
    # An id that is only a row number matches a stranger, so the place must be the same too.
    moved = (since[_POSITION] - past[_POSITION]).abs().sum(axis=1)
    since = since.where(moved < SAME_PLACE_DEGREES)
    # Revenue is scored only where the price of the day is known: today's would flatter the range.
    rate = past.get("nightly_rate", np.nan)
    return past.assign(
        nightly_rate=rate,
        next_reviews=occupancy.reviews_last_year(since),
        nights=since["nights"],
        revenue=since["nights"] * since["price"],
    )


def _report(
    run: Run, rows: pd.DataFrame, found: list[scores.Score], level: float, currency: str
) -> None:
    active = rows[rows["nights_l365d"] > 0]
    if active.empty:
        note = "The files show no review in the last year."
        if rows["nights_l365d"].isna().all():
            note = "Nights and revenue are estimated from reviews, and the files do not count them."
        run.report(REVENUE_ESTIMATES, note=note)
        return
    figures = {
        "active_listings": len(active),
        "nightly_rate_to_snapshot_price": round(level, 3),
    }
    drawn = [plots.revenue_map(run.tables, currency)]
    note = "Nights are estimated from reviews, not observed."
    run.report(REVENUE_ESTIMATES, figures, [plot for plot in drawn if plot], note)
    for model, metric, value, baseline, _ in found:
        run.report(REVENUE_SCORES, {f"{model}_{metric}": round(value, 3)})
        if metric != "coverage_pct":
            run.report(REVENUE_SCORES, {f"{model}_baseline": round(baseline, 3)})
    tested = {model for model, *_ in found}
    if "next_year" not in tested:
        note = "To score next year's nights, add a reviews file or a snapshot from a year earlier."
        run.report(REVENUE_SCORES, note=note)
    if tested <= {"next_year"}:
        note = f"Unlisted places need {LEAST_LISTINGS} priced listings with a year of reviews."
        run.report(REVENUE_SCORES, note=note)
