"""The depth curve of one tree, and the search over trees and depth, on held-out folds."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pricing_assets.algorithms.arrays import Floats, Integers, Singles
from pricing_assets.algorithms.forest.growing import grow_forest
from pricing_assets.algorithms.forest.predicting import staged_probabilities
from pricing_assets.algorithms.forest.trees import Forest
from pricing_assets.listings.bins.choice import choose_bins
from pricing_assets.listings.bins.edges import OUTSIDE
from pricing_assets.listings.bins.features import N_FAVOURED
from pricing_assets.listings.bins.settings import ForestSettings

# Scores are taken on an even sample of at most this many rows a fold; more would not change them.
_TRAINING_ROWS_SCORED = 3_000
_HELD_OUT_ROWS_SCORED = 20_000


@dataclass(frozen=True)
class ForestData:
    features: Floats
    bins: Integers
    """OUTSIDE for a listing that is only predicted."""
    folds: Integers
    host_sizes: NDArray[np.intp]
    """How many of the listings have the same host."""
    n_bins: int

    @property
    def labelled(self) -> NDArray[np.bool_]:
        return np.asarray(self.bins != OUTSIDE)


@dataclass(frozen=True)
class GridSearch:
    table: pd.DataFrame
    """The rows of forest_tuning."""
    n_trees: int
    max_depth: int
    probabilities: Singles
    """Of every listing, from the selected forest as fitted without the listing's fold."""
    baseline: Integers
    """The most common bin outside each listing's fold."""


def fit(
    data: ForestData, rows: NDArray[np.bool_], n_trees: int, depth: int, settings: ForestSettings
) -> Forest:
    """A forest on some of the listings; or, with one tree, a plain decision tree."""
    is_forest = n_trees > 1
    min_leaf = min(settings.forest_min_leaf, max(1, int(data.labelled.sum()) // 10))
    return grow_forest(
        data.features[rows],
        data.bins[rows],
        data.n_bins,
        n_trees=n_trees,
        max_depth=depth,
        min_leaf=min_leaf if is_forest else 1,
        max_draws=settings.forest_max_draws,
        row_weights=np.power(data.host_sizes[rows], -settings.forest_host_discount, dtype=float),
        n_favoured=N_FAVOURED,
        randomised=is_forest,
        seed=settings.forest_seed,
    )


def search(data: ForestData, settings: ForestSettings) -> GridSearch:
    """Each fold grows only the largest forest, and scores the others as parts of it."""
    sizes, depths = sorted(set(settings.forest_trees)), sorted(set(settings.forest_depths))
    baseline = np.empty_like(data.bins)
    forests = {}
    training_scores: list[Floats] = []
    held_out_scores: list[Floats] = []
    for fold in np.unique(data.folds):
        in_fold = data.folds == fold
        training, held_out = data.labelled & ~in_fold, data.labelled & in_fold
        baseline[in_fold] = np.bincount(data.bins[training]).argmax()
        tree = fit(data, training, 1, depths[-1], settings)
        forests[fold] = fit(data, training, sizes[-1], depths[-1], settings)
        for scores, rows, limit in (
            (training_scores, training, _TRAINING_ROWS_SCORED),
            (held_out_scores, held_out, _HELD_OUT_ROWS_SCORED),
        ):
            sample = _even_sample(rows, limit)
            features = data.features[sample]
            of_tree = staged_probabilities(tree, features, [1], depths)
            of_forests = staged_probabilities(forests[fold], features, sizes, depths)
            staged = np.concatenate([of_tree, of_forests])
            scores.append(_totals(staged, data.bins[sample], settings.forest_adjacent_credit))

    (train_accuracy, _), (accuracy, error) = _means(training_scores), _means(held_out_scores)
    table = pd.DataFrame(
        {
            "n_trees": np.repeat([1, *sizes], len(depths)),
            "max_depth": np.tile(depths, 1 + len(sizes)),
            "train_accuracy": train_accuracy,
            "validation_accuracy": accuracy,
            "baseline_accuracy": (baseline == data.bins)[data.labelled].mean(),
            "validation_error": error,
            "adjacent_credit": settings.forest_adjacent_credit,
        }
    )
    # Accuracy is too noisy to choose by, and blind to how far off a miss is.
    best = len(depths) + int(error[len(depths) :].argmin())
    table["is_selected"] = table.index == best
    n_trees, depth = int(table["n_trees"][best]), int(table["max_depth"][best])

    probabilities = np.empty((len(data.bins), data.n_bins), dtype=np.float32)
    for fold, forest in forests.items():
        in_fold = data.folds == fold
        staged = staged_probabilities(forest, data.features[in_fold], [n_trees], [depth])
        probabilities[in_fold] = staged[0, 0]
    return GridSearch(table, n_trees, depth, probabilities, baseline)


def _even_sample(rows: NDArray[np.bool_], limit: int) -> NDArray[np.intp]:
    positions = np.flatnonzero(rows)
    return positions[:: len(positions) // (limit + 1) + 1]


def _totals(staged: Singles, bins: Integers, adjacent_credit: float) -> Floats:
    """For each setting: its hits, its summed ranked probability score, and the number of rows."""
    hits = (choose_bins(staged, adjacent_credit) == bins).sum(axis=-1)
    gaps = staged.cumsum(axis=-1) - (bins[:, None] <= np.arange(staged.shape[-1]))
    errors = np.square(gaps).sum(axis=(-2, -1), dtype=np.float64)
    return np.array([hits.ravel(), errors.ravel(), np.full(hits.size, len(bins))])


def _means(totals: list[Floats]) -> tuple[Floats, Floats]:
    hits, errors, n_rows = np.sum(totals, axis=0)
    return hits / n_rows, errors / n_rows
