"""Labels for the listings plots: users' names cut to fit, and round numbers on log axes."""

import numpy as np
from matplotlib.axis import Axis
from matplotlib.ticker import MaxNLocator

_LADDERS = ((1, 1.5, 2, 3, 5, 7), (1, 2, 5), (1, 3), (1,))
_NARROW_DECADES = 0.65  # over less than this, evenly spaced values read better


def shortened(name: str, most: int) -> str:
    return name if len(name) <= most else name[: most - 1] + "…"


def label_logarithms(
    axis: Axis, low: float, high: float, most: int = 6, whole: bool = True
) -> None:
    """Put at most `most` ticks between two base-10 logarithms, as finely as fits.

    `whole` keeps the ticks of a narrow axis to whole numbers where it can.
    """
    if high - low < _NARROW_DECADES:
        locator = MaxNLocator(most - 1, steps=[1, 2, 2.5, 5, 10], integer=whole, min_n_ticks=1)
        choices = [np.asarray(locator.tick_values(10**low, 10**high))]
    else:
        decades = 10 ** np.arange(np.floor(low), np.ceil(high) + 1)
        choices = [np.outer(decades, ladder).ravel() for ladder in _LADDERS]
    for choice in choices:
        # Counts are labelled too, and there is no such thing as 1.5 listings.
        values = choice[(choice >= 10**low) & (choice <= 10**high) & (choice != 1.5)]
        if len(values) <= most:
            break
    values = values[:: len(values) // (most + 1) + 1]
    axis.set_ticks(np.log10(values), [f"{value:,.10g}" for value in values])
