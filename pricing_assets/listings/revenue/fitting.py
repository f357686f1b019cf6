"""Fitting the model of unlisted places on a city's listings that have guests."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.cluster.vq import kmeans
from scipy.spatial.distance import cdist

from pricing_assets.algorithms.arrays import Floats
from pricing_assets.listings.attributes.hosts import host_folds, host_numbers
from pricing_assets.listings.attributes.lets import is_monthly
from pricing_assets.listings.geography.nearby import on_the_globe
from pricing_assets.listings.revenue import occupancy, traits
from pricing_assets.listings.revenue.regression import Term, fit_linear
from pricing_assets.listings.revenue.settings import OccupancySettings
from pricing_assets.listings.revenue.tables import FORECAST_NAMES
from pricing_assets.listings.revenue.unlisted import (
    Encoding,
    Regressions,
    UnlistedModel,
    linear,
    traits_of,
)

N_FOLDS = 5
LEAST_LISTINGS = 15
_LEAST_DETAILED = 60
_LEAST_AGE_DAYS = 60  # a shorter record is mostly chance
_MOST_LISTINGS = 8000  # more no longer improve so few coefficients
_LISTINGS_PER_KNOT, _MOST_KNOTS, _LEAST_KNOT_WIDTH_M = 20, 60, 200
_LEAST_SCALE = 0.3  # so that a rare trait is not magnified
_BEND_QUANTILES = (0.25, 0.5, 0.75, 1)
# Ridge penalties, in listings' worth of evidence, and where the loss turns from square to size.
_TRAIT_PENALTY, _AMENITY_PENALTY, _KNOT_PENALTY, _SIZE_PENALTY = 50, 100, 6, 8
_DEMAND_SMOOTHING, _REVENUE_SMOOTHING, _RANGE_SMOOTHING = 0.6, 0.25, 0.05
_USUAL_PRICE_ELASTICITY, _USUAL_DEMAND_SLOPE = 0.8, 0.18


def fit_unlisted(
    listings: pd.DataFrame, settings: OccupancySettings
) -> tuple[dict[str, UnlistedModel], pd.DataFrame]:
    """The models by segment, and established listings beside estimates made without their hosts."""
    models, held_out = {}, []
    pool = _with_guests(listings, settings)
    for monthly, rows in pool.groupby(is_monthly(pool)):
        sample = rows.iloc[:: len(rows) // _MOST_LISTINGS + 1]
        if sample["is_established"].sum() < LEAST_LISTINGS:
            continue
        let_type = "monthly" if monthly else "nightly"
        models[f"{let_type} basic"], scored = _fit_segment(sample, False, settings)
        detailed = sample[traits.is_detailed(sample)]
        if detailed["is_established"].sum() >= _LEAST_DETAILED:
            models[f"{let_type} detailed"], scored = _fit_segment(detailed, True, settings)
        held_out.append(scored)
    return models, pd.concat(held_out) if held_out else pool[:0]


def _with_guests(listings: pd.DataFrame, settings: OccupancySettings) -> pd.DataFrame:
    """Listings with a review in the last year. An established one has a price and a full year."""
    nights = occupancy.nights_last_year(listings, settings)
    age = occupancy.days_since_first_review(listings)
    rows = listings.assign(
        nights=nights,
        revenue=nights * listings["price"],
        is_young=age < occupancy.YEAR,
        is_established=(age >= occupancy.YEAR) & (listings["price"] > 0),
    )
    return rows[(nights > 0) & (age >= _LEAST_AGE_DAYS)]


def _log_demand(listings: pd.DataFrame, settings: OccupancySettings) -> Floats:
    """The log of a full year's nights before their cap, at the level of established listings.

    Young and unpriced listings show which places are booked more than others, but not how much an
    established one is booked.
    """
    nights = occupancy.reviews_a_year(listings) * occupancy.nights_per_review(listings, settings)
    logs = nights.transform("log")
    levels = logs.groupby([listings["is_young"], listings["is_established"]]).transform("median")
    return np.asarray(logs - levels + logs[listings["is_established"]].median())


def _fit_segment(
    pool: pd.DataFrame, is_detailed: bool, settings: OccupancySettings
) -> tuple[UnlistedModel, pd.DataFrame]:
    is_established = pool["is_established"].to_numpy()
    listings = pool[is_established]
    encoding = _encoding(pool, is_detailed)
    columns = encoding.columns(pool)
    hosts = host_numbers(pool)
    weights = occupancy.share_of_year(pool).to_numpy() / np.sqrt(np.bincount(hosts)[hosts])
    log_price, log_rate = np.log([pool["recommended_price"], pool["nightly_rate"]])
    log_demand = _log_demand(pool, settings)
    log_revenue = log_rate + log_demand.clip(max=np.log(settings.max_booked_nights))

    def fit(rows: NDArray[np.bool_]) -> Regressions:
        known = (values[rows] for values in (columns, log_price, log_demand, log_revenue, weights))
        fitted = _fit_regressions(encoding, *known)
        errors = log_revenue - fitted.predict(columns, log_price)[1]
        fitted.revenue[0] += float(np.median(errors[rows & is_established]))
        return fitted

    folds = host_folds(pool, N_FOLDS)
    if np.bincount(folds[is_established]).max() > 0.9 * len(listings):  # nearly all one host's
        folds = is_established.cumsum() % N_FOLDS
    demand, typical = np.empty((len(pool), len(_BEND_QUANTILES))), np.empty(len(pool))
    for fold in np.unique(folds):
        rows = folds == fold
        demand[rows], typical[rows] = fit(~rows).predict(columns[rows], log_price[rows])
    regressions = fit(np.ones(len(pool), dtype=bool))
    estimates = demand[is_established], typical[is_established], log_price[is_established]
    model = _calibrated(encoding, regressions, listings, *estimates)
    figures = pd.DataFrame(model.figures(*estimates), listings.index, FORECAST_NAMES)
    return model, listings.join(figures).assign(fold=folds[is_established])


def _calibrated(
    encoding: Encoding,
    regressions: Regressions,
    listings: pd.DataFrame,
    demand: Floats,
    typical: Floats,
    log_price: Floats,
) -> UnlistedModel:
    """With nights and ranges that fit established listings' held-out estimates."""
    log_revenue = np.log(listings["revenue"].to_numpy())
    ones, nights = np.ones(len(listings)), listings["nights"].to_numpy()
    given = [Term(typical[:, None], 1, prior=1), Term(np.column_stack([log_price, demand]), 1)]
    tail = 0.1 * len(listings) / (len(listings) + 10)  # few listings understate their own spread
    low, high = (
        fit_linear(given, log_revenue, ones, _RANGE_SMOOTHING, q).tolist() for q in (tail, 1 - tail)
    )
    return UnlistedModel(
        encoding,
        regressions,
        nights=fit_linear([Term(demand, 1)], nights, ones, 10 * occupancy.YEAR).tolist(),
        low=low,
        high=high,
        nights_limits=[nights.min(), nights.max()],
    )


