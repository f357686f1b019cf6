"""Stays as arrays: what each unit has on each night, and what all had at each lead time."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pricing_assets.algorithms.arrays import Floats
from pricing_assets.warehouse.reader import Reader, sql_beside

Days = NDArray[np.int64]
HORIZON = 365
USUAL_LEAD_DAYS = 20
"""Where files do not say, lead times are exponential with this mean. Two real Airbnb hosts had 31%
and 50% of their nights on the books 14 days ahead, and 14% and 32% at 30 days."""
_HISTORY_DAYS = 4 * 365
_GOLDEN_RATIO = 0.6180339887  # its multiples spread evenly over 0 to 1
_NEVER = 10**6


@dataclass(frozen=True)
class Books:
    """Days count from the first night of any unit, and `today` is the newest file's."""

    units: pd.DataFrame
    """Its dates are days too. `watched_from` is that of the unit's first booking."""
    nights: pd.DataFrame
    """One row for each night of each stay or block. `unit` is a position in `units`."""
    origin: date
    today: int

    @classmethod
    def read(cls, tables: Reader) -> Self:
        [(first, today)] = tables.rows("SELECT min(first_night), max(as_of) FROM units")
        origin = max(first, date.fromordinal(today.toordinal() - _HISTORY_DAYS))
        units = tables.frame(
            "SELECT unit, listing_id, rooms, greatest(first_night - $origin, 0) AS first_night, "
            "coalesce(rooms_from - $origin, 0) AS rooms_from, as_of - $origin AS as_of "
            "FROM units ORDER BY unit",
            origin=origin,
        )
        stays = tables.large_frame(sql_beside(__file__, "dated_stays"), origin=origin)
        return cls.of(units, stays, origin)

    @classmethod
    def of(cls, units: pd.DataFrame, stays: pd.DataFrame, origin: date) -> Self:
        today = int(units["as_of"].max())
        stays = _with_likely_dates(stays, units["as_of"].to_numpy()[stays["unit"]])
        first_booking = stays[~stays["is_blocked"]].groupby("unit")["booked"].min()
        units = units.assign(watched_from=first_booking.reindex(units.index).fillna(today))
        first = stays["check_in"].clip(lower=0).to_numpy()
        lengths = (stays["check_out"].clip(upper=today + HORIZON).to_numpy() - first).clip(0)
        nights = stays.iloc[np.repeat(np.arange(len(stays)), lengths)].reset_index(drop=True)
        nights["night"] = np.arange(len(nights)) + np.repeat(
            first + lengths - lengths.cumsum(), lengths
        )
        return cls(units, nights, origin, today)

    @property
    def n_days(self) -> int:
        return self.today + HORIZON

    def dates(self, days: Days) -> NDArray[np.datetime64]:
        return np.datetime64(self.origin) + days

    def by_unit(self, chosen: Any, weights: Any = 1.0) -> Floats:
        """The sum over the chosen rows of `nights`, for each unit and night."""
        cells = self.nights["unit"].to_numpy() * self.n_days + self.nights["night"].to_numpy()
        shape = len(self.units), self.n_days
        sums = np.bincount(cells, np.where(chosen, weights, 0), shape[0] * shape[1])
        return np.asarray(sums, float).reshape(shape)

    @cached_property
    def sold(self) -> Floats:
        return self.by_unit(self.nights["is_confirmed"])

    @cached_property
    def rooms(self) -> Floats:
        return np.asarray(self.units["rooms"].to_numpy(float)[:, None])

    @cached_property
    def blocked(self) -> Floats:
        """Another channel's booking shows as a block too, and then the booking counts."""
        blocks = self.by_unit(self.nights["is_blocked"])
        return np.asarray(blocks.clip(0, (self.rooms - self.sold).clip(0)))

    @cached_property
    def for_sale(self) -> Floats:
        first, others = (
            np.arange(self.n_days) >= self.units[name].to_numpy()[:, None]
            for name in ("first_night", "rooms_from")
        )
        return np.asarray((first + (self.rooms - 1) * others - self.blocked).clip(0))

    @cached_property
    def is_settled(self) -> NDArray[np.bool_]:
        """For each unit and night, whether its files tell how the night ended."""
        return np.asarray(np.arange(self.n_days) < self.units["as_of"].to_numpy()[:, None])

    def by_lead(self, chosen: Any) -> Floats:
        """By night and lead time, the chosen rooms on the books at the end of that day."""
        nights = self.nights[chosen]
        night, width = nights["night"].to_numpy(), HORIZON + 1

        def edges(day: str) -> Floats:
            lead = (night - nights[day].to_numpy() + 1).clip(0, HORIZON)
            return np.bincount(night * width + lead, minlength=self.n_days * width).astype(float)

        return (edges("gone") - edges("booked")).reshape(-1, width).cumsum(axis=1)[:, :HORIZON]


def _with_likely_dates(stays: pd.DataFrame, as_of: Days) -> pd.DataFrame:
    """Give the usual lead times to stays without one, and cancel undated cancellations halfway."""
    evenly = (np.arange(1, len(stays) + 1) * _GOLDEN_RATIO) % 1
    likely = stays["check_in"] + np.ceil(USUAL_LEAD_DAYS * np.log(evenly))
    last_chance = np.minimum(stays["check_in"], as_of)
    booked = np.minimum(stays["booked"].fillna(likely), last_chance)
    gone = stays["gone"].fillna((booked + last_chance) // 2).clip(booked, last_chance)
    return stays.assign(
        is_dated=stays["booked"].notna(),
        booked=booked.astype(np.int64),
        gone=gone.mask(stays["is_confirmed"], _NEVER).astype(np.int64),
    )
