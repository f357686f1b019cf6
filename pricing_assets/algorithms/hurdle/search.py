"""Choosing both stages' shapes on time-ordered folds, and fitting them."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import product

import numpy as np
import xgboost as xgb

from pricing_assets.algorithms import cores
from pricing_assets.algorithms.arrays import Floats
from pricing_assets.algorithms.hurdle.stages import STAGES, Stage, load_trees, predict
from pricing_assets.algorithms.hurdle.training import Hyperparameters, TrainingSet, train

# Folds are blocks of the calendar, so the searches of neighbouring days can share them.
_FOLD_DAYS, _LONG_FOLD_DAYS = 3, 6
_DAYS_FOR_LONG_FOLDS = 12  # of training, after which a few more change little
# The best of some hundred pairs of shapes gains about this many standard errors by luck alone.
_STANDARD_ERRORS = 2.5
_MIN_VALIDATION_DAYS = 4  # fewer say too little about a standard error


def grid(
    trees: Sequence[int], rates: Sequence[float], depths: Sequence[int], leaves: Sequence[int]
) -> list[Hyperparameters]:
    """Every distinct combination, the most cautious first."""
    shapes = {
        Hyperparameters(n_trees, rate, depth, min(n_leaves, 2**depth))
        for n_trees, rate, depth, n_leaves in product(trees, rates, depths, leaves)
    }
    return sorted(
        shapes, key=lambda s: (s.n_trees * s.learning_rate, s.max_leaves, s.max_depth, s.n_trees)
    )


@dataclass(frozen=True)
class Search:
    shapes: list[Hyperparameters]
    penalty: float
    training_days: int
    tuning_days: int

    @property
    def reach(self) -> int:
        """How many days before its forecast day a fit can need."""
        return self.training_days + self.tuning_days + _LONG_FOLD_DAYS


@dataclass(frozen=True)
class Artifact:
    """A trained stage, or a day's validation losses."""

    digest: str
    """Of the rows and the settings that it follows from."""
    content: bytes
    """XGBoost's JSON, empty if there was nothing to train on; or an array of doubles."""


@dataclass(frozen=True)
class Fit:
    models: dict[Stage, Artifact]
    shapes: dict[Stage, Hyperparameters]
    losses: dict[Stage, Floats]
    """Validation log loss per click of each shape beside the other stage's choice; NaN if none."""


