"""The rows that the stages learn from, and the shapes that they can take."""

import hashlib
from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from pricing_assets.algorithms.arrays import Floats, Integers
from pricing_assets.algorithms.hurdle.stages import PairDays
from pricing_assets.algorithms.pooling.shifts import measure_shifts

_SHOCK_SHARE = 2 / 3  # the rest stays, so that a pattern such as the weekday's can be learned


@dataclass(frozen=True)
class TrainingSet(PairDays):
    """Pair-days whose day has passed with at least one click, in order of day."""

    day: Integers
    clicks: Floats
    booked: Floats
    shock: Floats  # see `day_shocks`

    def between(self, first_day: int, end_day: int) -> Self:
        """The rows from one day up to, and without, another."""
        return self.take(slice(*np.searchsorted(self.day, [first_day, end_day])))

    def digests(self) -> dict[int, bytes]:
        """For each day, a hash of everything that its rows could teach."""
        found = {}
        for day in np.unique(self.day):
            rows = self.between(day, day + 1)
            parts = (getattr(rows, field.name).tobytes() for field in fields(rows))
            found[int(day)] = hashlib.sha256(b"".join(parts)).digest()
        return found


def day_shocks(day: Integers, rate: Floats, clicks: Floats, booked: Floats) -> Floats:
    """For each row, the market shift by which to excuse the pooled rate on its day.

    When a whole market jumps, trees find some feature that dates the rows and chase a move that
    the pooled rate has followed already. So most of it is put in the training start.
    """
    _, number = np.unique(day, return_inverse=True)
    shock, _ = measure_shifts(number, booked, clicks, rate, 0)
    return _SHOCK_SHARE * shock[number]


@dataclass(frozen=True)
class Hyperparameters:
    """One point of the search."""

    n_trees: int
    learning_rate: float
    max_depth: int
    max_leaves: int
