"""Axes that several conversion plots share."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, NullLocator


def label_days(panel: Axes, days: pd.Series) -> None:
    """At most four of the days as ticks, so that labels never collide or fall between days."""
    shown = pd.to_datetime(days).iloc[:: -(-len(days) // 4)]
    panel.set_xticks(shown.to_numpy(), list(shown.dt.strftime("%d %b")))


def log_rate_axis(panel: Axes, rates: Sequence[float] | pd.Series) -> None:
    """A logarithmic x axis with plain numbers."""
    decades = np.log10(np.max(rates) / np.min(rates))
    panel.set_xscale("log")
    panel.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if decades < 3 else (1,)))
    panel.xaxis.set_minor_locator(NullLocator())
    panel.xaxis.set_major_formatter("{x:g}")
