"""From the probabilities of ordered bins to one bin."""

import numpy as np
from numpy.typing import NDArray

from pricing_assets.algorithms.arrays import Singles


def choose_bins(probabilities: Singles, adjacent_credit: float) -> NDArray[np.intp]:
    """The bin worth most, if the right one earns 1 and either neighbour `adjacent_credit`."""
    worth = probabilities.copy()
    worth[..., 1:] += adjacent_credit * probabilities[..., :-1]
    worth[..., :-1] += adjacent_credit * probabilities[..., 1:]
    # A bin that no tree votes for can tie when the credit is 1; it must not win.
    return np.asarray(np.where(probabilities > 0, worth, 0).argmax(axis=-1))
