"""When the evidence is too thin, too old or too broken to raise a bid on."""

from typing import Any

import numpy as np
import pandas as pd

from pricing_assets.algorithms.normal import Z_80

# All are conventions.
RECENT_DAYS = 28
_THIN_CLICKS = 20  # with fewer, a pair's own record says next to nothing
_STALE_DAYS = 7
_FEWEST_BOOKINGS = 10  # in the whole market
_ALERTS = {
    "lost_bookings_since": "bookings have been missing",
    "cost_jump_since": "clicks have cost far more than usual",
    "lost_clicks_since": "clicks have been missing",
}


def with_caution(pairs: pd.DataFrame, hotel_noun: str) -> pd.DataFrame:
    """Add to the rows of bid_inputs.sql what holds a bid back.

    `caveat` says why the bid may not rise, and `is_inactive` that the pair has stopped. A pair that
    a plan has cut is judged by its clicks in the whole window, and its silence is not held against
    it. Without a current bid to keep to, `caution` lowers a click's value: from 1 at enough clicks
    to the low end of the 80% ranges at none.
    """
    is_cut = pairs["is_advised"] & (pairs["is_paused"] | (pairs["current_bid"] < pairs["own_bid"]))
    clicks = pairs["recent_clickouts"].mask(is_cut, pairs["window_clickouts"])
    low = np.hypot(np.log(pairs["c2b_pct"] / pairs["c2b_low_pct"]), Z_80 * pairs["value_sd"])
    silent_days = pairs["silent_days"].mask(is_cut, 0)
    is_missed = (silent_days >= _STALE_DAYS) & (
        silent_days * pairs["daily_clickouts"] >= _THIN_CLICKS
    )
    pairs = pairs.assign(
        evidence=clicks,
        silent_days=silent_days,
        caution=np.exp(
            -(1 - clicks / _THIN_CLICKS).clip(lower=0) * low * pairs["current_bid"].isna()
        ),
        is_inactive=is_missed
        | (silent_days >= RECENT_DAYS)
        | (pairs["is_paused"] & ~pairs["is_advised"]),
        has_alert=pairs[list(_ALERTS)].notna().any(axis=1),
    )
    return pairs.assign(caveat=[_caveat(pair, hotel_noun) for pair in pairs.itertuples()])


def _caveat(pair: Any, hotel_noun: str) -> str:
    if pair.has_alert:
        for column, words in _ALERTS.items():
            if pd.notna(since := getattr(pair, column)):
                return f"{words} since {since:%Y-%m-%d}"
    if not pair.window_clickouts:
        return "it has had no click yet"
    if pair.silent_days >= _STALE_DAYS:
        return f"its last click was on {pair.last_click_date:%Y-%m-%d}"
    if pair.evidence < _THIN_CLICKS:
        clicks = "1 click" if pair.evidence == 1 else f"{pair.evidence:.0f} clicks"
        return f"it has had only {clicks} lately"
    if pair.market_bookings < _FEWEST_BOOKINGS:
        return f"the market has had fewer than {_FEWEST_BOOKINGS} bookings"
    return "" if pair.hotel_bookings else f"its {hotel_noun} has had no booking"
