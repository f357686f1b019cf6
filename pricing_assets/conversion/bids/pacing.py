"""What the day may spend, and how far expected spend has lately been off."""

from dataclasses import dataclass
from datetime import date

import numpy as np

from pricing_assets.conversion.bids.settings import BidSettings
from pricing_assets.warehouse.reader import Reader, sql_beside

_GAIN = 0.2  # the share of a day's miss that is corrected; more would chase the days' own scatter
# Conventions: the most that spend is taken to be off by, and how far back misses count.
_LARGEST_MISS = 2.0
_MISS_DAYS = 28
# A miss on a month's last day cannot be made up for. This much of the budget covers one of 15%.
_RESERVE = 0.005


@dataclass(frozen=True)
class Pace:
    budget: float = np.inf
    set_by: str = "daily_budget"
    correction: float = 1.0
    """Actual ÷ expected spend, on recent days whose plans were followed."""


def pace(tables: Reader, day: date, settings: BidSettings) -> Pace:
    limits = {"daily_budget": settings.daily_budget or np.inf}
    if settings.monthly_budget:
        [(spent, share)] = tables.rows(sql_beside(__file__, "month_so_far"), day=day)
        limits["monthly_budget"] = max((1 - _RESERVE) * settings.monthly_budget - spent, 0) * share
    set_by = min(limits, key=lambda name: limits[name])
    misses = tables.rows(sql_beside(__file__, "spend_misses"), day=day, n_days=_MISS_DAYS)
    return Pace(limits[set_by], set_by, spend_correction([miss for (miss,) in misses]))


def spend_correction(misses: list[float]) -> float:
    """`misses` are actual ÷ expected spend before any correction, oldest first."""
    correction = 1.0
    for miss in misses:
        correction *= float(np.clip(miss / correction, 1 / _LARGEST_MISS, _LARGEST_MISS)) ** _GAIN
    return correction
