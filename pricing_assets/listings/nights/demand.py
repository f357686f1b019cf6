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
_RAISED, _PEAK = (1.5, 1.5), (1.8, 3.0)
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


def fit_demand(bookings: Bookings, dates: pd.DatetimeIndex, past_season: Floats | None) -> Demand:
    """`past_season` is what reviews suggest, in log-odds. It tells lead time from season."""
    nights = np.arange(len(dates))
    is_reliable = (nights >= curves.UNRELIABLE_NIGHTS) & (nights < len(dates) - _CENSORED_NIGHTS)
    past = np.zeros(len(dates)) if past_season is None else past_season
    offset = np.log(bookings.open + 1) + past
    lead_time, weekday = _lead_time_and_weekday(bookings.booked, offset, dates, is_reliable)
    usual = np.exp(offset + lead_time + weekday)
    booked = np.where(is_reliable, bookings.booked, usual)

    # A running median ignores events. Once they are known, a moving average is more exact.
    ratios = (curves.smooth(booked, 2) + 0.5) / (curves.smooth(usual, 2) + 0.5)
    is_event = _events(booked, usual * curves.running_median(ratios), bookings.variance)
    for _ in range(2):
        weights = (is_reliable & ~is_event) * curves.information(usual) / usual
        prior = _SEASON_PRIOR * curves.smooth((~is_event).astype(float)) + 1e-9
        level = (curves.smooth(weights * booked) + prior) / (curves.smooth(weights * usual) + prior)
        is_event = _events(booked, usual * level, bookings.variance) & is_reliable
    # A rise that is under way when the calendar opens cannot be told from late bookings.
    is_event &= np.logical_or.accumulate(is_reliable & ~is_event)
    excess = np.log((booked + _EVENT_PRIOR) / (usual * level + _EVENT_PRIOR))
    return Demand(lead_time, past + np.log(level), weekday, is_event * excess.clip(0), is_event)


def _lead_time_and_weekday(
    booked: Floats, offset: Floats, dates: pd.DatetimeIndex, is_reliable: Flags
) -> tuple[Floats, Floats]:
    # One slope only: a curve that could bend would take the season for lead time.
    lead = np.column_stack([np.ones(len(dates)), np.log(np.arange(len(dates)) + 20)])
    week = curves.weekdays(dates)
    fitted = curves.poisson_regression(
        np.hstack([lead, week])[is_reliable],
        booked[is_reliable],
        offset[is_reliable],
        penalty=np.array([1e-3, 0.1, *[10.0] * 7]),
    )
    return (lead @ fitted[:2]).clip(-20, 20), week @ fitted[2:]


def _events(booked: Floats, expected: Floats, variance: Floats) -> Flags:
    # One host alone never gets past one standard error, however many flats it closes.
    errors = (booked - expected) / np.sqrt(np.maximum(variance, expected))
    is_raised, is_peak = (
        (booked >= ratio * expected) & (errors >= least) for ratio, least in (_RAISED, _PEAK)
    )
    return curves.find_events(is_raised, is_peak)
