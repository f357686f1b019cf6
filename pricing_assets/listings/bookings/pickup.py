"""The pickup forecast for all of a host's units together.

    final = books × kept + (rooms − books × kept) × filled

`kept` and `filled` are shares of past nights at the same lead time. Each is last year's around the
same date, drawn towards the recent one where nights are few, and moved by part of the change
since last year. docs/methods/bookings.md has the evidence for the constants.
"""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import ndimage, special

from pricing_assets.algorithms.arrays import Floats
from pricing_assets.listings.bookings.books import HORIZON, USUAL_LEAD_DAYS, Books

YEAR = 364  # so that weekdays match
# Chosen on the three real sets of reservations of `python -m benchmarks.bookings_accuracy`.
RECENT_HALF_LIFE = 180
_WINDOW_SD, _WINDOW_REACH = 5, 15
_CHANGE_HALF_LIFE, _CHANGE_KEPT, _CHANGE_FADES = 60, 0.5, 90
_RECENT_WEIGHT = 0.15
# In nights. Groups cancel together, so a share of cancellations needs many more.
_FILL_PRIOR, _KEPT_PRIOR, _USUAL_PRIOR = 100, 2000, 30
_USUAL_OCCUPANCY, _USUAL_KEPT = 0.6, 0.95  # conventions, for a host with no past at all


class Shares(NamedTuple):
    """For each night from the cut-off on."""

    kept: Floats
    filled: Floats


@dataclass(frozen=True)
class Pickup:
    """Arrays are by night and lead time. A forecast reads only nights before its cut-off."""

    books: Books
    season: Floats
    """By night, the market's log-odds of a booking against its average; zeros if not known."""
    _last_capacity: dict[bytes, Floats] = field(default_factory=dict)

    @cached_property
    def on_books(self) -> Floats:
        return self.books.by_lead(self._is_settled & ~self.books.nights["is_blocked"])

    @cached_property
    def stayed(self) -> Floats:
        """The part of `on_books` that was never cancelled."""
        return self.books.by_lead(self._is_settled & self.books.nights["is_confirmed"])

    @cached_property
    def final(self) -> Floats:
        return np.asarray((self.books.sold * self.books.is_settled).sum(axis=0))

    @cached_property
    def _is_settled(self) -> Floats:
        nights = self.books.nights
        return np.asarray(self.books.is_settled[nights["unit"], nights["night"]])

    @cached_property
    def _peaks(self) -> Floats:
        return np.maximum.accumulate(self.books.sold, axis=1)

    @cached_property
    def _blocked(self) -> Floats:
        return np.asarray((self.books.blocked * self.books.is_settled).sum(axis=0))

    def _rooms_known(self, cutoff: int) -> Floats:
        """A room type has the most rooms that it had sold at once by then."""
        rooms = self.books.rooms[:, 0]
        return rooms if cutoff >= self.books.today else self._peaks[:, cutoff].clip(1, rooms)

    def capacity(self, cutoff: int) -> Floats:
        """The rooms for sale of the units that took bookings that early."""
        rooms = self._rooms_known(cutoff)
        if (key := rooms.tobytes()) not in self._last_capacity:
            self._last_capacity.clear()
            self._last_capacity[key] = self._capacity(rooms)
        return self._last_capacity[key]

    def _capacity(self, rooms: Floats) -> Floats:
        units, leads, stop = self.books.units, np.arange(HORIZON), self.books.n_days
        first, others, watched, last = (
            units[name].to_numpy(np.int64)[:, None]
            for name in ("first_night", "rooms_from", "watched_from", "as_of")
        )
        steps = np.zeros((stop + 1, len(leads)))
        for since, count in ((first, 1), (np.maximum(first, others), rooms[:, None] - 1)):
            opens = np.maximum(since, watched + leads)
            for day, step in ((opens, count), (np.maximum(opens, last), -count)):
                np.add.at(steps, (day.clip(0, stop), leads), step)
        return np.asarray((steps.cumsum(axis=0)[:stop] - self._blocked[:, None]).clip(0))

    def shares(self, cutoff: int, n_nights: int, days_late: int = 0) -> Shares:
        """`days_late` is for a unit whose books are that much older than the cut-off."""
        leads = np.minimum(np.arange(n_nights) + days_late, HORIZON - 1)
        stayed = self.stayed[:cutoff, leads]
        free = (self.capacity(cutoff)[:cutoff, leads] - stayed).clip(0)
        added = np.minimum(self.final[:cutoff, None] - stayed, free)
        full, early = self._occupancy(cutoff), np.exp(-leads / USUAL_LEAD_DAYS)
        usual = full * (1 - early) / (1 - full * early)
        kept = _share(
            stayed, self.on_books[:cutoff, leads], _KEPT_PRIOR, 1 - (1 - _USUAL_KEPT) * (1 - early)
        )
        return Shares(kept, _share(added, free, _FILL_PRIOR, usual, self.season))

    def usual_occupancy(self, n_nights: int) -> Floats:
        """What the coming nights would end at, if nothing were known of their books."""
        today = self.books.today
        rooms = self.capacity(today)[:today, :1]
        sold = np.minimum(self.final[:today, None], rooms)
        sold, rooms = (np.repeat(each, n_nights, axis=1) for each in (sold, rooms))
        return _share(sold, rooms, _FILL_PRIOR, self._occupancy(today), self.season)

    def _occupancy(self, cutoff: int) -> float:
        weights = recency(cutoff, RECENT_HALF_LIFE)
        rooms = self.capacity(cutoff)[:cutoff, 0]
        sold = weights @ np.minimum(self.final[:cutoff], rooms)
        return float((sold + _USUAL_PRIOR * _USUAL_OCCUPANCY) / (weights @ rooms + _USUAL_PRIOR))


