"""Plain round-number labels for an axis that holds logarithms."""

import numpy as np
from matplotlib.axis import Axis

_LADDERS = ((1, 1.25, 1.5, 2, 2.5, 3, 4, 5, 6, 8), (1, 1.5, 2, 3, 5, 7), (1, 2, 5), (1, 3), (1,))


def label_logarithms(axis: Axis, low: float, high: float, most: int = 6) -> None:
    """Put at most `most` ticks between two base-10 logarithms, as finely as fits."""
    decades = 10 ** np.arange(np.floor(low), np.ceil(high) + 1)
    for ladder in _LADDERS:
        values = np.outer(decades, ladder).ravel()
        values = values[(np.log10(values) >= low) & (np.log10(values) <= high)]
        if high <= 1.5 and low >= 0:  # small counts, or prices, of which only whole ones occur
            values = values[values % 1 == 0]
        if len(values) <= most:
            break
    values = values[:: len(values) // (most + 1) + 1]
    axis.set_ticks(np.log10(values), [f"{value:,.10g}" for value in values])
