"""Demand by night, from the nights that look booked.

The log-odds that a night is booked fall with lead time. What is left of them is split into
weekday, season and events.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from pricing_assets.algorithms.arrays import Floats
from pricing_assets.listings.nights import curves
from pricing_assets.listings.nights.calendars import Calendar, Flags, host_weights, sum_by_host

# Bookings added to both sides of a ratio, which pulls a thinly booked night towards its usual.
_SEASON_PRIOR, _EVENT_PRIOR = 2.0, 3.0
# The odds against the season's, and the standard errors, of a raised night and of an event's peak.
_RAISED, _PEAK = (1.3, 1.5), (1.6, 3.0)
# A stay that reaches the calendar's last night looks like the end of the sale, and is not counted.
_CENSORED_NIGHTS = 7


@dataclass(frozen=True)
class Bookings:
    """Listings on each night, weighted by host."""

    booked: Floats
    open: Floats
    variance: Floats
    """Of `booked`, taking each host's listings to move together."""

    @classmethod
    def count(cls, calendar: Calendar, among: Flags | None = None) -> Self:
        counted = calendar.is_open.any(axis=1) & (True if among is None else among)
        if not counted.any():
            return cls(*np.zeros((3, len(calendar.dates))))
        hosts = calendar.hosts[counted]
        weights = host_weights(hosts)
        booked = sum_by_host(hosts, weights, calendar.looks_booked[counted])
        return cls(
            booked.sum(axis=0, dtype=float),
            np.einsum("l,ln->n", weights, calendar.is_open[counted]),
            (booked**2).sum(axis=0, dtype=float),
        )


@dataclass(frozen=True)
class Demand:
    """The terms add up to the log-odds that a night is booked."""

    lead_time: Floats
    season: Floats
    weekday: Floats
    event: Floats
    is_event: Flags


def fit_demand(bookings: Bookings, dates: pd.DatetimeIndex) -> Demand:
    nights = np.arange(len(dates), dtype=float)
    is_reliable = (nights >= curves.UNRELIABLE_NIGHTS) & (nights < len(dates) - _CENSORED_NIGHTS)
    lead_time, weekday = _lead_time_and_weekday(bookings, dates, is_reliable)
    usual = np.exp(lead_time + weekday) * (bookings.open + 1)
    booked = np.where(is_reliable, bookings.booked, usual)

    # A running median ignores events. Once they are known, a moving average is more exact.
    season = curves.running_median(
        (curves.smooth(booked, 2) + 0.5) / (curves.smooth(usual, 2) + 0.5)
    )
    for _ in range(3):
        is_event = _events(booked, usual * season, bookings.variance, is_reliable)
        weights = (is_reliable & ~is_event) * curves.information(usual) / usual
        prior = _SEASON_PRIOR * curves.smooth((~is_event).astype(float)) + 1e-9
        season = (curves.smooth(weights * booked) + prior) / (
            curves.smooth(weights * usual) + prior
        )
    excess = np.log((booked + _EVENT_PRIOR) / (usual * season + _EVENT_PRIOR))
    return Demand(lead_time, np.log(season), weekday, is_event * excess.clip(0), is_event)


def _lead_time_and_weekday(
    bookings: Bookings, dates: pd.DatetimeIndex, is_reliable: Flags
) -> tuple[Floats, Floats]:
    """A calendar ends in the season in which it starts, so what differs there is lead time."""
    nights = np.arange(len(dates), dtype=float)
    lead = np.column_stack([np.ones(len(dates)), np.log(nights + 7), nights / 100])
    week = curves.weekdays(dates)
    terms = np.hstack([lead, week, curves.harmonics(nights, 1)])
    penalty = np.array([1e-3, 0.1, 0.1, *[10.0] * 7, 10.0, 10.0])
    offset = np.log(bookings.open + 1)
    fitted = curves.poisson_regression(
        terms[is_reliable], bookings.booked[is_reliable], offset[is_reliable], penalty
    )
    return (lead @ fitted[:3]).clip(-20, 20), week @ fitted[3:10]


def _events(booked: Floats, expected: Floats, variance: Floats, is_reliable: Flags) -> Flags:
    # One host alone never gets past one standard error, however many flats it closes.
    errors = (booked - expected) / np.sqrt(np.maximum(variance, expected))
    is_raised, is_peak = (
        is_reliable & (booked >= ratio * expected) & (errors >= least)
        for ratio, least in (_RAISED, _PEAK)
    )
    return curves.find_events(is_raised, is_peak)
