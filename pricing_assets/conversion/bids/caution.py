"""When the evidence is too thin, too old or too broken to raise a bid on."""

import numpy as np
import pandas as pd

from pricing_assets.algorithms.normal import Z_80

# All are conventions.
RECENT_DAYS, UNBOOKED_DAYS = 28, 14
_THIN_CLICKS = 20  # with fewer, a pair's own record says next to nothing
_STALE_DAYS = 7
_UNLIKELY = 0.05  # the chance of a silence, by the pair's record, that suggests it has stopped
_MISSED_BOOKINGS = 5  # at the market's rate, in a run of clicks without any
_FEWEST_BOOKINGS = 10  # in the whole market
_ALERTS = {
    "lost_bookings_since": "bookings have been missing since ",
    "cost_jump_since": "clicks have cost far more than usual since ",
    "lost_clicks_since": "clicks have been missing since ",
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
    silent_days, running_days = pairs["silent_days"].mask(is_cut, 0), pairs["running_days"]
    # Laplace's rule, over the days between the first and the last, which have clicks by definition.
    silence = (running_days - pairs["clicked_days"] + 1) / running_days.clip(lower=1)
    has_stopped = silence**silent_days < _UNLIKELY
    is_stale = (has_stopped | (silent_days >= _STALE_DAYS)) & pairs["last_click_date"].notna()
    missed = pairs["unbooked_clickouts"] * pairs["market_bookings"] / pairs["market_clickouts"]

    def dated(words: str, column: str, applies: pd.Series) -> pd.Series:
        return words + pairs[column][applies].astype("datetime64[s]").dt.strftime("%Y-%m-%d")

    def counted(words: str, counts: pd.Series) -> pd.Series:
        return counts.map(lambda n: words.format(f"{n:,.0f} click{'s' * (n != 1)}"))

    def said(words: str, applies: pd.Series) -> pd.Series:
        return pd.Series(words, pairs.index[applies])

    troubles = [
        *(dated(words, column, pairs[column].notna()) for column, words in _ALERTS.items()),
        dated("its last click was on ", "last_click_date", is_stale),
        counted(
            "its last {} brought no booking",
            pairs["unbooked_clickouts"][missed >= _MISSED_BOOKINGS],
        ),
    ]
    gaps = [
        said("it has had no click yet", pairs["window_clickouts"] == 0),
        counted("it has had only {} lately", clicks[clicks < _THIN_CLICKS]),
        said(
            f"the market has had fewer than {_FEWEST_BOOKINGS} bookings",
            pairs["market_bookings"] < _FEWEST_BOOKINGS,
        ),
        said(f"its {hotel_noun} has had no booking", pairs["hotel_bookings"] == 0),
    ]
    caveats = pd.concat([each.astype("str") for each in (*troubles, *gaps)])
    low = np.hypot(np.log(pairs["c2b_pct"] / pairs["c2b_low_pct"]), Z_80 * pairs["value_sd"])
    thinness = (1 - clicks / _THIN_CLICKS).clip(lower=0) * pairs["current_bid"].isna()
    missed_clicks = silent_days * pairs["window_clickouts"] / running_days.clip(lower=_STALE_DAYS)
    return pairs.assign(
        caveat=caveats[~caveats.index.duplicated()].reindex(pairs.index, fill_value=""),
        has_alert=pairs[list(_ALERTS)].notna().any(axis=1),
        is_troubled=pairs.index.isin(pd.concat(troubles).index),
        caution=np.exp(-thinness * low),
        is_inactive=(has_stopped & (silent_days >= _STALE_DAYS) & (missed_clicks >= _THIN_CLICKS))
        | (silent_days >= RECENT_DAYS)
        | (pairs["is_paused"] & ~pairs["is_advised"]),
    )
