"""What curves over the nights of a calendar have in common: their terms, smoothing and events."""

from datetime import date

import numpy as np
import pandas as pd
from scipy import ndimage

from pricing_assets.algorithms.arrays import Floats
from pricing_assets.listings.nights.calendars import Flags, runs_of
from pricing_assets.listings.nights.tables import BASE_LEAD, BASE_NIGHTS, LEAD_OFFSET

YEAR_DAYS = 365.25
LOCKDOWNS = pd.date_range("2020-03-01", "2021-05-31")
_WHOLE_WEEKS = 364  # a year later, on the same weekday
SEASON_SD_DAYS = 14  # a convention, as are the lengths below
# Anything that lasts less than half of this stands out as an event, a month's festival included.
_MEDIAN_NIGHTS = 91
_BRIDGED_NIGHTS = 2
# Many hosts need some days' notice, and scraping takes days, so the first nights mislead.
UNRELIABLE_NIGHTS = 3


def log_lead_time(n_nights: int) -> Floats:
    """It averages 0 over the nights that a base price stands for."""
    return np.asarray(np.log((LEAD_OFFSET + np.arange(n_nights)) / BASE_LEAD))


def by_time_of_year(wanted: pd.DatetimeIndex, dates: pd.DatetimeIndex, curve: Floats) -> Floats:
    """A curve over `dates`, on any nights. One that it lacks is that of other years."""
    days, year = (wanted - dates[0]).days.to_numpy(), curve[:_WHOLE_WEEKS]
    repeated = np.interp(days, np.arange(len(year)), year, period=_WHOLE_WEEKS)
    own = curve[days.clip(0, len(curve) - 1)]
    return np.asarray(np.where(wanted.isin(dates), own, repeated))


def level_from(day: date, dates: pd.DatetimeIndex, curve: Floats) -> float:
    """The mean over the nights that the prices of a snapshot on `day` stand for."""
    return float(by_time_of_year(pd.date_range(day, periods=BASE_NIGHTS), dates, curve).mean())


def weekdays(dates: pd.DatetimeIndex) -> Floats:
    """A column for each night of the week."""
    return np.eye(7)[dates.day_of_week]


def harmonics(days: Floats, count: int) -> Floats:
    """Sines and cosines that repeat every year."""
    angles = np.outer(2 * np.pi * days / YEAR_DAYS, np.arange(1, count + 1))
    return np.hstack([np.sin(angles), np.cos(angles)])


def smooth(values: Floats, sd_days: float = SEASON_SD_DAYS) -> Floats:
    """A Gaussian moving average along the last axis."""
    return np.asarray(ndimage.gaussian_filter1d(values, sd_days), float)


def running_median(values: Floats) -> Floats:
    mirrored = np.pad(values, _MEDIAN_NIGHTS // 2, mode="symmetric")
    return np.asarray(
        np.median(np.lib.stride_tricks.sliding_window_view(mirrored, _MEDIAN_NIGHTS), axis=1)
    )


def find_events(is_raised: Flags, is_peak: Flags) -> Flags:
    """Runs of raised nights that contain a peak. A lull of a night or two does not end one."""
    is_raised = is_raised & (np.arange(len(is_raised)) >= UNRELIABLE_NIGHTS)
    for start, stop in spans(~is_raised):
        if start > 0 and stop < len(is_raised) and stop - start <= _BRIDGED_NIGHTS:
            is_raised[start:stop] = True
    is_event = np.zeros_like(is_raised)
    for start, stop in spans(is_raised):
        is_event[start:stop] = is_peak[start:stop].any()
    return is_event


def spans(flags: Flags) -> list[tuple[int, int]]:
    _, starts, stops = runs_of(flags[None])
    return list(zip(starts.tolist(), stops.tolist(), strict=True))


def poisson_regression(terms: Floats, counts: Floats, offset: Floats, penalty: Floats) -> Floats:
    """The coefficients of log(mean count) = offset + terms · coefficients, with a ridge penalty."""
    means = counts + 0.5
    fitted = np.log(means) - offset
    for _ in range(20):
        weights = information(means)
        working = fitted + np.minimum((counts - means) / means, 3)
        normal = (terms.T * weights) @ terms + np.diag(penalty)
        coefficients = np.linalg.solve(normal, (terms.T * weights) @ working)
        fitted = terms @ coefficients
        means = np.exp((offset + fitted).clip(-20, 20))
    return np.asarray(coefficients, float)


def information(means: Floats) -> Floats:
    """The precision of a negative binomial count's log: the busiest nights must not rule a fit."""
    return means / (1 + means / 30)
