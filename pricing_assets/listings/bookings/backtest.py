"""The outlook made again from past days, beside additive pickup."""

import numpy as np
import pandas as pd

from pricing_assets.listings.bookings.books import Books
from pricing_assets.listings.bookings.pickup import YEAR, Pickup

_HORIZONS = (30, 90)
_FIRST_CUTOFF, _DAYS_APART = 400, 14  # the baseline needs last year and eight finished periods
_LEAST_DATED = 0.9


def backtest(books: Books) -> pd.DataFrame:
    """For each cut-off and horizon: the nights sold, forecast, and forecast by the baseline.

    It goes without the market's season, which comes from a download that was not there then.
    """
    pickup, rows = Pickup(books, np.zeros(books.n_days)), []
    stayed = books.nights[books.nights["is_confirmed"]]
    last = 0
    if stayed["is_dated"].mean() >= _LEAST_DATED:
        # One fresh calendar must not carry the cut-offs past the end of the other units' files.
        last = int(np.median(books.units["as_of"].to_numpy()[stayed["unit"]]))
    ahead = np.arange(max(_HORIZONS))

    def added(cutoff: int, n: int) -> float:
        nights = cutoff + ahead[:n]
        return float((pickup.final[nights] - pickup.on_books[nights, ahead[:n]]).sum())

    for cutoff in range(_FIRST_CUTOFF, last - min(_HORIZONS) + 1, _DAYS_APART):
        on_books = pickup.on_books[cutoff + ahead, ahead]
        rooms = pickup.capacity(cutoff)[cutoff + ahead, ahead]
        kept, filled = pickup.shares(cutoff, len(ahead))
        expected = on_books * kept + (rooms - on_books * kept).clip(0) * filled
        for n in (n for n in _HORIZONS if cutoff + n <= last):
            lately = np.mean([added(cutoff - n - 7 * week, n) for week in range(8)])
            baseline = on_books[:n].sum() + (added(cutoff - YEAR, n) + lately) / 2
            sold = pickup.final[cutoff : cutoff + n].sum()
            rows.append((books.dates(np.array(cutoff)), n, sold, expected[:n].sum(), baseline))
    return pd.DataFrame(rows, columns=["cutoff", "horizon_days", "sold", "expected", "baseline"])


def scores(trials: pd.DataFrame) -> pd.DataFrame:
    errors = trials.assign(
        error_pct=100 * (trials["expected"] - trials["sold"]).abs(),
        baseline_error_pct=100 * (trials["baseline"] - trials["sold"]).abs(),
    ).groupby("horizon_days")
    sold = errors["sold"].sum()
    shares = errors[["error_pct", "baseline_error_pct"]].sum().div(sold.where(sold > 0), axis=0)
    return shares.astype(float).round(2).assign(n_cutoffs=errors.size()).reset_index()
