"""A city's factors by night, from prices where they vary and otherwise from demand."""

from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd

from pricing_assets.algorithms.arrays import Floats
from pricing_assets.listings.nights import inferred, observed
from pricing_assets.listings.nights.calendars import Calendar, Flags, sum_by_host
from pricing_assets.listings.nights.demand import Bookings, fit_demand
from pricing_assets.listings.nights.observed import VaryingPrices
from pricing_assets.listings.nights.tables import FACTORS

BASE_NIGHTS = 28
"""A listing's price in a snapshot stands for about this many nights from the scrape."""
_NO_BASIS = "other cities' weekends and lead times"


@dataclass(frozen=True)
class Factors:
    dates: pd.DatetimeIndex
    market: Floats
    """Log factors: a row for each of FACTORS, a column for each night."""
    segment_names: pd.Index
    segments: Floats
    """For each (trait, segment) of `segment_names`, what it adds to `market`."""
    is_event: Flags
    log_demand: Floats
    inferred_curve: Floats
    """The market's log factor as demand alone gives it."""
    basis: str


def fit_factors(
    calendar: Calendar, prices: VaryingPrices | None, past_season: Floats | None, priced_on: date
) -> Factors:
    """`priced_on` is the snapshot that the base prices come from."""
    dates = calendar.dates
    bookings = Bookings.count(calendar)
    demand = fit_demand(bookings, dates, past_season)
    signals = inferred.signals_of(demand, past_season, dates)
    market = inferred.infer_factors(signals)
    inferred_curve = market.sum(axis=0)
    if prices is None:
        evidence = {"availability": bookings.booked.any(), "reviews": past_season is not None}
        basis = " and ".join(name for name, is_found in evidence.items() if is_found) or _NO_BASIS
        is_event = demand.is_event
        names, segments = inferred.infer_segments(market)
    else:
        basis = "calendar prices"
        curve = observed.market_curve(prices, inferred_curve)
        is_event = observed.price_events(prices, curve, dates)
        market = observed.split(curve[None], dates, is_event)[0]
        # A lull within an event is no discount for the event, so it counts as season.
        market[[0, 2]] += np.outer([1, -1], market[2].clip(max=0))
        departures = observed.segment_curves(prices, curve)
        names, segments = departures.index, observed.split(departures.to_numpy(), dates, is_event)
    base = _base_nights(dates, priced_on)
    return Factors(
        dates,
        _anchored(market, base),
        names,
        _anchored(segments, base),
        is_event,
        signals[["season", "weekday", "event"]].sum(axis=1).to_numpy(),
        inferred_curve,
        basis,
    )


def _base_nights(dates: pd.DatetimeIndex, priced_on: date) -> slice | Flags:
    """The calendar's nights at the time of year that the base prices stand for."""
    days = (dates - pd.Timestamp(priced_on)).days.to_numpy()
    is_base = days % 365 < BASE_NIGHTS
    return is_base if abs(days[0]) > BASE_NIGHTS and is_base.any() else slice(BASE_NIGHTS)


def _anchored(log_factors: Floats, base: slice | Flags) -> Floats:
    """Shift season and lead time so that the nights which a base price stands for average 1."""
    season, weekday, event, lead_time = np.moveaxis(log_factors, -2, 0)
    season = season - (season + event)[..., base].mean(axis=-1, keepdims=True)
    lead_time = lead_time - lead_time[..., :BASE_NIGHTS].mean(axis=-1, keepdims=True)
    return np.stack([season, weekday, event, lead_time], axis=-2)


def market_rows(factors: Factors, calendar: Calendar, prices: VaryingPrices | None) -> pd.DataFrame:
    booked, still_open = calendar.looks_booked.sum(axis=0), calendar.is_open.sum(axis=0)
    hosts, counted = (
        (calendar.hosts, calendar.looks_booked)
        if prices is None
        else (prices.hosts, prices.is_priced)
    )
    return pd.DataFrame(
        {
            "date": factors.dates,
            "demand": np.exp(factors.log_demand).round(3),
            "booked_pct": (100 * pd.Series(booked) / (booked + still_open)).round(1),
            "price_factor": np.exp(factors.market.sum(axis=0)).round(4),
            **dict(zip(FACTORS, np.exp(factors.market).round(4), strict=True)),
            "is_event": factors.is_event,
            "basis": factors.basis,
            "n_hosts": (sum_by_host(hosts, np.ones(len(hosts)), counted) > 0).sum(axis=0),
        }
    )


def segment_rows(factors: Factors) -> pd.DataFrame:
    names = factors.segment_names.repeat(len(factors.dates))
    return names.to_frame(index=False).assign(
        date=np.tile(factors.dates, len(factors.segment_names)),
        **{name: np.exp(factors.segments[:, k]).round(4).ravel() for k, name in enumerate(FACTORS)},
    )
