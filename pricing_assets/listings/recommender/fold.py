"""The models that price one group of hosts: a ridge, and on top of it trees and a network."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
import xgboost as xgb
from scipy import sparse

from pricing_assets.algorithms import cores
from pricing_assets.algorithms.arrays import Integers, Singles
from pricing_assets.algorithms.network import Network, fit_network
from pricing_assets.listings.recommender.encoder import Design, Topics
from pricing_assets.listings.recommender.facts import TOPICS
from pricing_assets.listings.recommender.market import Sites
from pricing_assets.listings.recommender.settings import RecommenderSettings

LOCATION = TOPICS.index("location")

_STACKED_TOPICS = [LOCATION, LOCATION, *range(len(TOPICS))]  # two kriged levels, then the effects
_HEAD_START = 0.7  # the trees start from this share of the ridge; from all of it they only copy it
_STACKED_SCALE = 3  # brings kriged levels and effects to the size of the network's other inputs
_NETWORK_DISCOUNT = 1.3  # of recommender_host_discount, as the network has no effect for each host
_HOST_SHRINKAGE = 5  # the trees take a host's mean error as if it had this many more, all zero
_LISTINGS_FOR_ALL_TREES = 25_000
_LEAST_TREE_SHARE = 0.3
_LARGEST_SITE_ERROR = 0.8
TREE_PARAMETERS = {"max_bin": 64, "subsample": 0.8, "colsample_bynode": 0.3, "reg_lambda": 8}


class Ridge(NamedTuple):
    coefficients: Singles
    usual_effects: Singles
    """Each topic's mean effect among the training listings."""
    usual_price: Singles
    """The log price of a listing that is usual in every topic."""

    def effects(self, matrix: sparse.csr_array, topics: Topics) -> Singles:
        return by_topic(matrix, topics.ridge, self.coefficients) - self.usual_effects


def by_topic(matrix: sparse.csr_array | Singles, topics: Integers, weights: Singles) -> Singles:
    """Each row's weighted sum over the columns of each topic."""
    sums: Singles = matrix @ (np.eye(len(TOPICS), dtype=np.float32)[topics] * weights[:, None])
    return sums


class Rows(NamedTuple):
    """Listings as a fold takes them."""

    facts: pd.DataFrame
    hosts: Integers
    design: Design

    def take(self, rows: Integers) -> "Rows":
        return Rows(self.facts.iloc[rows], self.hosts[rows], self.design.take(rows))


class Prediction(NamedTuple):
    log_price: Singles
    clues: Singles
    """What the size of the error can be learned from."""
    effects: Singles
    """Each topic's part in the log price's distance from the usual."""


@dataclass(frozen=True)
class Stack:
    """What a city with enough listings has on top of the ridge."""

    sites: Sites
    trees: xgb.Booster
    network: Network
    usual_inputs: Singles
    """The mean of the network's inputs."""


@dataclass(frozen=True)
class Fold:
    ridge: Ridge
    stack: Stack | None

    def predict(
        self, rows: Rows, topics: Topics, settings: RecommenderSettings, explain: bool
    ) -> Prediction:
        """Unless asked to `explain`, which takes longer, the effects are the ridge's alone."""
        effects = self.ridge.effects(rows.design.ridge, topics)
        by_ridge = effects.sum(axis=1)
        if self.stack is None:
            return Prediction(self.ridge.usual_price + by_ridge, rows.design.trees, effects)
        trees, network = self.stack.trees, self.stack.network
        for_trees, dense = _inputs(rows, effects, self.stack.sites, settings)
        trees.set_param({"nthread": cores.available()})
        by_trees = _HEAD_START * by_ridge + trees.inplace_predict(for_trees)
        members = np.stack([by_ridge, network.predict(dense, rows.design.terms), by_trees])
        shares = [settings.recommender_ridge_share, settings.recommender_network_share]
        shares.append(1 - sum(shares))
        blend = sum(share * member for share, member in zip(shares, members, strict=True))
        clues = np.column_stack([for_trees, blend, members.std(axis=0)])
        if explain:
            of_network = network.effects(
                dense,
                rows.design.terms,
                self.stack.usual_inputs,
                np.concatenate([topics.dense, _STACKED_TOPICS, topics.terms]),
                len(TOPICS),
            )
            of_members = effects, of_network, _tree_effects(trees, for_trees, topics, effects)
            effects = np.average(of_members, axis=0, weights=shares).astype(np.float32)
        return Prediction(self.ridge.usual_price + blend, clues, effects)


