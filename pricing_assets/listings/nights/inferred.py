"""The market's price curve where calendars have no prices: a fixed response to its demand."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from pricing_assets.algorithms.arrays import Floats
from pricing_assets.listings.nights import curves
from pricing_assets.listings.nights.demand import Demand
from pricing_assets.listings.nights.segments import MONTHLY
from pricing_assets.listings.nights.swing import Swing, learn_swing

# `python -m benchmarks.nights_fit` fits both.
COEFFICIENTS = {
    "season": 0.087,
    "weekday": 0.069,
    "weekend": 0.039,
    "event": 0.115,
    "lead_time": 0.043,
}
"""Log price per unit of each signal."""
SENSITIVITIES = {
    ("room_type", "Hotel room"): 0.95,
    ("room_type", "Shared room"): 0.82,
    ("stay", MONTHLY): 0.78,
}
"""How far a segment follows the market's season, weekday and events. Others follow it fully."""


def signals_of(demand: Demand, past_season: Floats | None, dates: pd.DatetimeIndex) -> pd.DataFrame:
    """A column for each of COEFFICIENTS."""
    # The calendar knows this year, but reviews are free of hosts' blocks: each gets half a say.
    season = demand.season if past_season is None else (demand.season + past_season) / 2
    return pd.DataFrame(
        {
            "season": season - season.mean(),
            "weekday": demand.weekday,
            "weekend": np.isin(dates.day_of_week, (4, 5)) - 2 / 7,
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


def _segments(market: Floats) -> tuple[pd.Index, Floats]:
    """The segments that follow the market more or less than others, and what they add to it."""
    names = pd.MultiIndex.from_tuples(list(SENSITIVITIES), names=["trait", "segment"])
    extra = np.outer(np.array(list(SENSITIVITIES.values())) - 1, [1, 1, 1, 0])
    return names, extra[:, :, None] * market


def fitted_to_city(
    market: Floats, dates: pd.DatetimeIndex, moves: pd.DataFrame
) -> tuple[Floats, pd.Index, Floats, Swing]:
    """`market` with a season as wide as the city's price `moves` show, its segments and swing.

    Monthly lets are a market of their own, so their season has its own size.
    """
    season, _, event, _ = market
    share = SENSITIVITIES["stay", MONTHLY]
    nightly = learn_swing(moves[moves["let_type"] != MONTHLY], dates, season, event)
    monthly = learn_swing(moves[moves["let_type"] == MONTHLY], dates, share * season, share * event)
    market = np.vstack([nightly.scale * season, market[1:]])
    names, segments = _segments(market)
    segments[names.get_loc(("stay", MONTHLY)), 0] = monthly.scale * share * season - market[0]
    return market, names, segments, nightly
