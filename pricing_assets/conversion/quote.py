"""The forecast and the bid for one pair, seen before or not."""

from datetime import date
from typing import Any

import numpy as np
import pandas as pd

from pricing_assets.algorithms.pooling.shifts import summarise
from pricing_assets.conversion.bids.planning import BidTerms, bid_inputs, bid_of_new_pair
from pricing_assets.conversion.features import days
from pricing_assets.conversion.features.cuts import after_breaks, remaining_share
from pricing_assets.conversion.features.days import forecast_day, with_signals
from pricing_assets.errors import UserError
from pricing_assets.warehouse.reader import Reader, sql_beside

_BASIS = ["n_active_days", "pooled_c2b_pct", "hotel_c2b_pct", "advertiser_c2b_pct"]
_BID = ["bid", "recent_cpc", "booking_value", "click_value", "reason", "current_bid", "status"]


def quote_pair(tables: Reader, hotel_id: str, advertiser_id: str) -> dict[str, Any]:
    """The pair's forecast, what that rests on, its bid and its alerts. Unknowns are None."""
    day = forecast_day(tables)
    terms = tables.rows(
        "SELECT booking_threshold, booking_value FROM forecast_terms WHERE forecast_date = $day",
        day=day,
    )
    bid_terms = BidTerms.read(tables)
    if not (terms and bid_terms):
        raise UserError(f"There is no forecast for {tables.partition} yet. Run `pricing run`.")
    pair = {"day": day, "hotel": hotel_id, "advertiser": advertiser_id}
    ids = "hotel_id = $hotel AND advertiser_id = $advertiser"
    features = tables.value("SELECT features FROM hurdle_models")
    known = with_signals(tables, f"FROM lag_features WHERE date = $day AND {ids}", features, **pair)
    forecast = tables.frame(
        f"FROM conversion_forecast WHERE forecast_date = $day AND {ids}", **pair
    )
    alerts = tables.frame(
        """
        FROM conversion_alerts
        WHERE is_open AND coalesce(hotel_id = $hotel, true)
            AND coalesce(advertiser_id = $advertiser, true)
        ORDER BY since, alert_id
        """,
        **pair,
    )
    hotel = _effect(tables, "hotel", hotel_id)
    advertiser = _effect(tables, "advertiser", advertiser_id)
    is_known_pair = not known.empty
    if not is_known_pair:
        described = _new_pair_day(tables, day, hotel, advertiser, alerts)
        known = with_signals(
            tables,
            sql_beside(days.__file__, "lag_features"),
            features,
            pair_days=described,
            pairs=pd.DataFrame([{"pair": 0, "hotel_id": hotel_id, "advertiser_id": advertiser_id}]),
        )
        known = known.assign(**_typical_signals(tables, day))
    if forecast.empty:
        # XGBoost takes long to import, and a pair in the table does not need it.
        from pricing_assets.conversion.forecast.predicting import forecast_rows
        from pricing_assets.conversion.hurdle.model import Hurdle

        market = tables.frame("SELECT date, click_dispersion FROM pooling_days")
        forecast = forecast_rows(Hurdle.load(tables), known.merge(market), *terms[0])
    bid = tables.frame(f"FROM bid_plan WHERE {ids}", **pair)
    if bid.empty:
        bid = bid_of_new_pair(bid_inputs(tables, day, forecast), bid_terms)

    [values] = forecast.join(known[_BASIS]).to_dict("records")
    [bid_values] = bid[_BID].to_dict("records")
    values |= {
        "forecast_date": day,
        "is_known_pair": is_known_pair,
        "is_known_hotel": hotel["id"] == hotel_id,
        "is_known_advertiser": advertiser["id"] == advertiser_id,
        **bid_values,
        "alerts": " ".join(alerts["message"]) or None,
    }
    return {str(name): None if pd.isna(value) else value for name, value in values.items()}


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


def _typical_signals(tables: Reader, day: date) -> dict[str, float]:
    """What the replay gives a pair with no values: the others' mean, and no departure from it."""
    means = tables.rows(
        """
        SELECT key, avg(value) FROM (
            SELECT unnest(map_entries(signal_features), recursive := true)
            FROM lag_features WHERE date = $day
        ) GROUP BY key
        """,
        day=day,
    )
    return {name: 0.0 if name.endswith("_vs_usual") else mean for name, mean in means}


def _new_pair_day(
    tables: Reader, day: date, hotel: pd.Series, advertiser: pd.Series, alerts: pd.DataFrame
) -> pd.DataFrame:
    """What the replay would say of a pair with no past."""
    market = tables.frame("FROM pooling_days WHERE date = $day", day=day).iloc[0]
    rate, sd = summarise(
        np.array([hotel["log_odds"] + advertiser["log_odds"]]),
        np.array([hotel["variance"] + advertiser["variance"] + market["pair_sd"] ** 2]),
        market["market_sd"],
        market["day_sd"],
    )
    ratios = (alerts["actual"] / alerts["expected"]).groupby(alerts["kind"]).min()
    left = {kind: remaining_share(ratio) for kind, ratio in ratios.items()}
    return pd.DataFrame(
        {
            "date": day,
            "pair": 0,
            "signal_features": None,
            "n_clickouts": 0,
            "n_bookings": 0,
            "hotel_c2b_pct": hotel["c2b_pct"],
            "advertiser_c2b_pct": advertiser["c2b_pct"],
            "city_c2b_pct": hotel["city_c2b_pct"],
            **after_breaks(
                rate,
                sd,
                np.array([market["new_pair_clickouts"]]),
                np.array([market["new_pair_clickouts_if_any"]]),
                np.array([left.get("lost_bookings", 1.0)]),
                np.array([left.get("lost_clicks", 1.0)]),
            ),
        }
    )
