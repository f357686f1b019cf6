"""How a year's nights and prices spread over its months, from market_calendar."""

from dataclasses import dataclass
from datetime import date
from typing import Self

import numpy as np
import pandas as pd

from pricing_assets.algorithms.arrays import Floats
from pricing_assets.warehouse.reader import Reader, sql_beside

LET_TYPES = ("nightly", "monthly")
_PRICED_NIGHTS = 28  # a snapshot's prices are those asked for about the next four weeks
_LOG_ODDS = np.linspace(-12, 12, 241)


@dataclass(frozen=True)
class Season:
    """The twelve whole months ahead. All nights are alike in a city without a calendar."""

    nights: pd.DataFrame
    """By date: `demand` as odds, and each let type's price level against the priced snapshot."""
    basis: str | None

    @classmethod
    def stored(cls, tables: Reader, today: date) -> Self:
        first = pd.offsets.MonthBegin().rollforward(pd.Timestamp(today))
        dates = pd.date_range(first, first + pd.DateOffset(years=1), inclusive="left")
        known = tables.frame(sql_beside(__file__, "season")).set_index("day_of_year")
        nights = known.reindex(100 * dates.month + dates.day).astype(float).set_axis(dates)
        basis = tables.value("SELECT mode(basis) FROM market_calendar")
        return cls(nights.interpolate(limit_direction="both").fillna(1), basis)

    def mean_level(self, let_type: str) -> float:
        """The price of the year's average booked night, against the priced snapshot's prices.

        It is that of a place with half its nights booked, so that more nights never lower a rate.
        """
        booked = self._booked(np.array([len(self.nights) / 2]))[0]
        return float(np.average(self.nights[let_type], weights=booked))

    def level_after(self, day: date, let_type: str) -> float:
        """What a snapshot of that time of year would find, against the priced snapshot."""
        days_later = (self.nights.index.to_series() - pd.Timestamp(day)).dt.days % 365.25
        return float(self.nights[let_type][days_later < _PRICED_NIGHTS].mean())

    @property
    def months(self) -> pd.DatetimeIndex:
        return pd.date_range(self.nights.index[0], periods=12, freq="MS")

    def by_month(self, nights: Floats, is_monthly: pd.Series) -> tuple[Floats, Floats]:
        """For each place's nights a year: those of each month, and its rate against their mean."""
        booked = self._booked(nights)
        levels = self.nights[list(LET_TYPES)].to_numpy().T[is_monthly.to_numpy(int)]
        starts = self.nights.index.searchsorted(self.months)
        shares, values = (
            np.add.reduceat(each / each.sum(axis=1, keepdims=True), starts, axis=1)
            for each in (booked, booked * levels)
        )
        return shares * nights[:, None], values / shares

    def _booked(self, nights: Floats) -> Floats:
        """Each night's chance. Demand multiplies the odds, so a busy month fills and no more."""

        def chances(log_odds: Floats) -> Floats:
            odds = np.exp(log_odds)[:, None] * self.nights["demand"].to_numpy()
            return np.asarray(odds / (1 + odds))

        return chances(np.interp(nights, chances(_LOG_ODDS).sum(axis=1), _LOG_ODDS))
