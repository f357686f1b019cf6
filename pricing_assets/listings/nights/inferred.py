"""The market's price curve where calendars have no prices: a fixed response to its demand."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from pricing_assets.algorithms.arrays import Floats
from pricing_assets.listings.nights import curves
from pricing_assets.listings.nights.demand import Demand

# Log price per unit of each signal. `python -m benchmarks.nights_accuracy --refit` fits them.
COEFFICIENTS = {"season": 0.1, "weekday": 0.06, "weekend": 0.04, "event": 0.1, "lead_time": 0.04}
SENSITIVITIES = {("stay", "monthly"): (1.0, 1.0, 1.0, 1.0)}
# Reviews count stays, and a count swings less widely than the odds of a booking.
_ODDS_PER_REVIEW = 1.5


def season_of(demand: Demand, past_season: Floats | None) -> Floats:
    """In log-odds. The calendar knows this year; reviews are not confused by lead time."""
    season: Floats = demand.season - demand.season.mean()
    return season if past_season is None else (season + _ODDS_PER_REVIEW * past_season) / 2


def signals_of(demand: Demand, past_season: Floats | None, dates: pd.DatetimeIndex) -> pd.DataFrame:
    """A column for each of COEFFICIENTS."""
    return pd.DataFrame(
        {
            "season": season_of(demand, past_season),
            "weekday": demand.weekday,
            "weekend": np.isin(dates.dayofweek, (4, 5)) - 2 / 7,
            "event": demand.event,
            "lead_time": curves.log_lead_time(len(dates)),
        }
    )


def infer_factors(
    signals: pd.DataFrame, coefficients: Mapping[str, float] = COEFFICIENTS
) -> Floats:
    """A row of log factors for each of FACTORS."""
    parts = signals * pd.Series(coefficients)
    return np.array(
        [parts["season"], parts["weekday"] + parts["weekend"], parts["event"], parts["lead_time"]]
    )


def infer_segments(market: Floats) -> tuple[pd.Index, Floats]:
    """The segments that follow the market more or less than others, and what they add to it."""
    names = pd.MultiIndex.from_tuples(list(SENSITIVITIES), names=["trait", "segment"])
    return names, (np.array(list(SENSITIVITIES.values()))[:, :, None] - 1) * market
