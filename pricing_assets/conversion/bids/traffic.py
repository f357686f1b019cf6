"""The clickouts to expect at each pair's recent cost per click, where no bid is known.

The forecast allows for changes of known bids. Otherwise it averages days on which other prices were
paid, and scaling it from the recent cost per click would misjudge the spend by a quarter or more.
"""

from collections.abc import Sequence
from datetime import date, timedelta

import numpy as np
import pandas as pd

from pricing_assets.algorithms.arrays import Floats
from pricing_assets.algorithms.clicks import ClickSmoother
from pricing_assets.warehouse.reader import Reader, sql_beside

_PAIR = ["hotel_id", "advertiser_id"]
# Conventions.
_RESPONSE_DAYS, _RESTATED_DAYS = 14, 28
_WEAKEST_RESPONSE, _STANDARD_ERRORS = 0.1, 3
_FARTHEST_PRICE = 10.0  # times the recent one; further off is a wrong figure rather than a bid


def clickouts_at_recent_cpc(
    tables: Reader, day: date, pairs: pd.DataFrame, elasticity: float, half_lives: Sequence[float]
) -> pd.Series:
    """Each forecast, times what restating the history at the recent prices would do to it.

    `pairs` has the rows of bid_inputs.sql.
    """
    # A jump in cost was no bid, and brought no clicks.
    has_jumped = pairs["cost_jump_since"].notna()
    [(slope, error)] = tables.rows(
        sql_beside(__file__, "clicks_on_price"),
        first_day=day - timedelta(_RESPONSE_DAYS),
        jumped=pairs.loc[has_jumped, _PAIR],
    ) or [(0, 0)]
    # Where the price moves for other reasons than bids, clicks do not follow it.
    if slope <= max(_WEAKEST_RESPONSE, _STANDARD_ERRORS * error):
        return pairs["expected_clickouts"]
    response = min(slope, elasticity)
    rows = tables.large_frame(
        sql_beside(__file__, "paid_clicks"), first_day=day - timedelta(_RESTATED_DAYS)
    )
    rows = rows.merge(pairs[_PAIR].assign(recent=pairs["recent_cpc"].mask(has_jumped)), how="left")
    rows["pair"] = rows.groupby(_PAIR, sort=False).ngroup()
    rows["price"] = (rows["cpc"] / rows["recent"]).clip(1 / _FARTHEST_PRICE, _FARTHEST_PRICE)
    restated = rows.assign(clicks=rows["clicks"] / rows["price"].fillna(1) ** response)
    before, after = (_forecast(each, day, half_lives) for each in (rows, restated))
    factors = rows.drop_duplicates("pair")[_PAIR].assign(factor=after / np.maximum(before, 1e-300))
    return pairs["expected_clickouts"] * pairs[_PAIR].merge(factors, how="left")["factor"].fillna(1)


def _forecast(rows: pd.DataFrame, day: date, half_lives: Sequence[float]) -> Floats:
    n_pairs = rows["pair"].max() + 1
    smoother = ClickSmoother(n_pairs, half_lives)
    for _, of_day in rows.groupby("date"):
        clicks = np.bincount(of_day["pair"], of_day["clicks"], n_pairs).astype(float)
        smoother.observe(of_day["date"].iloc[0].toordinal(), clicks)
    [total], _ = smoother.forecast_total(np.array([day.toordinal()]))
    return smoother.forecast(total).expected
