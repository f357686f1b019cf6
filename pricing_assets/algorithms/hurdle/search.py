"""Choosing both stages' shapes on time-ordered folds, and fitting them."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from pricing_assets.algorithms import cores
from pricing_assets.algorithms.arrays import Floats
from pricing_assets.algorithms.hurdle.stages import STAGES, Stage, first_trees, load_trees, predict
from pricing_assets.algorithms.hurdle.training import Hyperparameters, TrainingSet

# Folds are blocks of the calendar, so the searches of neighbouring days can share them.
_FOLD_DAYS, _LONG_FOLD_DAYS = 3, 6
_DAYS_FOR_LONG_FOLDS = 12  # of training, after which a few more change little
# The best of some hundred pairs of shapes gains about this many standard errors by luck alone.
_STANDARD_ERRORS = 2.5
_MIN_VALIDATION_DAYS = 4  # fewer say too little about a standard error

Model = tuple[int, Stage, Hyperparameters]
"""The day before which its rows end, its stage and its shape."""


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

    def longest(self, shape: Hyperparameters) -> Hyperparameters:
        """The shape to train in its place, as fewer trees are the first of more."""
        return replace(shape, n_trees=max(each.n_trees for each in self.shapes))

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
    a new day costs at most one fold, and gives exactly what starting afresh would.
    """

    def __init__(self, rows: TrainingSet, search: Search, known: Mapping[str, bytes]) -> None:
        self._rows, self._search, self._known = rows, search, known
        self._day_digests = rows.digests()
        self.validations: dict[int, Artifact] = {}
        """Each validated day's total log loss for every pair of shapes."""
        self._trained: dict[Model, Artifact] = {}
        self.kept: dict[Model, Artifact] = {}
        """The models that the next run may need."""

    def fit(self, days: Sequence[int]) -> list[Fit]:
        tuning_days = self._search.tuning_days
        self._validate(
            [seen for seen in self._day_digests if any(0 < d - seen <= tuning_days for d in days)]
        )
        choices = {day: self._choose_shapes(day) for day in days}
        ends = {day: self._long_fold_start(day) or day for day in days}
        self.kept |= self._train(
            [(ends[day], *choice) for day in days for choice in choices[day][0].items()]
        )
        return [
            Fit({s: self._model(ends[day], s, shapes[s]) for s in STAGES}, shapes, losses)
            for day, (shapes, losses) in choices.items()
        ]

    def _digest(self, end_day: int, *more: object) -> str:
        """Of the training rows that end before a day, and whatever else matters."""
        first_day = end_day - self._search.training_days
        rows = [digest for day, digest in self._day_digests.items() if first_day <= day < end_day]
        return hashlib.sha256(repr((self._search.penalty, rows, more)).encode()).hexdigest()

    def _choose_shapes(self, day: int) -> tuple[dict[Stage, Hyperparameters], dict[Stage, Floats]]:
        search, size = self._search, len(self._search.shapes)
        scores = [
            (np.frombuffer(result.content).reshape(size, size), self._clicks_on(seen))
            for seen, result in self.validations.items()
            if 0 < day - seen <= search.tuning_days
        ]
        (first, second), losses = _choose(scores, size)
        shapes = dict(zip(STAGES, (search.shapes[first], search.shapes[second]), strict=True))
        return shapes, {"classifier": losses[:, second], "regressor": losses[first]}

    def _train(self, models: Iterable[Model]) -> dict[Model, Artifact]:
        """The longest form of each. Shapes that share their rows share one matrix."""
        search = self._search
        wanted = dict.fromkeys((end, stage, search.longest(shape)) for end, stage, shape in models)
        due = defaultdict[tuple[int, Stage], dict[Hyperparameters, str]](dict)
        for end, stage, shape in wanted.keys() - self._trained.keys():
            if (digest := self._digest(end, stage, shape)) in self._known:
                self._trained[end, stage, shape] = Artifact(digest, self._known[digest])
            else:
                due[end, stage][shape] = digest

        def train(task: tuple[int, Stage]) -> None:
            from pricing_assets.algorithms.hurdle import boosting  # most days spare its import

            end, stage = task
            matrix = boosting.matrix(self._rows.between(end - search.training_days, end), stage)
            for shape, digest in due[task].items():
                content = boosting.train(matrix, shape, search.penalty)
                self._trained[end, stage, shape] = Artifact(digest, content)

        cores.in_parallel(train, sorted(due, reverse=True))  # those with most rows first
        return {model: self._trained[model] for model in wanted}

    def _model(self, end: int, stage: Stage, shape: Hyperparameters) -> Artifact:
        longest = self._trained[end, stage, self._search.longest(shape)]
        content = first_trees(longest.content, shape.n_trees)
        return Artifact(f"{longest.digest} {shape.n_trees}", content)

    def _clicks_on(self, day: int) -> float:
        return float(self._rows.between(day, day + 1).clicks.sum())

    def _long_fold_start(self, day: int) -> int | None:
        """None while the market is so young that every further day of training counts."""
        start = day - day % _LONG_FOLD_DAYS
        n_days = sum(0 < start - seen <= self._search.training_days for seen in self._day_digests)
        return start if n_days >= _DAYS_FOR_LONG_FOLDS else None

    def _validate(self, days: Sequence[int]) -> None:
        shapes = self._search.shapes
        starts = {day: self._long_fold_start(day) or day - day % _FOLD_DAYS for day in days}
        digests = {
            day: self._digest(start, shapes, self._day_digests[day])
            for day, start in starts.items()
            if start > min(self._day_digests)
        }
        due = [day for day, digest in digests.items() if digest not in self._known]
        models = self._train(product({starts[day] for day in due}, STAGES, shapes))
        trees = {key: load_trees(model.content) for key, model in models.items()}
        # The next export may add days to the newest folds, or restate them.
        newest = sorted({starts[day] for day in digests})[-2:]
        self.kept = self._train(product(newest, STAGES, shapes))

        def losses_on(day: int) -> bytes:
            rows, outputs = self._rows.between(day, day + 1), []
            for stage, begin in rows.starts().items():
                models = (trees[starts[day], stage, self._search.longest(s)] for s in shapes)
                cut = (m and m.first(s.n_trees) for m, s in zip(models, shapes, strict=True))
                outputs.append(np.array([predict(each, rows.features, begin) for each in cut]))
            chances, if_booked = outputs
            return _losses(chances, if_booked, rows.booked, rows.clicks).tobytes()

        found = dict(zip(due, cores.in_parallel(losses_on, due), strict=True))
        self.validations = {
            day: Artifact(digest, found.get(day) or self._known[digest])
            for day, digest in digests.items()
        }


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
