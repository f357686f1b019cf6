"""Recognising incomplete days from the figures alone."""

import numpy as np
import pandas as pd

from pricing_assets.algorithms.arrays import Floats
from pricing_assets.algorithms.bidding import STEEPEST_RESPONSE
from pricing_assets.warehouse.reader import Reader, sql_beside

# All of these are conventions.
_FEWEST_DAYS = 3  # to know what is usual
_PARTIAL = 0.6  # of the quietest day in the week before
_SHORT, _DEVIATIONS = 0.7, 4  # of the same weekday a week before, and beyond its usual scatter
_BELOW_YESTERDAY = 0.85  # or the week before was the odd one
_BUSY_CLICKS = 30
_YOUNG_DAYS = 3
_LOWEST_SHARE, _HIGHEST_SHARE = 0.2, 0.85  # lower is a break; higher is not worth a guess


def partial_days(tables: Reader, days: pd.DataFrame) -> pd.Series:
    """Whether each day lacks most of its clicks, as when an export is made in the morning.

    Two such days in a row are a real fall, and so is a day that only some advertisers lack, or one
    that lower bids explain.
    """
    clicks = days["n_clickouts"]
    quietest = clicks.shift().rolling(7, min_periods=_FEWEST_DAYS).min()
    limit = np.minimum(_PARTIAL * quietest, quietest - 4 * np.sqrt(quietest))
    # A weekday that is always quiet is not partial.
    week_before = clicks.set_axis(days["date"]).reindex(days["date"] - pd.Timedelta(days=7))
    week_before = week_before.set_axis(days.index)
    limit = np.fmin(limit, _PARTIAL * week_before).where(limit.notna())
    limit = np.fmax(limit, _steady_limit(clicks, week_before))
    limit *= _left_by_cuts(tables, days)
    is_low = clicks < limit
    stays_low = clicks.shift(-1) < np.fmax(limit, _SHORT * week_before.shift(-1))
    is_partial: pd.Series = is_low & ~stays_low & ~is_low.shift(fill_value=False)
    for place in np.flatnonzero(is_partial).tolist():
        is_partial.iloc[place] = _most_advertisers_are_low(tables, days["date"].iloc[place])
    return is_partial


def _left_by_cuts(tables: Reader, days: pd.DataFrame) -> pd.Series:
    """For each day, the least share of its clicks that the week's changes of bids may leave."""
    shares = tables.frame(sql_beside(__file__, "left_by_cuts"), steepest=STEEPEST_RESPONSE)
    logs = days[["date"]].merge(shares, how="left")["share"].astype(float).fillna(1).apply(np.log)
    left: pd.Series = logs.clip(upper=0).rolling(7, min_periods=1).sum().apply(np.exp)
    return left


def _steady_limit(clicks: pd.Series, week_before: pd.Series) -> pd.Series:
    """Where each week repeats the one before, even a busy day's first half can be told."""
    growth = (clicks / week_before).where(lambda ratio: ratio > 0).apply(np.log)
    earlier = growth.shift().rolling(14, min_periods=5)
    allowance = np.maximum(-np.log(_SHORT), _DEVIATIONS * earlier.std())
    limit: pd.Series = week_before * np.exp(np.minimum(earlier.median(), 0) - allowance)
    return limit.clip(upper=_BELOW_YESTERDAY * clicks.shift())


def _most_advertisers_are_low(tables: Reader, day: pd.Timestamp) -> bool:
    median = tables.value(
        sql_beside(__file__, "median_advertiser"),
        day=day.date(),
        busy=_BUSY_CLICKS,
    )
    return median is None or bool(median < _SHORT)


def guess_shares(tables: Reader, days: pd.DataFrame) -> Floats:
    """The shares known of the last days, youngest first; empty unless they are clearly short.

    Late bookings leave the last day lowest and each day before it higher. A fall that has lasted
    at one level for two days is taken as real. A partial last day says nothing, and is given the
    share of the day before it.
    """
    if days["age_days"].iloc[-1] > 0:
        return np.empty(0)
    if not days["is_partial"].iloc[-1]:
        return _short_days(tables, days)
    shares = _short_days(tables, days[:-1])
    return np.append(shares[:1], shares)


def _short_days(tables: Reader, days: pd.DataFrame) -> Floats:
    young = days.tail(min(_YOUNG_DAYS, max(len(days) - _FEWEST_DAYS, 0)))
    earlier = days.drop(young.index).query("not is_partial and n_clickouts > 0").tail(14)
    if young.empty or len(earlier) < 2:
        return np.empty(0)
    rates = np.log((earlier["n_bookings"] + 0.5) / earlier["n_clickouts"])
    scatter = max(float(rates.std()), 0.03)
    recent = tables.frame(sql_beside(__file__, "recent_shortfall"), first_day=young["date"].min())
    recent = recent.set_index("date").reindex(
        pd.date_range(young["date"].min(), young["date"].max())[::-1]
    )
    # Idle traffic lowers the rate, but not the number of bookings.
    counts = young.set_index("date")["n_bookings"].reindex(recent.index)
    is_short = (counts < _HIGHEST_SHARE * earlier["n_bookings"].median()).to_numpy()
    shares = recent["share"].to_numpy()
    errors = np.sqrt(scatter**2 + recent["variance"].to_numpy())
    shortfall = -np.log(np.maximum(shares, 1e-9)) / errors
    if young["is_partial"].iloc[-1] or not (
        is_short[0] and _LOWEST_SHARE < shares[0] < _HIGHEST_SHARE and shortfall[0] > 3.5
    ):
        return np.empty(0)
    n_short = int(np.cumprod(shortfall > 1).sum())
    if n_short > 1 and np.log(shares[1] / shares[0]) < errors[0]:
        return np.empty(0)
    return np.asarray(np.maximum.accumulate(shares[:n_short]).round(4))
