"""The forecast for one pair, seen before or not."""

from datetime import date
from typing import Any

import numpy as np
import pandas as pd

from pricing_assets.algorithms.pooling.shifts import summarise
from pricing_assets.conversion import features
from pricing_assets.conversion.features.days import forecast_day
from pricing_assets.errors import UserError
from pricing_assets.warehouse.reader import Reader, sql_beside


def quote_pair(tables: Reader, hotel_id: str, advertiser_id: str) -> dict[str, Any]:
    """The columns of conversion_forecast, then what the forecast rests on. Unknowns are None."""
    day = forecast_day(tables)
    terms = tables.rows(
        "SELECT booking_threshold, booking_value FROM forecast_terms WHERE forecast_date = $day",
        day=day,
    )
    if not terms:
        raise UserError(f"There is no forecast for {tables.partition} yet. Run `pricing run`.")
    pair = {"day": day, "hotel": hotel_id, "advertiser": advertiser_id}
    ids = "hotel_id = $hotel AND advertiser_id = $advertiser"
    known = tables.frame(f"FROM lag_features WHERE date = $day AND {ids}", **pair)
    forecast = tables.frame(
        f"FROM conversion_forecast WHERE forecast_date = $day AND {ids}", **pair
    )
    hotel = _effect(tables, "hotel", hotel_id)
    advertiser = _effect(tables, "advertiser", advertiser_id)
    is_known_pair = not known.empty
    if not is_known_pair:
        known = _new_pair_features(tables, day, hotel_id, advertiser_id, hotel, advertiser)
    if forecast.empty or not is_known_pair:
        # XGBoost takes long to import, and a pair in the table does not need it.
        from pricing_assets.conversion.forecast.predicting import forecast_rows
        from pricing_assets.conversion.hurdle.model import Hurdle

        market = tables.frame("SELECT date, click_dispersion FROM pooling_days")
        forecast = forecast_rows(Hurdle.load(tables), known.merge(market), *terms[0])

    basis = ["n_active_days", "pooled_c2b_pct", "hotel_c2b_pct", "advertiser_c2b_pct"]
    [values] = forecast.join(known[basis]).to_dict("records")
    return {str(name): None if pd.isna(value) else value for name, value in values.items()} | {
        "forecast_date": day,
        "is_known_pair": is_known_pair,
        "is_known_hotel": hotel["id"] == hotel_id,
        "is_known_advertiser": advertiser["id"] == advertiser_id,
    }


def _effect(tables: Reader, kind: str, id_: str) -> pd.Series:
    """A hotel's or advertiser's own row of pooled_effects, or else the one for newcomers."""
    return tables.frame(
        """
        FROM pooled_effects WHERE kind = $kind AND (id = $id OR id IS NULL)
        ORDER BY id NULLS LAST LIMIT 1
        """,
        kind=kind,
        id=id_,
    ).iloc[0]


def _new_pair_features(
    tables: Reader,
    day: date,
    hotel_id: str,
    advertiser_id: str,
    hotel: pd.Series,
    advertiser: pd.Series,
) -> pd.DataFrame:
    """The row that lag_features would have for a pair with no past."""
    market = tables.frame("FROM pooling_days WHERE date = $day", day=day).iloc[0]
    rate, sd = summarise(
        np.array([hotel["log_odds"] + advertiser["log_odds"]]),
        np.array([hotel["variance"] + advertiser["variance"] + market["pair_sd"] ** 2]),
        market["market_sd"],
        market["day_sd"],
    )
    pair_days = {
        "date": day,
        "pair": 0,
        "n_clickouts": 0,
        "n_bookings": 0,
        "pooled_c2b_pct": 100 * rate,
        "pooled_log_odds_sd": sd,
        "hotel_c2b_pct": hotel["c2b_pct"],
        "advertiser_c2b_pct": advertiser["c2b_pct"],
        "city_c2b_pct": hotel["city_c2b_pct"],
        "expected_clickouts": market["new_pair_clickouts"],
        "clickouts_if_any": market["new_pair_clickouts_if_any"],
    }
    return tables.frame(
        sql_beside(features.__file__, "lag_features"),
        pair_days=pd.DataFrame(pair_days),
        pairs=pd.DataFrame([{"pair": 0, "hotel_id": hotel_id, "advertiser_id": advertiser_id}]),
    )
