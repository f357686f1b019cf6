"""Price curves from the calendars of hosts who vary their prices."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from pricing_assets.algorithms.arrays import Floats, Integers, Singles
from pricing_assets.listings.nights import curves
from pricing_assets.listings.nights.calendars import Calendar, Flags, host_weights, sum_by_host
from pricing_assets.listings.nights.segments import segments_of

# All of these are conventions.
LEAST_HOSTS = 10
_LEAST_NIGHTS, _LEAST_PRICES = 90, 3
_MOST_LOG_SD = 1.0  # more is a host who blocks nights with absurd prices
_MOST_LISTINGS = 10_000  # more add time and no accuracy
# In listings: the weight of the inferred curve in the market's, and of the market's in a segment's.
_MARKET_PRIOR, _SEGMENT_PRIOR = 2.0, 40.0
_LEAST_SEGMENT_HOSTS = 3
_MOST_DEPARTURE = 0.7  # in log price, of one listing from the market, as a segment's evidence
# The log premium of a raised night and of an event's peak, which also needs three standard errors.
_RAISED, _PEAK = 0.04, 0.08


@dataclass(frozen=True)
class VaryingPrices:
    """Listings that price by night."""

    deviations: Singles
    """Log prices less each listing's mean; 0 where `is_priced` is false."""
    is_priced: Flags
    hosts: Integers
    listings: pd.DataFrame

    @classmethod
    def of(cls, calendar: Calendar) -> Self | None:
        """None unless enough hosts vary their prices."""
        prices = calendar.log_prices
        if prices is None:
            return None
        varies = np.fmax.reduce(prices, axis=1) > np.fmin.reduce(prices, axis=1)
        rows = np.flatnonzero(varies & (np.isfinite(prices).sum(axis=1) >= _LEAST_NIGHTS))
        rows = rows[:: len(rows) // _MOST_LISTINGS + 1]
        n_prices = 1 + (np.diff(np.sort(prices[rows], axis=1), axis=1) > 0).sum(axis=1)
        rows = rows[(n_prices >= _LEAST_PRICES) & (np.nanstd(prices[rows], axis=1) < _MOST_LOG_SD)]
        if len(np.unique(calendar.hosts[rows])) < LEAST_HOSTS:
            return None
        is_priced = np.isfinite(prices[rows])
        return cls(
            centred(prices[rows], is_priced),
            is_priced,
            calendar.hosts[rows],
            calendar.listings.iloc[rows],
        )

    def subset(self, chosen: Flags) -> Self:
        return type(self)(
            self.deviations[chosen],
            self.is_priced[chosen],
            self.hosts[chosen],
            self.listings[chosen],
        )

    def residuals(self, curve: Floats) -> Singles:
        """What a curve, or a curve for each listing, leaves unexplained."""
        return centred(self.deviations - curve.astype(np.float32), self.is_priced)

    def mean_by_night(self) -> Floats:
        """NaN on nights that nobody prices."""
        counts = self.is_priced.sum(axis=0)
        return np.asarray(
            self.deviations.sum(axis=0, dtype=float) / np.where(counts, counts, np.nan)
        )


def centred(values: Singles, is_known: Flags) -> Singles:
    values = np.where(is_known, values, np.float32(0))
    values -= values.sum(axis=1, keepdims=True) / is_known.sum(axis=1, keepdims=True, dtype="f4")
    values *= is_known
    return values


def market_curve(prices: VaryingPrices, prior: Floats) -> Floats:
    """The night effects of log price = listing + night, pulled slightly towards `prior`.

    A plain mean would dip on the nights for which the dear listings have sold out.
    """
    weights = host_weights(prices.hosts)
    is_priced = prices.is_priced.astype(np.float32)
    n_nights, n_listings = is_priced.sum(axis=1), weights @ is_priced
    totals = weights @ prices.deviations
    curve = prior = prior - prior.mean()
    for _ in range(10):
        offsets = is_priced @ curve.astype(np.float32) / n_nights
        sums = totals + (weights * offsets).astype(np.float32) @ is_priced
        curve = (sums + _MARKET_PRIOR * prior) / (n_listings + _MARKET_PRIOR)
    return np.asarray(curve)


def segment_curves(prices: VaryingPrices, market: Floats) -> pd.DataFrame:
    """Departures from the market's curve by (trait, segment), from a ridge regression per night.

    A trait's departures average zero, so a place whose segment is unknown follows the market.
    """
    segments = segments_of(prices.listings)
    n_hosts = segments.assign(host=prices.hosts).melt(
        "host", var_name="trait", value_name="segment"
    )
    counts = n_hosts.groupby(["trait", "segment"])["host"].nunique()
    names = counts.index[counts >= _LEAST_SEGMENT_HOSTS]
    members = membership(segments, names)
    weights = host_weights(prices.hosts)
    weighted = members.T * weights
    shares = weighted.sum(axis=1) / weights.sum()
    residuals = prices.residuals(market).clip(-_MOST_DEPARTURE, _MOST_DEPARTURE)
    moments = weighted @ residuals - np.outer(shares, weights @ residuals)
    normal = (weighted @ members).toarray() - weights.sum() * np.outer(shares, shares)
    effects = np.linalg.solve(
        normal * prices.is_priced.mean() + _SEGMENT_PRIOR * np.eye(len(names)), moments
    )
    traits = names.get_level_values("trait").to_numpy()
    same_trait = (traits[:, None] == traits) * shares
    return pd.DataFrame(effects - same_trait @ effects / same_trait.sum(axis=1)[:, None], names)


def membership(segments: pd.DataFrame, names: pd.Index) -> sparse.csr_array:
    """Whether each listing belongs to each (trait, segment) of `names`."""
    pairs = pd.MultiIndex.from_frame(segments.melt())
    columns = names.get_indexer(pairs) if len(names) else np.full(len(pairs), -1)
    found = np.flatnonzero(columns >= 0)
    return sparse.csr_array(
        (np.ones(len(found)), (found % len(segments), columns[found])), (len(segments), len(names))
    )


def price_events(prices: VaryingPrices, market: Floats, dates: pd.DatetimeIndex) -> Flags:
    weights = host_weights(prices.hosts)
    by_host = sum_by_host(prices.hosts, weights, prices.residuals(market))
    errors = np.sqrt((by_host**2).sum(axis=0)) / (weights @ prices.is_priced + _MARKET_PRIOR)
    rest = split(market[None], dates, np.zeros(len(dates), bool))[0, 0]
    premium = rest - curves.running_median(rest)
    for _ in range(3):
        is_event = curves.find_events(premium >= _RAISED, premium >= np.maximum(_PEAK, 3 * errors))
        season, _, event, _ = split(market[None], dates, is_event)[0]
        premium = season + event - _ordinary(season, is_event)
    return is_event


def split(log_prices: Floats, dates: pd.DatetimeIndex, is_event: Flags) -> Floats:
    """Each row as four rows that add up to it, one for each of FACTORS."""
    nights = np.arange(len(dates), dtype=float)
    lead, week = curves.log_lead_time(len(dates)), curves.weekdays(dates)
    terms = np.column_stack([lead, week, curves.harmonics(nights, 2)])
    fitted = np.linalg.lstsq(terms[~is_event], log_prices[:, ~is_event].T)[0].T
    lead_time = np.outer(fitted[:, 0], lead)
    weekday = (fitted[:, 1:8] - fitted[:, 1:8].mean(axis=1, keepdims=True)) @ week.T
    rest = log_prices - lead_time - weekday
    event = is_event * (rest - _ordinary(rest, is_event))
    return np.stack([rest - event, weekday, event, lead_time], axis=1)


def _ordinary(values: Floats, is_event: Flags) -> Floats:
    """The level of the nights around each night, events aside."""
    weights = np.where(is_event, 1e-6, 1.0)
    return curves.smooth(weights * values) / curves.smooth(weights)
