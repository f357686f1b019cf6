"""Next year's nights and revenue for listings that have a review history."""

import json
from dataclasses import dataclass
from pathlib import Path
from statistics import NormalDist
from typing import Self

import numpy as np
import pandas as pd

from pricing_assets.algorithms import cores
from pricing_assets.algorithms.arrays import Floats
from pricing_assets.listings.attributes.activity import is_bookable
from pricing_assets.listings.attributes.hosts import host_numbers
from pricing_assets.listings.attributes.lets import is_monthly
from pricing_assets.listings.revenue import occupancy
from pricing_assets.listings.revenue.counts import cdf_values, fit_counts
from pricing_assets.listings.revenue.history import days_listed
from pricing_assets.listings.revenue.occupancy import MONTH, YEAR
from pricing_assets.listings.revenue.settings import OccupancySettings
from pricing_assets.listings.revenue.tables import FORECAST_NAMES

COLUMNS = (
    *occupancy.COLUMNS,
    *("listing_id", "host_id", "number_of_reviews_l30d", "minimum_nights_avg_ntm"),
    *("availability_365", "has_availability"),
)
COEFFICIENTS_FILE = Path(__file__).with_name("coefficients.json")
"""Written by `python -m benchmarks.revenue_coefficients`."""
DETAIL_LEVELS = {
    "last_30_days": (),
    "last_year": ("number_of_reviews_l30d",),
    "lifetime": ("number_of_reviews_l30d", "number_of_reviews_ltm"),
}
"""Files differ in how finely they count reviews. Each level lacks these columns."""
PRICE_DRIFT = 0.2
"""The assumed standard deviation of the log of next year's mean rate about today's price."""
RECOMMENDED_PRICE_SD = 0.4
"""The same about a recommended price, for a quoted place that comes without a range."""

Coefficients = dict[str, dict[str, list[float]]]
"""By detail level and feature: the three linear predictors' coefficients."""

_UNKNOWN_AGE_DAYS = 2 * YEAR
_LEAST_TO_LEARN_FROM, _MOST_TO_LEARN_FROM, _PENALTY = 50, 6000, 100
_LASTING_SHARE = 0.6  # the rest of what set one year apart, a boom or a shock, will not recur
_PRIOR_REVIEWS, _PRIOR_LISTINGS = 60, 10  # a small city's season is drawn towards none at all
_BUSY_REVIEWS = 6  # a convention
_FITTED_GAPS = (0.5, 2)  # the range in the fitted years; a longer lull is a shock, not a season
# A Fibonacci lattice pairs quantiles of nights with quantiles of price, evenly and without chance.
_N_DRAWS, _LATTICE_STEP = 55, 34
_LOW, _MEDIAN, _HIGH = 5, 27, 49  # the draws at 10%, 50% and 90%
_QUANTILES = (np.arange(_N_DRAWS) + 0.5) / _N_DRAWS
_NORMALS = np.array([*map(NormalDist().inv_cdf, _QUANTILES)])[
    ((np.arange(_N_DRAWS) - _MEDIAN) * _LATTICE_STEP + _MEDIAN) % _N_DRAWS
]


@dataclass(frozen=True)
class ReviewPace:
    """How often a city's listings are reviewed, against which each listing's record is read."""

    season: float
    """Reviews in the last 30 days, as a multiple of those in an average month."""
    nightly: float
    monthly: float
    """Reviews a year for an active listing of each let type."""
    lull: float = 0
    """The log of how long busy listings have gone without a review, against their usual gap.

    It is high after the low season, when every listing's record understates its year.
    """

    @classmethod
    def of(cls, listings: pd.DataFrame) -> Self:
        rate = occupancy.reviews_a_year(listings)
        old = listings[occupancy.days_since_first_review(listings) > YEAR]
        recent, all_year = old["number_of_reviews_l30d"].sum(), old["number_of_reviews_ltm"].sum()
        by_type = rate[rate > 0].groupby(is_monthly(listings)).mean().reindex([False, True])
        season = (12 * recent + _PRIOR_REVIEWS) / (all_year + _PRIOR_REVIEWS)
        nightly, monthly = by_type.fillna(1).tolist()
        return cls(float(season), nightly, monthly, _lull(old))


def _lull(listings: pd.DataFrame) -> float:
    reviews = occupancy.reviews_last_year(listings)
    silence = occupancy.days_since(listings, "last_review")
    gaps = (silence * reviews / YEAR + 1).transform("log")[
        (reviews >= _BUSY_REVIEWS) & (silence <= YEAR)
    ]
    mean = (gaps.sum() + _PRIOR_LISTINGS * np.log(2)) / (len(gaps) + _PRIOR_LISTINGS)
    return float(np.log(np.clip(np.expm1(mean), *_FITTED_GAPS)))


def shipped_coefficients() -> Coefficients:
    coefficients: Coefficients = json.loads(COEFFICIENTS_FILE.read_text(encoding="utf-8"))
    return coefficients