def recency(n_days: int, half_life: float) -> Floats:
    return np.asarray(0.5 ** (np.arange(n_days)[::-1] / half_life))


def around(values: Floats) -> Floats:
    """The sum over the nights around each, which itself has weight 1."""
    smooth = ndimage.gaussian_filter1d(
        values, _WINDOW_SD, axis=0, mode="constant", radius=_WINDOW_REACH
    )
    return np.asarray(smooth * _WINDOW_SD * np.sqrt(2 * np.pi))


def log_odds(share: Floats) -> Floats:
    return np.asarray(special.logit(np.clip(share, 1e-9, 1 - 1e-9)))


def _share(
    part: Floats, whole: Floats, prior: float, usual: Floats | float, season: Floats | None = None
) -> Floats:
    """Column k of the past nights is about the night k days after them."""
    cutoff, n_nights = part.shape
    ahead, weights = np.arange(n_nights), recency(cutoff, RECENT_HALF_LIFE)
    recent = (weights @ part + _USUAL_PRIOR * usual) / (weights @ whole + _USUAL_PRIOR)
    seasonal = recent
    if season is not None:
        then = (weights * season[:cutoff]) @ whole / (weights @ whole + _USUAL_PRIOR)
        seasonal = special.expit(log_odds(recent) + season[cutoff + ahead] - then)

    # Row t is what was seen around night t − YEAR.
    needed = slice(max(cutoff + n_nights - YEAR, 0) + _WINDOW_REACH)
    near_part, near_whole = (
        np.pad(around(each[needed]), ((YEAR, _WINDOW_REACH), (0, 0))) for each in (part, whole)
    )
    at = cutoff + ahead, ahead
    last_year = (near_part[at] + prior * seasonal) / (near_whole[at] + prior)

    foreseen = (near_part[YEAR:cutoff] + prior * recent) / (near_whole[YEAR:cutoff] + prior)
    lately = recency(cutoff, _CHANGE_HALF_LIFE)[YEAR:]
    actual, expected = (
        log_odds((lately @ each + prior * recent) / (lately @ whole[YEAR:] + prior))
        for each in (part[YEAR:], foreseen * whole[YEAR:])
    )
    change = _CHANGE_KEPT * 0.5 ** (ahead / _CHANGE_FADES) * (actual - expected)
    blend = (1 - _RECENT_WEIGHT) * (log_odds(last_year) + change)
    blend += _RECENT_WEIGHT * log_odds(seasonal)

    by_weekday = weights * ((np.arange(cutoff) - cutoff) % 7 == np.arange(7)[:, None])
    alike_part, alike_whole = ((by_weekday @ each)[ahead % 7, ahead] for each in (part, whole))
    on_weekday = (alike_part + prior * recent) / (alike_whole + prior)
    return np.asarray(special.expit(blend + log_odds(on_weekday) - log_odds(recent)))