def fit_stack(
    rows: Rows,
    target: Singles,
    weights: Singles,
    effects: Singles,
    settings: RecommenderSettings,
    seed: int,
) -> Stack:
    """`target` is the log price less the usual. `effects` are from ridges that did not see it."""
    errors = (target - effects.sum(axis=1)).clip(-_LARGEST_SITE_ERROR, _LARGEST_SITE_ERROR)
    levels = errors + effects[:, LOCATION]
    sites = Sites.of(rows.facts, rows.hosts, errors.astype(float), levels.astype(float))
    for_trees, dense = _inputs(rows, effects, sites, settings)
    terms = rows.design.terms
    network = fit_network(
        dense,
        terms,
        target,
        weights**_NETWORK_DISCOUNT,
        epochs=settings.recommender_network_epochs,
        robust_scale=settings.recommender_robust_scale,
        seed=seed,
    )
    rest = target - _HEAD_START * effects.sum(axis=1)
    trees = _fit_trees(for_trees, rest, weights, rows.hosts, settings, seed)
    usual_inputs = np.concatenate([dense.mean(axis=0), terms.mean(axis=0)], dtype=np.float32)
    return Stack(sites, trees, network, usual_inputs)


def _inputs(
    rows: Rows, effects: Singles, sites: Sites, settings: RecommenderSettings
) -> tuple[Singles, Singles]:
    """The trees' matrix, and the network's dense one."""
    kriged = sites.kriged(rows.facts, rows.hosts, settings.recommender_neighbours)
    stacked = np.hstack([kriged, effects], dtype=np.float32)
    return (
        np.column_stack([rows.design.trees, stacked, effects.sum(axis=1)]),
        np.hstack([rows.design.dense, _STACKED_SCALE * stacked]),
    )


def _tree_effects(
    trees: xgb.Booster, matrix: Singles, topics: Topics, of_ridge: Singles
) -> Singles:
    """By topic, head start included. Path contributions, as exact SHAP costs more than the fit."""
    data = xgb.DMatrix(matrix, nthread=cores.available())
    parts = trees.predict(data, pred_contribs=True, approx_contribs=True)
    columns = np.concatenate([topics.trees, _STACKED_TOPICS])
    effects = by_topic(parts[:, : len(columns)], columns, np.ones(len(columns), np.float32))
    # The last feature is the ridge's total. Where the trees make more or less of it than the ridge
    # did, its topics share the difference by their size.
    difference = parts[:, len(columns)] - (1 - _HEAD_START) * of_ridge.sum(axis=1)
    sizes = np.abs(of_ridge) + np.finfo(np.float32).tiny
    effects += of_ridge + difference[:, None] * (sizes / sizes.sum(axis=1, keepdims=True))
    return effects


def _fit_trees(
    matrix: Singles,
    target: Singles,
    weights: Singles,
    hosts: Integers,
    settings: RecommenderSettings,
    seed: int,
) -> xgb.Booster:
    def pseudo_huber(prediction: Singles, _: xgb.DMatrix) -> tuple[Singles, Singles]:
        # Reweighted least squares. XGBoost's own version uses the true curvature, which vanishes
        # for large errors and so takes wild steps.
        error = prediction - target
        curvature = weights / np.sqrt(1 + (error / settings.recommender_robust_scale) ** 2)
        # The part of an error that its host's listings share is the host's habit, not the place's.
        totals = np.bincount(hosts, curvature)[hosts] + _HOST_SHRINKAGE
        error -= np.bincount(hosts, curvature * error)[hosts] / totals
        return error * curvature, curvature * (1 - curvature / totals)

    threads = cores.available()
    parameters = TREE_PARAMETERS | {
        "eta": settings.recommender_learning_rate,
        "max_depth": settings.recommender_tree_depth,
        "min_child_weight": 3,
        "base_score": 0,
        "seed": seed,
        "nthread": threads,
    }
    share = np.clip(np.sqrt(len(target) / _LISTINGS_FOR_ALL_TREES), _LEAST_TREE_SHARE, 1)
    data = xgb.QuantileDMatrix(matrix, target, max_bin=TREE_PARAMETERS["max_bin"], nthread=threads)
    rounds = int(np.ceil(share * settings.recommender_trees))
    return xgb.train(parameters, data, rounds, obj=pseudo_huber)
