"""Axes and labels that several conversion plots share."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_ID_LENGTH = 18


def short_id(id_: str) -> str:
    """Long ids often differ only at their ends, and a cut one must not pass for another id."""
    half = _ID_LENGTH // 2
    return id_ if len(id_) <= _ID_LENGTH else f"{id_[: half - 1]}…{id_[-half:]}"


def say_instead(panel: Axes, words: str) -> None:
    """Explain a panel that has nothing to draw."""
    panel.set_xticks([])
    panel.text(0.5, 0.5, words, ha="center", transform=panel.transAxes)


def label_days(panel: Axes, days: pd.Series, most: int = 4) -> None:
    """A few of the days as ticks, so that labels never collide or fall between days."""
    shown = pd.to_datetime(days).iloc[:: math.ceil(len(days) / most)]
    panel.set_xticks(shown.to_numpy(), list(shown.dt.strftime("%d %b")))


def log_rate_axis(panel: Axes, rates: Sequence[float] | pd.Series) -> None:
    """A logarithmic x axis with plain numbers."""
    from matplotlib.ticker import LogLocator, NullLocator

    decades = np.log10(np.max(rates) / np.min(rates))
    panel.set_xscale("log")
    panel.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if decades < 3 else (1,)))
    panel.xaxis.set_minor_locator(NullLocator())
    panel.xaxis.set_major_formatter("{x:g}")
