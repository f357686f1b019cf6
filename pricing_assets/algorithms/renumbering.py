"""Moving a model's arrays to a new numbering, when its pairs or groups gain members."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pricing_assets.algorithms.arrays import Integers


@dataclass(frozen=True)
class Renumbering:
    places: Integers
    """The new number of each earlier member."""
    count: int

    def of(self, values: NDArray[Any], fill: float = 0, axis: int = -1) -> NDArray[Any]:
        """The members' values along an axis in the new order, with `fill` for newcomers."""
        shape = list(values.shape)
        shape[axis] = self.count
        moved = np.empty(shape, values.dtype)
        old, new, kept = values.swapaxes(axis, -1), moved.swapaxes(axis, -1), self._n_kept
        new[..., :kept], new[..., kept:] = old[..., :kept], fill
        new[..., self.places[kept:]] = old[..., kept:]
        return moved

    @cached_property
    def _n_kept(self) -> int:
        """How many of the first members keep their numbers, and can be copied in one piece."""
        return int(np.append(self.places != np.arange(len(self.places)), True).argmax())
