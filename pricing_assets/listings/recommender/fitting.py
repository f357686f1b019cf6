"""Fitting the recommender, so that no fold's models depend on the prices of that fold's hosts."""

from itertools import combinations_with_replacement

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pricing_assets.algorithms import cores
from pricing_assets.algorithms.arrays import Integers, Singles
from pricing_assets.algorithms.ridge import fit_ridges
from pricing_assets.listings.hosts import host_folds
from pricing_assets.listings.recommender.encoder import Encoder, Topics
from pricing_assets.listings.recommender.facts import facts_of
from pricing_assets.listings.recommender.fold import Fold, Ridge, Rows, by_topic, fit_stack
from pricing_assets.listings.recommender.market import Market
from pricing_assets.listings.recommender.model import LEAST_LISTINGS, Outline, Recommender
from pricing_assets.listings.recommender.ranges import Ranges
from pricing_assets.listings.recommender.settings import RecommenderSettings
from pricing_assets.listings.recommender.stand_ins import StandIns

_LEAST_FOLDS = 3  # the ridges that feed the trees each go without two
_HOST_PRIOR = 0.2  # how far one host's prices stand from the market, as a standard deviation
_RIDGE_DISCOUNT = 0.6  # of recommender_host_discount, as the ridge has an effect for each host too
_REACH_QUANTILE, _REACH_SPACINGS = 0.99, 4


def can_hold_out(listings: pd.DataFrame, n_folds: int) -> bool:
    folds = host_folds(listings, n_folds)
    return len(listings) >= LEAST_LISTINGS and len(np.unique(folds)) >= _LEAST_FOLDS


def fit_recommender(
    listings: pd.DataFrame,
    is_taught: NDArray[np.bool_],
    splits_by_host: bool,
    settings: RecommenderSettings,
) -> Recommender:
    """Learn from the listings that `is_taught`, and size the ranges on all that have a price."""
    market = Market.of(listings)
    has_price = listings["price"].notna().to_numpy()
    priced, is_taught = listings[has_price].reset_index(drop=True), is_taught[has_price]
    today = pd.to_datetime(priced["last_review"]).max()
    hosts = market.hosts_of(priced)
    around = market.surroundings(priced, hosts)
    facts = facts_of(priced, today).assign(**around)
    encoder = Encoder.fit(facts, hosts)
    rows = Rows(facts, hosts, encoder.encode(facts))
    folds = host_folds(priced, settings.recommender_folds)
    log_price = np.log(priced["price"].to_numpy(np.float32))
    weights = (np.bincount(hosts)[hosts] ** -settings.recommender_host_discount).astype(np.float32)

    is_simple = is_taught.sum() < settings.recommender_simple_below
    is_simple |= np.ptp(log_price[is_taught]) == 0
    models = _fit_folds(
        rows, encoder.topics, log_price, weights * is_taught, folds, is_simple, settings
    )

    members = [np.flatnonzero(folds == fold) for fold in range(len(models))]
    held_out = cores.in_parallel(
        lambda k: models[k].predict(rows.take(members[k]), encoder.topics, settings, explain=False),
        np.unique(folds),
    )
    order = np.concatenate(members)
    errors = log_price[order] - np.concatenate([part.log_price for part in held_out])
    clues = np.concatenate([part.clues for part in held_out])
    ranges = Ranges.fit(
        errors, clues, weights[order], folds[order], 0 if is_simple else len(models)
    )
    gap = facts["near_spacing"][is_taught].quantile(_REACH_QUANTILE, interpolation="lower")
    outline = Outline(
        settings=settings,
        today=None if pd.isna(today) else today.date(),
        splits_by_host=splits_by_host,
        reach_m=max(settings.recommender_reach_m, _REACH_SPACINGS * gap),
        limits=ranges.limits,
    )
    stand_ins = StandIns.of(priced, facts, hosts, folds)
    return Recommender(outline, market, encoder, stand_ins, models, ranges)


def _fit_folds(
    rows: Rows,
    topics: Topics,
    log_price: Singles,
    weights: Singles,
    folds: Integers,
    is_simple: bool,
    settings: RecommenderSettings,
) -> list[Fold]:
    """Fold k's trees learn each listing from a ridge that saw neither it nor fold k."""
    numbers = range(settings.recommender_folds)
    left_out = [
        (j, k) for j, k in combinations_with_replacement(numbers, 2) if j == k or not is_simple
    ]
    is_used = np.column_stack([~np.isin(folds, pair) & (weights > 0) for pair in left_out])
    ridges = fit_ridges(
        rows.design.ridge,
        log_price,
        is_used * weights[:, None] ** _RIDGE_DISCOUNT,
        rows.hosts,
        penalty=settings.recommender_ridge_penalty,
        group_scale=_HOST_PRIOR,
        robust_scale=settings.recommender_robust_scale,
    )
    column_means = rows.design.ridge.T @ (is_used / is_used.sum(axis=0)).astype(np.float32)

    def ridge_without(j: int, k: int) -> Ridge:
        fit = left_out.index((min(j, k), max(j, k)))
        coefficients = np.ascontiguousarray(ridges.coefficients[:, fit])
        usual = by_topic(column_means[None, :, fit], topics.ridge, coefficients)[0]
        return Ridge(coefficients, usual, ridges.intercepts[fit] + usual.sum())

    def fit_fold(k: int) -> Fold:
        ridge = ridge_without(k, k)
        if is_simple:
            return Fold(ridge, None)
        taught = np.flatnonzero((folds != k) & (weights > 0))
        training = rows.take(taught)
        effects = np.empty((len(taught), len(ridge.usual_effects)), np.float32)
        for j in np.unique(folds[taught]):
            own = np.flatnonzero(folds[taught] == j)
            effects[own] = ridge_without(j, k).effects(training.design.ridge[own], topics)
        target = log_price[taught] - ridge.usual_price
        return Fold(ridge, fit_stack(training, target, weights[taught], effects, settings, seed=k))

    return cores.in_parallel(fit_fold, numbers)
