"""The clickouts to expect at each pair's recent cost per click.

The forecast of clickouts is an average over days on which other prices were paid. Once bids move
daily, scaling it from the recent cost per click would misjudge the spend by a quarter or more.
"""

from collections.abc import Sequence
from datetime import date

import numpy as np
import pandas as pd

from pricing_assets.algorithms.arrays import Floats
from pricing_assets.algorithms.clicks import ClickSmoother
from pricing_assets.warehouse.reader import Reader, sql_beside

_PAIR = ["hotel_id", "advertiser_id"]
_RESPONSE_DAYS = 14
_WEAKEST_RESPONSE, _STANDARD_ERRORS = 0.1, 3
_FARTHEST_PRICE = 10.0  # times the recent one; further off is a wrong figure rather than a bid


def clickouts_at_recent_cpc(
    tables: Reader, day: date, pairs: pd.DataFrame, elasticity: float, half_lives: Sequence[float]
) -> pd.Series:
    """Each forecast, times what restating the history at the recent prices would do to it.

    `pairs` has the rows of bid_inputs.sql.
    """
    rows = tables.large_frame(sql_beside(__file__, "paid_clicks"))
    # A jump in cost was no bid, and brought no clicks.
    prices = pairs[_PAIR].assign(recent=pairs["recent_cpc"].where(pairs["cost_jump_since"].isna()))
    rows = rows.merge(prices, how="left")
    rows["pair"] = rows.groupby(_PAIR, sort=False).ngroup()
    rows["price"] = (rows["cpc"] / rows["recent"]).clip(1 / _FARTHEST_PRICE, _FARTHEST_PRICE)
    is_recent = rows["date"] >= pd.Timestamp(day) - pd.Timedelta(days=_RESPONSE_DAYS)
    response = min(_response(rows[is_recent].dropna(subset="price")), elasticity)
    if not response:
        return pairs["expected_clickouts"]
    restated = rows.assign(clicks=rows["clicks"] / rows["price"].fillna(1) ** response)
    before, after = (_forecast(each, day, half_lives) for each in (rows, restated))
    factors = rows.drop_duplicates("pair")[_PAIR].assign(factor=after / np.maximum(before, 1e-300))
    return pairs["expected_clickouts"] * pairs[_PAIR].merge(factors, how="left")["factor"].fillna(1)


def _response(rows: pd.DataFrame) -> float:
    """The slope of log clicks on log price within pairs; 0 unless it is clearly positive.

    Where the price moves for other reasons than bids, clicks do not follow it.
    """
    logs = rows[["price", "clicks"]].apply(np.log)
    price, clicks = (logs - logs.groupby(rows["pair"]).transform("mean")).to_numpy(float).T
    # A busy pair's clicks are the less noisy, up to a point.
    usual = rows.groupby("pair")["clicks"].transform("mean").to_numpy()
    weight = 1 / (1 / usual + 0.05) * (usual >= 5)
    spread = weight @ price**2
    if spread < 1e-9:
        return 0.0
    slope = weight @ (price * clicks) / spread
    error = np.linalg.norm(weight * price * (clicks - slope * price)) / spread
    return float(slope) if slope > max(_WEAKEST_RESPONSE, _STANDARD_ERRORS * error) else 0.0


def _forecast(rows: pd.DataFrame, day: date, half_lives: Sequence[float]) -> Floats:
    n_pairs = rows["pair"].max() + 1
    smoother = ClickSmoother(n_pairs, half_lives)
    for _, of_day in rows.groupby("date"):
        clicks = np.bincount(of_day["pair"], of_day["clicks"], n_pairs).astype(float)
        smoother.observe(of_day["date"].iloc[0].toordinal(), clicks)
    [total], _ = smoother.forecast_total(np.array([day.toordinal()]))
    return smoother.forecast(total).expected
