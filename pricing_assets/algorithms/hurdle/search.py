"""Choosing both stages' shapes on time-ordered folds, and fitting them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
import xgboost as xgb

from pricing_assets.algorithms import cores
from pricing_assets.algorithms.arrays import Floats
from pricing_assets.algorithms.hurdle.stages import STAGES, Examples, Shape, Stage, predict, train

# Folds are blocks of the calendar, so the searches of neighbouring days can share them.
FOLD_DAYS = 3
# The best of some hundred pairs of shapes gains about this many standard errors by luck alone.
_STANDARD_ERRORS = 2.5
_MIN_VALIDATION_DAYS = 4  # fewer say too little about a standard error


def grid(
    trees: Sequence[int], rates: Sequence[float], depths: Sequence[int], leaves: Sequence[int]
) -> list[Shape]:
    """Every distinct combination, the most cautious first."""
    shapes = {
        Shape(n_trees, rate, depth, min(n_leaves, 2**depth))
        for n_trees, rate, depth, n_leaves in product(trees, rates, depths, leaves)
    }
    return sorted(
        shapes, key=lambda s: (s.n_trees * s.learning_rate, s.max_leaves, s.max_depth, s.n_trees)
    )


@dataclass(frozen=True)
class Plan:
    shapes: list[Shape]
    penalty: float
    training_days: int
    tuning_days: int

    @property
    def reach(self) -> int:
        """How many days before its forecast day a fit can need."""
        return self.training_days + self.tuning_days + FOLD_DAYS


@dataclass(frozen=True)
class Fit:
    boosters: dict[Stage, xgb.Booster | None]
    shapes: dict[Stage, Shape]
    losses: dict[Stage, Floats]
    """Validation log loss per click of each shape beside the other stage's choice; NaN if none."""


def fit_for_days(examples: Examples, plan: Plan, days: Sequence[int]) -> list[Fit]:
    """For each forecast day, the hurdle tuned and fitted on the days before it only."""
    seen = np.unique(examples.day)
    validated = [[int(d) for d in seen if day - plan.tuning_days <= d < day] for day in days]
    scores = _score_days(examples, plan, {day for each in validated for day in each})

    def fit(task: tuple[int, list[int]]) -> Fit:
        day, validation_days = task
        (first, second), losses = _choose([scores[d] for d in validation_days if d in scores], plan)
        shapes = dict(zip(STAGES, (plan.shapes[first], plan.shapes[second]), strict=True))
        past = examples.between(day - plan.training_days, day)
        return Fit(
            {stage: train(past.matrix(stage), shapes[stage], plan.penalty) for stage in STAGES},
            shapes,
            {"classifier": losses[:, second], "regressor": losses[first]},
        )

    return cores.in_parallel(fit, zip(days, validated, strict=True))


def _choose(scores: list[tuple[Floats, float]], plan: Plan) -> tuple[tuple[int, int], Floats]:
    """The best pair of shapes, and every pair's log loss per click.

    A pair is charged for the uncertainty of its daily gain over the most cautious pair, so where
    the trees have nothing to add, luck does not buy them a larger say.
    """
    if len(scores) < _MIN_VALIDATION_DAYS:
        return (0, 0), np.full((len(plan.shapes),) * 2, np.nan)
    daily = np.array([loss for loss, _ in scores])
    excess = daily - daily[:, :1, :1]
    charged = excess.mean(axis=0) + _STANDARD_ERRORS * excess.std(axis=0, ddof=1) / np.sqrt(
        len(scores)
    )
    first, second = np.unravel_index(charged.argmin(), charged.shape)
    return (int(first), int(second)), daily.sum(axis=0) / sum(clicks for _, clicks in scores)


def _score_days(
    examples: Examples, plan: Plan, days: Iterable[int]
) -> dict[int, tuple[Floats, float]]:
    """Each day's total log loss for every pair of shapes, and its clicks."""
    starts = sorted({day - day % FOLD_DAYS for day in days})
    starts = [start for start in starts if (examples.day < start).any()]
    tasks = list(product(starts, STAGES))
    outputs = cores.in_parallel(lambda task: _fold_outputs(examples, plan, *task), tasks)
    output = dict(zip(tasks, outputs, strict=True))

    scores = {}
    for start in starts:
        fold = examples.between(start, start + FOLD_DAYS)
        for day in np.unique(fold.day):
            rows = fold.day == day
            booked, clicks = fold.booked[rows], fold.clicks[rows]
            if_booked = output[start, "regressor"][:, rows]
            loss = [
                -np.log(chance * if_booked) @ booked
                - np.log1p(-chance * if_booked) @ (clicks - booked)
                for chance in output[start, "classifier"][:, rows]
            ]
            scores[int(day)] = np.array(loss), float(clicks.sum())
    return scores


def _fold_outputs(examples: Examples, plan: Plan, start: int, stage: Stage) -> Floats:
    """One stage's forecasts of a fold, a row per shape. Fewer trees are a prefix of more."""
    matrix = examples.between(start - plan.training_days, start).matrix(stage)
    fold = examples.between(start, start + FOLD_DAYS)
    most = max(shape.n_trees for shape in plan.shapes)
    longest = {shape: replace(shape, n_trees=most) for shape in plan.shapes}
    boosters = {shape: train(matrix, shape, plan.penalty) for shape in set(longest.values())}
    begin = fold.starts()[stage]
    return np.array(
        [
            predict(boosters[longest[shape]], fold.features, begin, shape.n_trees)
            for shape in plan.shapes
        ]
    )