class Trainer:
    """Tunes and fits for any forecast day, on the days before it only.

    Every result is a pure function of its digest. One that is in `known` is not computed again, so
    a new day costs one fit and at most one fold, and gives exactly what starting afresh would.
    """

    def __init__(self, rows: TrainingSet, search: Search, known: Mapping[str, bytes]) -> None:
        self._rows, self._search, self._known = rows, search, known
        self._day_digests = rows.digests()
        self.validations: dict[int, Artifact] = {}
        """Each validated day's total log loss for every pair of shapes."""
        self.fold_models: dict[tuple[int, Stage], dict[Hyperparameters, Artifact]] = {}
        """By first day and stage, for the newest fold, which the next days may still fall in."""

    def fit(self, days: Sequence[int]) -> list[Fit]:
        tuning_days = self._search.tuning_days
        self._validate(
            [seen for seen in self._day_digests if any(0 < d - seen <= tuning_days for d in days)]
        )
        return cores.in_parallel(self._fit_day, days)

    def _digest(self, end_day: int, *more: object) -> str:
        """Of the training rows that end before a day, and whatever else matters."""
        first_day = end_day - self._search.training_days
        rows = [digest for day, digest in self._day_digests.items() if first_day <= day < end_day]
        parts = xgb.__version__, self._search.penalty, rows, more
        return hashlib.sha256(repr(parts).encode()).hexdigest()

    def _fit_day(self, day: int) -> Fit:
        search, size = self._search, len(self._search.shapes)
        scores = [
            (np.frombuffer(result.content).reshape(size, size), self._clicks_on(seen))
            for seen, result in self.validations.items()
            if 0 < day - seen <= search.tuning_days
        ]
        (first, second), losses = _choose(scores, size)
        shapes = dict(zip(STAGES, (search.shapes[first], search.shapes[second]), strict=True))
        models = {
            stage: self._models(day, stage, [shape])[shape] for stage, shape in shapes.items()
        }
        return Fit(models, shapes, {"classifier": losses[:, second], "regressor": losses[first]})

    def _models(
        self, day: int, stage: Stage, shapes: Iterable[Hyperparameters]
    ) -> dict[Hyperparameters, Artifact]:
        """A stage in each of these shapes, trained on the days before a day."""
        search, models = self._search, {}
        matrix = cache(lambda: self._rows.between(day - search.training_days, day).matrix(stage))
        for shape in dict.fromkeys(shapes):
            digest = self._digest(day, stage, shape)
            content = self._known.get(digest)
            if content is None:
                content = train(matrix(), shape, search.penalty)
            models[shape] = Artifact(digest, content)
        return models

    def _clicks_on(self, day: int) -> float:
        return float(self._rows.clicks[self._rows.day == day].sum())

    def _fold_start(self, day: int) -> int:
        start = day - day % _LONG_FOLD_DAYS
        n_days = sum(0 < start - seen <= self._search.training_days for seen in self._day_digests)
        return start if n_days >= _DAYS_FOR_LONG_FOLDS else day - day % _FOLD_DAYS

    def _validate(self, days: Sequence[int]) -> None:
        starts = {day: self._fold_start(day) for day in days}
        digests = {
            day: self._digest(start, self._search.shapes, self._day_digests[day])
            for day, start in starts.items()
            if start > min(self._day_digests)
        }
        newest = {starts[day] for day in sorted(digests)[-1:]}
        folds = newest | {starts[day] for day in digests if digests[day] not in self._known}
        tasks = list(product(sorted(folds), STAGES))
        results = dict(zip(tasks, cores.in_parallel(self._fit_fold, tasks), strict=True))
        self.fold_models = {task: results[task][0] for task in product(newest, STAGES)}
        outputs = {task: output for task, (_, output) in results.items()}
        for day, digest in digests.items():
            content = self._known.get(digest)
            if content is None:
                fold = self._rows.between(starts[day], starts[day] + _LONG_FOLD_DAYS)
                rows = fold.day == day
                chances, if_booked = (outputs[starts[day], stage][:, rows] for stage in STAGES)
                content = _losses(
                    chances, if_booked, fold.booked[rows], fold.clicks[rows]
                ).tobytes()
            self.validations[day] = Artifact(digest, content)

    def _fit_fold(self, task: tuple[int, Stage]) -> tuple[dict[Hyperparameters, Artifact], Floats]:
        """A stage's models, and a row of forecasts per shape. Fewer trees are a prefix of more."""
        (start, stage), shapes = task, self._search.shapes
        most = max(shape.n_trees for shape in shapes)
        longest = {shape: replace(shape, n_trees=most) for shape in shapes}
        models = self._models(start, stage, longest.values())
        trees = {shape: load_trees(model.content) for shape, model in models.items()}
        fold = self._rows.between(start, start + _LONG_FOLD_DAYS)
        begin = fold.starts()[stage]
        cut = ((own := trees[longest[s]]) and own.first(s.n_trees) for s in shapes)
        return models, np.array([predict(each, fold.features, begin) for each in cut])


def _losses(chances: Floats, if_booked: Floats, booked: Floats, clicks: Floats) -> Floats:
    """The total log loss of every classifier's output times every regressor's."""
    rates = (chance * if_booked for chance in chances)
    return np.array(
        [-(np.log(r) * booked + np.log1p(-r) * (clicks - booked)).sum(1) for r in rates]
    )


def _choose(scores: list[tuple[Floats, float]], n_shapes: int) -> tuple[tuple[int, int], Floats]:
    """The best pair of shapes, and every pair's log loss per click.

    A pair is charged for the uncertainty of its daily gain over the most cautious pair, so where
    the trees have nothing to add, luck does not buy them a larger say.
    """
    if len(scores) < _MIN_VALIDATION_DAYS:
        return (0, 0), np.full((n_shapes, n_shapes), np.nan)
    daily = np.array([loss for loss, _ in scores])
    excess = daily - daily[:, :1, :1]
    charged = excess.mean(axis=0) + _STANDARD_ERRORS * excess.std(axis=0, ddof=1) / np.sqrt(
        len(scores)
    )
    first, second = np.unravel_index(charged.argmin(), charged.shape)
    return (int(first), int(second)), daily.sum(axis=0) / sum(clicks for _, clicks in scores)
