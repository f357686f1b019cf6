"""Fitting the recommender, so that no fold's models depend on the prices of that fold's hosts."""

from dataclasses import replace
from itertools import combinations_with_replacement

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray
from scipy import sparse

from pricing_assets.algorithms import cores
from pricing_assets.algorithms.arrays import Floats, Integers, Singles
from pricing_assets.algorithms.conformal import conformal_limits
from pricing_assets.algorithms.ridge import fit_ridges
from pricing_assets.algorithms.tree_ensemble import TreeEnsemble
from pricing_assets.listings.attributes.hosts import host_folds, host_numbers
from pricing_assets.listings.recommender.blend import HEAD_START, Blend, Inputs, Ridge, tree_inputs
from pricing_assets.listings.recommender.boosting import fit_price_trees, fit_spread_trees
from pricing_assets.listings.recommender.design import Block, blocks_of
from pricing_assets.listings.recommender.encoder import Encoded, Encoder, Values
from pricing_assets.listings.recommender.explaining import usual_listings
from pricing_assets.listings.recommender.features import TOPICS, features_of
from pricing_assets.listings.recommender.model import LEAST_LISTINGS, Manifest, Recommender
from pricing_assets.listings.recommender.ranges import COVERAGE, Ranges
from pricing_assets.listings.recommender.settings import RecommenderSettings
from pricing_assets.listings.recommender.stand_ins import StandIns
from pricing_assets.listings.recommender.surroundings import Sites

_LEAST_FOLDS = 3  # the ridges that feed the trees each go without two
_HOST_PRIOR = 0.2  # how far one host's prices stand from the market, as a standard deviation
_RIDGE_DISCOUNT = 0.6  # of recommender_host_discount, as the ridge has an effect for each host too
# These bound a very large city's time and memory. The local levels use every listing.
_MOST_ROWS_FOR_RIDGES, _MOST_ROWS_FOR_PRICES, _MOST_ROWS_FOR_SPREADS = 125_000, 80_000, 40_000
_LARGEST_LOCAL_ERROR = 0.8
_REACH_RANK, _REACH_QUANTILE, _REACH_SPACINGS, _WIDEST_REACH_M = 5, 0.99, 4, 50_000


def can_hold_out(listings: pd.DataFrame, n_folds: int) -> bool:
    folds = host_folds(listings, n_folds)
    return len(listings) >= LEAST_LISTINGS and len(np.unique(folds)) >= _LEAST_FOLDS


def fit_recommender(
    listings: pd.DataFrame,
    is_training: NDArray[np.bool_],
    splits_by_host: bool,
    settings: RecommenderSettings,
) -> Recommender:
    """Learn from the rows marked `is_training`, and size the ranges on all that have a price."""
    sites, site_of = Sites.of(listings)
    has_price = listings["price"].notna().to_numpy()
    priced = listings[has_price].reset_index(drop=True)
    is_training, site_of = is_training[has_price], site_of[has_price]
    location, neighbours = sites.around(priced, settings.recommender_neighbours)
    features, hosts = features_of(priced).join(location), host_numbers(priced)
    encoder, encoded = Encoder.fit(features, hosts)
    values = encoder.completed(encoded.stated)
    n_folds = settings.recommender_folds
    folds = host_folds(priced, n_folds)
    log_price = np.log(priced["price"].to_numpy())
    weights: Floats = np.bincount(hosts)[hosts].astype(float) ** -settings.recommender_host_discount
    sizes = pd.DataFrame({name: values[name] for name in encoder.sizes.names}, priced.index)
    stand_ins = StandIns.of(priced[is_training], features, sizes, folds[is_training])
    usual = usual_listings(encoder, encoded.stated)
    del priced, features, sizes, location  # in a large city, their texts take a gigabyte
    pa.default_memory_pool().release_unused()

    # Fold k's trees learn each listing from a ridge that saw neither its fold nor fold k.
    pairs = list(combinations_with_replacement(range(n_folds), 2))
    fit_without = np.empty((n_folds, n_folds), np.int64)
    for fit, (j, k) in enumerate(pairs):
        fit_without[j, k] = fit_without[k, j] = fit
    is_used = np.column_stack([is_training & ~np.isin(folds, pair) for pair in pairs])
    ridge_weights = np.where(is_used, weights[:, None] ** _RIDGE_DISCOUNT, 0.0)
    ridges = _fit_ridges(encoder, encoded, values, log_price, ridge_weights, hosts, settings)
    ridge = ridges.take(fit_without.diagonal())
    effects = np.empty((len(folds), n_folds, len(TOPICS)))

    def fill_effects(rows: slice) -> None:
        own = {name: each[rows] for name, each in values.items()}
        effects[rows] = ridges.effects(own, encoded.take(rows), fit_without[folds[rows]])

    cores.in_blocks(fill_effects, len(folds))

    # From here on, column k is how fold k sees each listing.
    is_used = is_used[:, fit_without.diagonal()]
    targets = log_price[:, None] - ridge.mean_log_price
    site_levels = _site_levels(targets, effects, is_used, site_of, len(sites.points))
    every_fold = np.tile(np.arange(n_folds), (len(folds), 1))
    levels = cores.in_blocks(
        lambda rows: neighbours.take(rows).local_levels(site_levels, every_fold[rows]), len(folds)
    )
    inputs = Inputs(values, effects, np.concatenate(levels), every_fold)

    def fit_trees(fold: int) -> TreeEnsemble:
        rows = _at_most(_MOST_ROWS_FOR_PRICES, is_used[:, fold])
        rest = targets[rows, fold] - HEAD_START * effects[rows, fold].sum(axis=1)
        matrix, n_monotone = tree_inputs(encoder, inputs, rows, fold)
        return fit_price_trees(matrix, n_monotone, rest, weights[rows], settings, seed=fold)

    is_simple = is_training.sum() < settings.recommender_simple_below
    is_simple |= np.ptp(log_price[is_training]) == 0
    trees = [] if is_simple else cores.in_parallel(fit_trees, range(n_folds))
    blend = Blend(ridge, trees, settings.recommender_ridge_share)

    own = np.arange(len(folds))[:, None], folds[:, None]
    held_out = Inputs(values, effects[own], inputs.local_levels[own], folds[:, None])
    ranges = _fit_ranges(blend, held_out, log_price, weights)
    gap = np.quantile(neighbours.spacing(_REACH_RANK)[is_training], _REACH_QUANTILE, method="lower")
    manifest = Manifest(
        settings=settings,
        splits_by_host=splits_by_host,
        reach_m=max(settings.recommender_reach_m, min(_REACH_SPACINGS * gap, _WIDEST_REACH_M)),
        limits=ranges.limits,
    )
    return Recommender(manifest, sites, site_levels, blend, ranges, stand_ins, usual)


