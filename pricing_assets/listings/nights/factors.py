"""A city's factors by night, from prices where they vary and otherwise from demand."""

from dataclasses import dataclass, replace
from datetime import date

import numpy as np
import pandas as pd

from pricing_assets.algorithms.arrays import Floats
from pricing_assets.listings.nights import curves, inferred, observed
from pricing_assets.listings.nights.calendars import Calendar, Flags, read_calendar, sum_by_host
from pricing_assets.listings.nights.demand import Bookings, fit_demand
from pricing_assets.listings.nights.observed import VaryingPrices
from pricing_assets.listings.nights.reviews import review_counts, review_season
from pricing_assets.listings.nights.swing import Swing, price_moves
from pricing_assets.listings.nights.tables import BASE_NIGHTS, DATED_FACTORS, FACTORS
from pricing_assets.warehouse.reader import Reader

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
    swing: Swing | None
    """None where calendar prices show the season itself."""


@dataclass(frozen=True)
class Market:
    """A city's factors for its coming year, and what they were fitted on."""

    factors: Factors
    calendar: Calendar
    prices: VaryingPrices | None
    past_season: Floats | None


def fit_market(tables: Reader) -> Market | None:
    """None without a calendar. It reads only the raw tables."""
    if (calendar := read_calendar(tables)) is None:
        return None
    prices = VaryingPrices.of(calendar)
    past_season = review_season(review_counts(tables, calendar), calendar.dates)
    factors = _fit_factors(calendar, prices, past_season, price_moves(tables))
    [(priced_on, newest)] = tables.rows(
        "SELECT max(snapshot_date) FILTER (n_usable > 0), max(snapshot_date) "
        "FROM listing_files WHERE is_trusted"
    )
    if newest > calendar.snapshot_date:
        factors = _carried(factors, newest)
    return Market(_anchored(factors, priced_on), calendar, prices, past_season)


def _fit_factors(
    calendar: Calendar,
    prices: VaryingPrices | None,
    past_season: Floats | None,
    moves: pd.DataFrame,
) -> Factors:
    """On the calendar's own nights, at no particular level. `moves` is from `price_moves`."""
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
        market, names, segments, swing = inferred.fitted_to_city(market, dates, moves)
    else:
        basis, swing = "calendar prices", None
        curve = observed.market_curve(prices, inferred_curve)
        is_event = observed.price_events(prices, curve, dates)
        market = observed.split(curve[None], dates, is_event)[0]
        # A lull within an event is no discount for the event, so it counts as season.
        market[[0, 2]] += np.outer([1, -1], market[2].clip(max=0))
        departures = observed.segment_curves(prices, curve)
        names, segments = departures.index, observed.split(departures.to_numpy(), dates, is_event)
    log_demand = signals[["season", "weekday", "event"]].sum(axis=1).to_numpy()
    return Factors(
        dates, market, names, segments, is_event, log_demand, inferred_curve, basis, swing
    )


def _carried(factors: Factors, first: date) -> Factors:
    """The factors for the year from `first`, which is after their calendar was taken.

    A night past the calendar's end is like that of a year before. An event may not come again, or
    not on those dates, so its premium is spread over the season around it.
    """
    old, dates = factors.dates, pd.date_range(first, periods=365)
    is_known = dates.isin(old)

    def moved(curve: Floats) -> Floats:
        return curves.by_time_of_year(dates, old, curve)

    def moved_parts(parts: Floats) -> Floats:
        season, weekday, event, _ = parts
        return np.array(
            [
                np.where(is_known, moved(season), moved(curves.smooth(season + event))),
                np.resize(weekday[:7], 7)[(dates - old[0]).days % 7],
                is_known * moved(event),
                lead_time_slope(parts) * curves.log_lead_time(len(dates)),
            ]
        )

    return replace(
        factors,
        dates=dates,
        market=moved_parts(factors.market),
        segments=np.reshape([*map(moved_parts, factors.segments)], (-1, len(FACTORS), len(dates))),
        is_event=dates.isin(old[factors.is_event]),
        log_demand=moved(factors.log_demand),
        basis=f"{factors.basis}, carried forward from {old[0]:%B %Y}",
    )


def _anchored(factors: Factors, priced_on: date) -> Factors:
    """Shift the season so that the nights which the prices of `priced_on` stand for average 1."""
    dates = factors.dates
    # A scrape takes some days, so its calendar starts near its date rather than on it.
    first = dates[0] if abs((dates[0].date() - priced_on).days) <= BASE_NIGHTS else priced_on
    market, segments = factors.market.copy(), factors.segments.copy()
    for season, _, event, _ in (market, *segments):
        season -= curves.level_from(first, dates, season + event)
    return replace(factors, market=market, segments=segments)


def lead_time_slope(log_factors: Floats) -> Floats:
    """Of the market, or of each segment: log price per log of lead time."""
    return np.asarray(
        log_factors[..., FACTORS.index("lead_time_factor"), 0] / curves.log_lead_time(1)[0]
    )


def market_rows(factors: Factors, calendar: Calendar, prices: VaryingPrices | None) -> pd.DataFrame:
    booked, still_open = calendar.looks_booked.sum(axis=0), calendar.is_open.sum(axis=0)
    hosts, counted = (
        (calendar.hosts, calendar.looks_booked)
        if prices is None
        else (prices.hosts, prices.is_priced)
    )
    counts = pd.DataFrame(
        {
            "booked_pct": (100 * pd.Series(booked) / (booked + still_open)).round(1),
            "n_hosts": (sum_by_host(hosts, np.ones(len(hosts)), counted) > 0).sum(axis=0),
        }
    ).set_axis(calendar.dates)
    if not factors.dates.equals(calendar.dates):
        counts = counts[:0].reindex(factors.dates)  # they are stale
    swing = factors.swing
    ends = np.array([swing.low, swing.high]) / swing.scale if swing else np.full(2, np.nan)
    season_low, season_high = np.sort(np.exp(np.outer(ends, factors.market[0])), axis=0).round(4)
    return counts.assign(
        **{
            "date": factors.dates,
            "demand": np.exp(factors.log_demand).round(3),
            "price_factor": np.exp(factors.market.sum(axis=0)).round(4),
            **dict(zip(FACTORS, np.exp(factors.market).round(4), strict=True)),
            "is_event": factors.is_event,
            "basis": factors.basis,
            "season_low": season_low,
            "season_high": season_high,
        }
    )


def segment_rows(factors: Factors) -> pd.DataFrame:
    names = factors.segment_names.repeat(len(factors.dates))
    return names.to_frame(index=False).assign(
        date=np.tile(factors.dates, len(factors.segment_names)),
        **{
            name: np.exp(factors.segments[:, k]).round(4).ravel()
            for k, name in enumerate(DATED_FACTORS)
        },
        lead_time_slope=lead_time_slope(factors.segments).round(6).repeat(len(factors.dates)),
    )
