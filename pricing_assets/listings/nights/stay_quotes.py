"""Nightly prices from files whose `price` is a quote for the first free dates, as from 2026."""

import numpy as np
import pandas as pd

from pricing_assets.listings.nights.factors import fit_market
from pricing_assets.warehouse.reader import Reader


def nightly_rates(tables: Reader, quotes: pd.DataFrame) -> pd.Series:
    """What each would ask, before any discount, on an average night of the next four weeks.

    `quotes` has price and QUOTE_COLUMNS. Without a calendar, only the discount is undone.
    """
    n_nights = (quotes["quoted_check_out"] - quotes["quoted_check_in"]).dt.days
    rates: pd.Series = quotes["price"] + (quotes["quoted_discount"] / n_nights).fillna(0)
    if market := fit_market(tables):
        dates = market.factors.dates
        totals = np.append(0, np.exp(market.factors.market.sum(axis=0)).cumsum())
        start = (quotes["quoted_check_in"] - dates[0]).dt.days
        first, stop = (days.clip(0, len(dates)) for days in (start, start + n_nights))
        before, through = (
            np.interp(days, np.arange(len(totals)), totals) for days in (first, stop)
        )
        rates /= ((through - before) / (stop - first).where(stop > first)).fillna(1)
    return rates.round(2).clip(lower=0.01)