def _at_most(count: int, is_chosen: NDArray[np.bool_]) -> Integers:
    """The chosen rows, or an even sample of them."""
    rows = np.flatnonzero(is_chosen)
    return rows[np.linspace(0, len(rows), count, False, dtype=int)] if len(rows) > count else rows


def _fit_ridges(
    encoder: Encoder,
    encoded: Encoded,
    values: Values,
    log_price: Floats,
    weights: Floats,
    hosts: Integers,
    settings: RecommenderSettings,
) -> Ridge:
    blocks = blocks_of(encoder)
    learned = _at_most(_MOST_ROWS_FOR_RIDGES, np.ones(len(hosts), bool))
    log_price, weights, number = log_price[learned], weights[learned], np.full(len(hosts), -1)
    number[learned] = np.arange(len(learned))

    def columns_of(block: Block) -> sparse.csc_array:
        rows, columns, cells = block.entries(values, encoded)
        kept = number[rows] >= 0
        places = number[rows[kept]].astype(np.int32), columns[kept].astype(np.int32)
        return sparse.csc_array((cells[kept], places), (len(learned), block.width), np.float32)

    matrix = sparse.csc_array(sparse.hstack(cores.in_parallel(columns_of, blocks), format="csc"))
    lower = np.concatenate([np.broadcast_to(block.lower, block.width) for block in blocks])
    if np.ptp(log_price) == 0:  # where everyone asks the same, nothing has a least worth
        lower = lower.clip(max=0)
    fits = fit_ridges(
        matrix,
        log_price,
        weights,
        hosts[learned],
        lower=lower,
        penalty=settings.recommender_ridge_penalty,
        group_scale=_HOST_PRIOR,
        robust_scale=settings.recommender_robust_scale,
    )
    column_means = matrix.T @ ((weights > 0) / np.count_nonzero(weights, axis=0))
    topics = np.repeat([TOPICS.index(b.topic) for b in blocks], [b.width for b in blocks])
    means = (fits.coefficients * column_means.T) @ np.eye(len(TOPICS))[topics]
    return Ridge(encoder, fits.coefficients, means, fits.intercepts + means.sum(axis=1))


def _site_levels(
    targets: Floats, effects: Floats, is_used: NDArray[np.bool_], site_of: Integers, n_sites: int
) -> Singles:
    """Each site's mean error of the ridge, and that plus the ridge's effect of location."""
    errors = (targets - effects.sum(axis=2)).clip(-_LARGEST_LOCAL_ERROR, _LARGEST_LOCAL_ERROR)
    return np.array(
        [
            pd.DataFrame(level).where(is_used).groupby(site_of).mean().reindex(range(n_sites)).T
            for level in (errors, errors + effects[..., TOPICS.index("location")])
        ],
        np.float32,
        order="C",
    )


def _fit_ranges(blend: Blend, held_out: Inputs, log_price: Floats, weights: Floats) -> Ranges:
    """Each fold's expected error is learned from the other folds' held-out errors."""
    encoder, rows = blend.ridge.encoder, np.arange(len(log_price))
    prices = cores.in_blocks(lambda own: blend.log_prices(held_out, rows[own]), len(rows))
    errors = log_price - np.concatenate(prices)

    def fit_spread(fold: int) -> TreeEnsemble:
        others = _at_most(_MOST_ROWS_FOR_SPREADS, held_out.folds[:, 0] != fold)
        matrix, n_monotone = tree_inputs(encoder, held_out, others, 0)
        return fit_spread_trees(matrix[:, n_monotone:], errors[others], weights[others])

    ranges = Ranges(cores.in_parallel(fit_spread, range(len(blend.trees))), (0, 0))
    expected = cores.in_blocks(
        lambda own: ranges.expected_errors(encoder, held_out, rows[own]), len(rows)
    )
    scaled = errors / np.concatenate(expected)
    return replace(ranges, limits=conformal_limits(scaled.round(9), COVERAGE))
