"""Scores on held-out hosts."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from pricing_assets.algorithms.arrays import Floats
from pricing_assets.listings.attributes.hosts import host_folds
from pricing_assets.listings.nights import observed
from pricing_assets.listings.nights.calendars import Calendar
from pricing_assets.listings.nights.demand import Bookings, fit_demand
from pricing_assets.listings.nights.observed import VaryingPrices
from pricing_assets.listings.nights.segments import segments_of

_PRICE_FOLDS = 5


class Score(NamedTuple):
    metric: str
    value: float
    baseline: str
    baseline_value: float
    n_listings: int


def demand_scores(calendar: Calendar, past_season: Floats | None) -> list[Score]:
    """How well each half of the hosts tells which of the other half's nights are booked."""
    is_first = host_folds(calendar.listings, 2) == 0
    halves = [Bookings.count(calendar, half) for half in (is_first, ~is_first)]
    if not all(half.booked.any() for half in halves):
        return []
    losses = np.zeros(2)
    for known, held_out in (halves, halves[::-1]):
        demand = fit_demand(known, calendar.dates, past_season)
        ours = demand.lead_time + demand.season + demand.weekday + demand.event
        baseline = fit_demand(known, calendar.dates, None).lead_time
        losses += [_log_loss(log_odds, held_out) for log_odds in (ours, baseline)]
    loss, baseline_loss = losses / sum(half.booked.sum() + half.open.sum() for half in halves)
    n_listings = int(calendar.is_open.any(axis=1).sum())
    return [Score("log loss of booked nights", loss, "lead time alone", baseline_loss, n_listings)]


def price_scores(prices: VaryingPrices, inferred_curve: Floats) -> list[Score]:
    """The error of log prices about each listing's mean, and what demand alone would have given."""
    folds = host_folds(prices.listings, _PRICE_FOLDS)
    squares = np.zeros(3)
    for fold in np.unique(folds):
        known, held_out = prices.subset(folds != fold), prices.subset(folds == fold)
        market = observed.market_curve(known, inferred_curve)
        departures = observed.segment_curves(known, market)
        members = observed.membership(segments_of(held_out.listings), departures.index)
        curves = (market + members @ departures.to_numpy(), market, 0 * market)
        squares += [np.square(held_out.residuals(curve)).sum(dtype=float) for curve in curves]
    ours, one_factor, flat = np.sqrt(squares / prices.is_priced.sum())
    count = len(folds)
    return [
        Score("RMSE of log price", ours, "a flat price", flat, count),
        Score("RMSE of log price", ours, "one factor per night", one_factor, count),
        Score(
            "R² of the market's curve with prices hidden",
            curve_r2(prices.mean_by_night(), inferred_curve),
            "a flat price",
            0,
            count,
        ),
    ]


def curve_r2(actual: Floats, predicted: Floats) -> float:
    """The share of a curve's variance that another explains, whatever their levels."""
    spread = np.nanvar(actual)
    return float(1 - np.nanvar(actual - predicted) / spread) if spread else np.nan


def score_rows(scores: list[Score]) -> pd.DataFrame:
    return pd.DataFrame(scores, columns=list(Score._fields)).round(4)


def _log_loss(log_odds: Floats, bookings: Bookings) -> float:
    return float(
        bookings.booked @ np.logaddexp(0, -log_odds) + bookings.open @ np.logaddexp(0, log_odds)
    )