def features_of(listings: pd.DataFrame, pace: ReviewPace) -> pd.DataFrame:
    """What foretells a listing's reviews. The listings are a snapshot, or places to quote."""
    last_year, rate = occupancy.reviews_last_year(listings), occupancy.reviews_a_year(listings)
    total = listings["number_of_reviews"].fillna(last_year).clip(lower=last_year)
    is_reviewed = total > 0
    age = occupancy.days_since_first_review(listings).fillna(_UNKNOWN_AGE_DAYS)
    age = age.where(is_reviewed, 0)
    usual_gap = YEAR / (last_year + 1) + YEAR * (last_year == 0)
    silence = occupancy.days_since(listings, "last_review").fillna(usual_gap).where(is_reviewed, 0)
    # Where the date and the counts disagree, the counts are the more reliable.
    is_recent = listings["number_of_reviews_l30d"] > 0
    silence = silence.clip(upper=np.select([is_recent, last_year > 0], [MONTH, YEAR], np.inf))
    youth = (1 - occupancy.share_of_year(listings)) * is_reviewed
    # The fewer reviews a listing has of its own, the more its host's and its city's count.
    sparsity = 1 / np.sqrt(1 + last_year)
    log_rate = rate.transform("log1p")
    by_host = log_rate.groupby(host_numbers(listings))
    n_siblings = by_host.transform("count") - 1
    siblings_rate = ((by_host.transform("sum") - log_rate) / n_siblings).where(n_siblings > 0, 0)
    waiting = days_listed(listings).fillna(_UNKNOWN_AGE_DAYS).where(~is_reviewed, 0)
    features = {
        "intercept": 1,
        "never_reviewed": ~is_reviewed,
        "months_without_first_review": np.log1p(waiting / MONTH),
        "dormant": is_reviewed & (last_year == 0),
        "yearly_rate": log_rate,
        "last_30_days": np.log1p(listings["number_of_reviews_l30d"].fillna(0) / pace.season),
        "months_since_review": np.log1p(silence / MONTH),
        "first_months_since_review": np.log1p(silence.clip(upper=4 * MONTH) / MONTH),
        "youth": youth,
        "lifetime_rate": np.log1p(YEAR * total / (age + MONTH)),
        "years_reviewed": np.log1p(age / YEAR),
        "minimum_stay": np.log(listings["minimum_nights"].fillna(1).clip(3, MONTH) / 3),
        "sparsity": sparsity,
        "has_siblings": sparsity * (n_siblings > 0),
        "siblings_rate": sparsity * siblings_rate,
        "city_rate": sparsity * np.log(np.where(is_monthly(listings), pace.monthly, pace.nightly)),
        "city_lull": pace.lull * (last_year > 0),
        "closed": ~is_bookable(listings),
    }
    return pd.DataFrame(features, listings.index).astype(float)


def linear_predictors(
    listings: pd.DataFrame, pace: ReviewPace, coefficients: Coefficients
) -> Floats:
    """Each listing is served by the finest detail level whose columns it has."""
    features = features_of(listings, pace)
    linear = np.full((3, len(listings)), np.nan)
    is_unserved = np.ones(len(listings), dtype=bool)
    for level, absent in DETAIL_LEVELS.items():
        needed = [name for name in DETAIL_LEVELS["lifetime"] if name not in absent]
        rows = is_unserved & listings[needed].notna().all(axis=1).to_numpy()
        weights = np.array([coefficients[level][name] for name in features.columns])
        linear[:, rows] = (features.to_numpy()[rows] @ weights).T
        is_unserved &= ~rows
    return linear


def local_coefficients(past: pd.DataFrame) -> Coefficients:
    """The shipped ones, moved towards what fits a past snapshot's `next_reviews` in this city."""
    shipped = shipped_coefficients()
    if len(past) < _LEAST_TO_LEARN_FROM:
        return shipped
    pace = ReviewPace.of(past)
    features, offsets = features_of(past, pace), linear_predictors(past, pace, shipped)
    counts = past["next_reviews"].to_numpy(dtype=float)
    rows = np.flatnonzero(np.isfinite(counts + offsets[0]))
    rows = rows[:: len(rows) // _MOST_TO_LEARN_FROM + 1]
    shifts = _LASTING_SHARE * fit_counts(
        features.to_numpy()[rows], counts[rows], np.ones(len(rows)), _PENALTY, offsets[:, rows]
    )
    by_name = dict(zip(features, shifts.T, strict=True))
    return {
        level: {name: (values + by_name[name]).tolist() for name, values in by_feature.items()}
        for level, by_feature in shipped.items()
    }


def forecast(
    listings: pd.DataFrame,
    pace: ReviewPace,
    settings: OccupancySettings,
    coefficients: Coefficients,
    price_sd: Floats | float = PRICE_DRIFT,
) -> pd.DataFrame:
    """expected_nights, and typical_revenue with its range at the listings' `nightly_rate`.

    All are null for a listing about whose reviews nothing is known.
    """
    listings = occupancy.restated(listings, settings)
    linear = linear_predictors(listings, pace, coefficients)
    step, most = occupancy.nights_per_review(listings, settings), settings.max_booked_nights
    n_steps = int(np.ceil(most / step.min(initial=most)))
    rates = listings["nightly_rate"].to_numpy(dtype=float)
    sds = np.broadcast_to(price_sd, len(listings))

    def figures_of(rows: slice) -> Floats:
        expected = np.zeros(len(rates[rows]))
        counts = np.zeros((_N_DRAWS, len(expected)), dtype=np.int16)
        for count, at_most in zip(range(n_steps), cdf_values(linear[:, rows]), strict=False):
            expected += (1 - at_most).clip(0) * np.clip(most - count * step[rows], 0, step[rows])
            counts += at_most < _QUANTILES[:, None]
        draws = np.minimum(counts * step[rows], most) * np.exp(_NORMALS[:, None] * sds[rows])
        revenue = np.sort(draws, axis=0)[[_MEDIAN, _LOW, _HIGH]] * rates[rows]
        return np.column_stack([expected.clip(max=most), *revenue])

    figures = np.concatenate(cores.in_blocks(figures_of, len(listings)))
    figures[np.isnan(figures[:, 0])] = np.nan
    return pd.DataFrame(figures, listings.index, FORECAST_NAMES)
