"""Both revenue models' scores, each beside its naive baseline's."""

import numpy as np
import pandas as pd

from pricing_assets.algorithms.arrays import Floats
from pricing_assets.listings.attributes.lets import is_monthly
from pricing_assets.listings.attributes.sizes import with_sizes
from pricing_assets.listings.geography.nearby import neighbour_search, on_the_globe
from pricing_assets.listings.revenue.forecast import Coefficients, ReviewPace, forecast
from pricing_assets.listings.revenue.occupancy import nights_last_year
from pricing_assets.listings.revenue.settings import OccupancySettings

Score = tuple[str, str, float, float, int]
"""A row of revenue_scores."""

_LEAST_SCORED = 20
_N_COMPARABLES, _BEDROOM_M, _OTHER_KIND_M = 10, 2000, 1e6


def backtest(
    past: pd.DataFrame, coefficients: Coefficients, settings: OccupancySettings
) -> pd.DataFrame:
    """Forecasts for listings as they stood a year ago, beside the `nights` and `revenue` since."""
    figures = forecast(past, ReviewPace.of(past), settings, coefficients)
    known = past.join(figures).assign(baseline_nights=nights_last_year(past, settings))
    return known.dropna(subset=["nights", "expected_nights"])


def next_year_scores(tested: pd.DataFrame) -> list[Score]:
    if len(tested) < _LEAST_SCORED:
        return []
    errors = tested[["expected_nights", "baseline_nights"]].sub(tested["nights"], axis=0)
    ours, baseline = (errors**2).mean() ** 0.5
    scores: list[Score] = [("next_year", "nights_rmse", ours, baseline, len(tested))]
    # A range of 0 to 0 around a dormant listing's 0 is right, but proves nothing.
    active = tested[tested["baseline_nights"] > 0].dropna(subset=["revenue", "typical_revenue"])
    return scores + _coverage("next_year", active)


def unlisted_scores(held_out: pd.DataFrame) -> list[Score]:
    if len(held_out) < _LEAST_SCORED:
        return []
    scores: list[Score] = []
    for monthly, rows in held_out.groupby(is_monthly(held_out)):
        model = "unlisted_monthly" if monthly else "unlisted_nightly"
        ours, theirs = (
            float(np.abs(np.log(estimate / rows["revenue"])).mean())
            for estimate in (rows["typical_revenue"], _comparables_revenue(rows))
        )
        scores += [(model, "mean_abs_log_error", ours, theirs, len(rows)), *_coverage(model, rows)]
    return scores


def _comparables_revenue(listings: pd.DataFrame) -> Floats:
    """The median `revenue` of the room type's ten nearest in other folds; a bedroom counts 2 km."""
    points = np.column_stack(
        [
            on_the_globe(listings),
            _BEDROOM_M * with_sizes(listings)["bedrooms"].fillna(1),
            _OTHER_KIND_M * pd.factorize(listings["room_type"])[0],
        ]
    )
    folds, revenue = listings["fold"].to_numpy(), listings["revenue"].to_numpy()
    medians = np.empty(len(listings))
    for fold in np.unique(folds):
        rows = folds == fold
        search = neighbour_search(points[~rows], int(rows.sum()))
        nearest = search(points[rows], min(_N_COMPARABLES, int((~rows).sum())))
        medians[rows] = np.median(revenue[~rows][nearest], axis=1)
    return medians


def _coverage(model: str, rows: pd.DataFrame) -> list[Score]:
    is_covered = rows["revenue"].between(rows["revenue_low"], rows["revenue_high"])
    return [(model, "coverage_pct", 100 * is_covered.mean(), 80, len(rows))] if len(rows) else []
