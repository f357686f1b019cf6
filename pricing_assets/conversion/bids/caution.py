"""When the evidence is too thin, too old or too broken to raise a bid on."""

from typing import Any

import numpy as np
import pandas as pd

from pricing_assets.algorithms.normal import Z_80

RECENT_DAYS = 28
_THIN_CLICKS = 20  # in RECENT_DAYS; with fewer, a pair's own record says next to nothing
_STALE_DAYS = 7
_FEWEST_BOOKINGS = 10  # in the whole market
_ALERTS = {
    "lost_bookings_since": "bookings have been missing",
    "cost_jump_since": "clicks have cost far more than usual",
    "lost_clicks_since": "clicks have been missing",
}


def with_caution(pairs: pd.DataFrame) -> pd.DataFrame:
    """Add to the rows of bid_inputs.sql a `caveat`, and the `cautious_value` of a click.

    That value falls from the mean at enough clicks to the low end of the 80% ranges at none.
    Without a booking value it is in bookings.
    """
    thinness = (1 - pairs["recent_clickouts"] / _THIN_CLICKS).clip(lower=0)
    low = np.hypot(np.log(pairs["c2b_pct"] / pairs["c2b_low_pct"]), Z_80 * pairs["value_sd"])
    value = pairs["c2b_pct"] / 100 * pairs["booking_value"].fillna(1)
    return pairs.assign(
        cautious_value=value * np.exp(-thinness * low),
        caveat=[_caveat(pair) for pair in pairs.itertuples()],
    )


def _caveat(pair: Any) -> str:
    """Why the pair's bid may not rise; empty if it may."""
    for column, words in _ALERTS.items():
        if pd.notna(since := getattr(pair, column)):
            return f"{words} since {since:%Y-%m-%d}"
    if pd.isna(pair.last_click_date):
        return "it has had no click yet"
    if (pair.forecast_date - pair.last_click_date).days > _STALE_DAYS:
        return f"its last click was on {pair.last_click_date:%Y-%m-%d}"
    if pair.recent_clickouts < _THIN_CLICKS:
        clicks = "1 click" if pair.recent_clickouts == 1 else f"{pair.recent_clickouts:.0f} clicks"
        return f"it had only {clicks} in {RECENT_DAYS} days"
    if pair.market_bookings < _FEWEST_BOOKINGS:
        return f"the market has had fewer than {_FEWEST_BOOKINGS} bookings"
    return "" if pair.hotel_bookings else "its hotel has had no booking"
