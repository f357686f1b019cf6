"""Refit the constants in listings/nights/inferred.py: `python -m benchmarks.nights_fit`.

They turn a calendar's demand into prices, and are fitted on the downloads that have both.
"""

import tempfile
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.optimize import nnls

from benchmarks.data import shared_data
from pricing_assets.listings.nights import inferred, observed
from pricing_assets.listings.nights.calendars import Calendar, read_calendar
from pricing_assets.listings.nights.demand import Bookings, fit_demand
from pricing_assets.listings.nights.reviews import review_counts, review_season
from pricing_assets.listings.raw.steps import STEPS
from pricing_assets.pipeline.standalone import build

DOWNLOADS = (
    "victoria/2021-09-29",
    "jersey-city/2019-04-27",
    "singapore/2023-09-23",
    "seattle/2016-01-04",
    "edinburgh/2020-10-21",
)
N_NIGHTS = 364
# Part of town is no constant, and the host's size says nothing of the place.
_SHIPPED_TRAITS = ("room_type", "stay", "size")
_LEAST_DOWNLOADS = 3


@dataclass(frozen=True)
class Download:
    calendar: Calendar
    signals: pd.DataFrame
    """From availability and reviews alone."""
    prices: observed.VaryingPrices


def read_download(name: str) -> Download:
    with tempfile.TemporaryDirectory() as root:
        loaded = build(STEPS, root, folder=shared_data(f"downloads/{name}"))
        with loaded.reader() as tables:
            calendar = read_calendar(tables)
            past_season = review_season(review_counts(tables, calendar), calendar.dates)
    demand = fit_demand(Bookings.count(calendar), calendar.dates, past_season)
    signals = inferred.signals_of(demand, past_season, calendar.dates)
    return Download(calendar, signals, observed.VaryingPrices.of(calendar))


def fit_coefficients(signals: list[pd.DataFrame], curves: list[np.ndarray]) -> dict[str, float]:
    """The non-negative coefficients with the highest mean R², so each city counts the same."""
    terms, targets = [], []
    for signal, curve in zip(signals, curves, strict=True):
        nights = np.flatnonzero(np.isfinite(curve[:N_NIGHTS]))
        known, prices = signal.iloc[nights], curve[nights]
        terms.append((known - known.mean()) / prices.std())
        targets.append((prices - prices.mean()) / prices.std())
    fitted = nnls(np.vstack(terms), np.concatenate(targets))[0]
    return dict(zip(signals[0].columns, fitted.round(3).tolist(), strict=True))


def fit_sensitivities(downloads: list[Download]) -> dict[tuple[str, str], float]:
    """The mean over downloads, for the segments on whose direction they all agree."""
    slopes = pd.concat(map(_segment_slopes, downloads), axis=1).loc[list(_SHIPPED_TRAITS)]
    agreed = (slopes.count(axis=1) >= _LEAST_DOWNLOADS) & (np.sign(slopes).nunique(axis=1) == 1)
    return (1 + slopes[agreed].mean(axis=1)).round(2).to_dict()


def _segment_slopes(download: Download) -> pd.Series:
    """How much of the market's movement each segment adds, lead time aside."""
    prices, dates = download.prices, download.calendar.dates
    curve = observed.market_curve(prices, np.zeros(len(dates)))
    departures = observed.segment_curves(prices, curve)
    is_event = observed.price_events(prices, curve, dates)
    parts = observed.split(np.vstack([curve, departures]), dates, is_event)[:, :3].sum(axis=1)
    market = parts[0] - parts[0].mean()
    return pd.Series(parts[1:] @ market / (market @ market), departures.index)


def main() -> None:
    downloads = [read_download(name) for name in DOWNLOADS]
    curves = [download.prices.mean_by_night() for download in downloads]
    print("COEFFICIENTS =", fit_coefficients([download.signals for download in downloads], curves))
    print("SENSITIVITIES =", fit_sensitivities(downloads))


if __name__ == "__main__":
    main()
