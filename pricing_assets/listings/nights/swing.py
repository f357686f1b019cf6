"""How wide a city's season is, from how its prices moved between snapshots.

Demand gives the season's shape. Its size differs by city, so each move is taken to be
scale × the change in season + the change in events + a trend + noise.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from pricing_assets.algorithms.arrays import Floats
from pricing_assets.listings.attributes.lets import LET_TYPE_SQL
from pricing_assets.listings.nights import curves
from pricing_assets.listings.raw.tables import SAME_PLACE_DEGREES
from pricing_assets.warehouse.reader import Reader, sql_beside

# A log-normal prior with its mode at 1. Its 80% range, 0.7 to 2.7, is about that of the five
# downloads with prices by night, whose months swung 0.6 to 2.6 times as widely as demand implied.
_PRIOR_SD = 0.55
_SCALES = np.arange(1, 801) / 100
# Conventions, in log price: a year's trend, and the noise of a move, a host and a year.
_TREND, _TREND_SD = 0.02, 0.04
_MOVE_SD, _HOST_SD, _YEAR_SD = 0.02, 0.2, 0.03


@dataclass(frozen=True)
class Swing:
    """The season's size as a multiple of what demand implies, with its 80% range."""

    scale: float
    low: float
    high: float
    is_measured: bool
    """Whether any two snapshots lie in seasons that differ by more than the noise."""


def price_moves(tables: Reader) -> pd.DataFrame:
    select = sql_beside(__file__, "price_moves").format(let_type=LET_TYPE_SQL)
    moves = tables.frame(select, degrees=SAME_PLACE_DEGREES)
    first, last = curves.LOCKDOWNS[[0, -1]]
    return moves[(moves["later"] < first) | (moves["earlier"] > last)]


def learn_swing(
    moves: pd.DataFrame, dates: pd.DatetimeIndex, season: Floats, event: Floats
) -> Swing:
    """`moves` are one let type's. `season` and `event` are its log factors on `dates`."""

    def change(curve: Floats) -> Floats:
        before, after = (
            np.array([curves.level_from(day, dates, curve) for day in moves[name]])
            for name in ("earlier", "later")
        )
        return np.asarray(after - before)

    years = (moves["later"] - moves["earlier"]).dt.days.to_numpy() / curves.YEAR_DAYS
    noise = _MOVE_SD**2 + _HOST_SD**2 / moves["n_hosts"].to_numpy() + _YEAR_SD**2 * years
    precision = np.linalg.inv(np.diag(noise) + _TREND_SD**2 * np.outer(years, years))
    unexplained = moves["move"].to_numpy() - change(event) - _TREND * years
    errors = unexplained - np.outer(_SCALES, change(season))
    deviance = ((errors @ precision) * errors).sum(axis=1) + (np.log(_SCALES) / _PRIOR_SD) ** 2
    density = np.exp((deviance.min() - deviance) / 2)
    quantiles = np.searchsorted(density.cumsum() / density.sum(), [0.1, 0.5, 0.9])
    low, median, high = _SCALES[quantiles]
    # The prior's median is above 1, but a wider season fits unmeasured cities worse on average.
    is_measured = bool((change(season) ** 2 > noise).any())
    scale = median if is_measured else 1
    return Swing(scale, min(low, scale), max(high, scale), is_measured)