def _encoding(listings: pd.DataFrame, is_detailed: bool) -> Encoding:
    values = pd.DataFrame(traits_of(listings, is_detailed))
    values = values.loc[:, values.nunique() > 1]
    points = on_the_globe(listings)
    n_knots = min(_MOST_KNOTS, len(points) // _LISTINGS_PER_KNOT + 1)
    knots, _ = kmeans(points, points[:: len(points) // n_knots][:n_knots], thresh=1)
    widths = np.sort(cdist(knots, knots))[:, min(3, len(knots) - 1)].clip(_LEAST_KNOT_WIDTH_M)
    return Encoding(
        is_detailed,
        trait_names=list(values.columns),
        means=values.mean().tolist(),
        scales=values.std().clip(lower=_LEAST_SCALE).tolist(),
        amenities=traits.common_amenities(traits.amenity_sets(listings)) if is_detailed else [],
        knots=knots.tolist(),
        widths=widths.tolist(),
    )


def _fit_regressions(
    encoding: Encoding,
    columns: Floats,
    log_price: Floats,
    log_demand: Floats,
    log_revenue: Floats,
    weights: Floats,
) -> Regressions:
    names = encoding.trait_names
    own, amenities, knots = np.split(columns, np.cumsum([len(names), len(encoding.amenities)]), 1)
    is_rising = np.isin(names, traits.RISING_TRAITS)
    knot_penalty = _KNOT_PENALTY * max(knots.var(axis=0).sum(), 0.01)
    terms = [
        Term(own, _TRAIT_PENALTY, is_rising),
        Term(amenities, _AMENITY_PENALTY),
        Term(knots, knot_penalty, is_rising=False),
    ]
    to_demand = fit_linear(terms, log_demand, weights, _DEMAND_SMOOTHING).tolist()
    demand = linear(to_demand, columns)
    bends = np.quantile(demand, _BEND_QUANTILES)
    # Size sets revenue directly. The rest acts mostly through demand, so it is held back more.
    is_size = np.isin(names, traits.SIZE_TRAITS)
    terms = [
        Term(log_price[:, None], 5, prior=_USUAL_PRICE_ELASTICITY),
        Term(np.minimum(demand[:, None], bends), 3, prior=_USUAL_DEMAND_SLOPE),
        Term(own, np.where(is_size, _SIZE_PENALTY, _TRAIT_PENALTY), is_rising),
        Term(amenities, 2 * _AMENITY_PENALTY),
        Term(knots, 2 * knot_penalty, is_rising=False),
    ]
    to_revenue = fit_linear(terms, log_revenue, weights, _REVENUE_SMOOTHING).tolist()
    return Regressions(to_demand, bends.tolist(), to_revenue)
