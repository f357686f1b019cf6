"""The log price: a ridge, and boosted trees that correct it.

The trees take the ridge's effect for each topic, the plain numbers and the local price levels. They
are constrained to rise with every input that depends on a monotone number, so the blend does too.

Arrays have a row for each place and a column for each of the folds that price it.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from pricing_assets.algorithms.arrays import Floats, Integers, Singles
from pricing_assets.algorithms.tree_ensemble import MISSING, TreeEnsemble
from pricing_assets.listings.recommender.design import Block, blocks_of
from pricing_assets.listings.recommender.encoder import NUMBERS, Encoded, Encoder, Values
from pricing_assets.listings.recommender.features import LABELS, MONOTONE_TOPICS, TOPICS

HEAD_START = 0.7
"""The trees start from this share of the ridge; from all of it they only copy it."""

_LEAST_ROWS_TO_COMPILE = 5000  # with their what-ifs, these take longer than loading numba
_NOT_FOR_TREES = ("neighbourhood", "stay_level", "portfolio_level")


class Inputs(NamedTuple):
    """What is known of some places once the ridge has priced them."""

    values: Values
    effects: Floats
    """(places, folds, TOPICS): each topic's part in the log price, against the average listing."""
    local_levels: Floats
    folds: Integers


@dataclass(frozen=True)
class Ridge:
    """One row of each array for each fit."""

    encoder: Encoder
    coefficients: Singles
    mean_effects: Floats
    """Of each topic, among the training listings."""
    mean_log_price: Floats

    def take(self, fits: Integers) -> Self:
        return type(self)(
            self.encoder,
            self.coefficients[fits],
            self.mean_effects[fits],
            self.mean_log_price[fits],
        )

    def effects(self, values: Values, encoded: Encoded, fits: Integers) -> Floats:
        effects: Floats = -self.mean_effects[fits]
        for block, start in self._blocks:
            effects[..., TOPICS.index(block.topic)] += self._sum(
                block, start, values, encoded, fits
            )
        return effects

    def changes(
        self, before: Values, after: Values, encoded: Encoded, fits: Integers
    ) -> Mapping[int, Floats]:
        """How each topic's effect moves with the values. Only the blocks concerned are redone."""
        changed = {
            name
            for name, values in after.items()
            if values is not before[name] and not np.array_equal(values, before[name], True)
        }
        changes: dict[int, Floats] = {}
        for block, start in self._blocks:
            if block.inputs & changed:
                old, new = (self._sum(block, start, v, encoded, fits) for v in (before, after))
                topic = TOPICS.index(block.topic)
                changes[topic] = changes.get(topic, 0) + new - old
        return changes

    def _sum(
        self, block: Block, start: int, values: Values, encoded: Encoded, fits: Integers
    ) -> Floats:
        rows, columns, cells = block.entries(values, encoded)
        firsts = start + self.coefficients.shape[1] * fits.T
        terms = (cells * self.coefficients.take(first[rows] + columns) for first in firsts)
        return np.column_stack([np.bincount(rows, own, len(fits)) for own in terms])

    @cached_property
    def _blocks(self) -> list[tuple[Block, int]]:
        blocks = blocks_of(self.encoder)
        starts = np.cumsum([0, *(block.width for block in blocks)]).tolist()
        return [(b, start) for b, start in zip(blocks, starts, strict=False) if b.width]


def tree_inputs(
    encoder: Encoder, inputs: Inputs, rows: Integers, column: int
) -> tuple[Singles, int]:
    """The trees' matrix, and how many of its first columns the price must rise with.

    No other column depends on a monotone number.
    """
    values = inputs.values
    rising, free = np.split(inputs.effects[rows, column].T, [len(MONOTONE_TOPICS)])
    numbers = {name: NUMBERS[name] in MONOTONE_TOPICS for name in encoder.knots}
    labels = [n for n in LABELS if n not in _NOT_FOR_TREES and len(encoder.vocabulary[n]) > 1]
    monotone = [
        *(values[name][rows] for name, is_monotone in numbers.items() if is_monotone),
        *(*rising, rising.sum(axis=0), rising.sum(axis=0) + free.sum(axis=0)),
    ]
    others = [
        *(values[name][rows] for name, is_monotone in numbers.items() if not is_monotone),
        *(values[name][rows] for name in labels),
        *(*free, free.sum(axis=0), *inputs.local_levels[rows, column].T),
    ]
    matrix = np.array([*monotone, *others], np.float32)
    matrix[np.isnan(matrix)] = MISSING
    return matrix.T, len(monotone)


def by_fold(
    ensembles: list[TreeEnsemble],
    encoder: Encoder,
    inputs: Inputs,
    rows: Integers,
    free_only: bool = False,
) -> Floats:
    """What each of the places' folds predicts, from all inputs or from the free ones."""
    predict: Callable[[TreeEnsemble, Singles], Floats] = TreeEnsemble.predict
    if len(inputs.folds) >= _LEAST_ROWS_TO_COMPILE:
        from pricing_assets.algorithms import tree_walk

        predict = tree_walk.predict
    found = np.empty((len(rows), inputs.folds.shape[1]))
    for column, folds in enumerate(inputs.folds[rows].T):
        matrix, n_monotone = tree_inputs(encoder, inputs, rows, column)
        matrix = matrix[:, n_monotone * free_only :]
        for fold in np.unique(folds):
            found[folds == fold, column] = predict(ensembles[fold], matrix[folds == fold])
    return found


@dataclass(frozen=True)
class Blend:
    ridge: Ridge
    trees: list[TreeEnsemble]
    """One for each fold; none in a small city."""
    ridge_share: float

    def log_prices(self, inputs: Inputs, rows: Integers) -> Floats:
        """The mean over each place's folds."""
        total = inputs.effects[rows].sum(axis=2)
        if self.trees:
            trees = HEAD_START * total + by_fold(self.trees, self.ridge.encoder, inputs, rows)
            total = self.ridge_share * total + (1 - self.ridge_share) * trees
        return np.asarray((self.ridge.mean_log_price[inputs.folds[rows]] + total).mean(axis=1))
