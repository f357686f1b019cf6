"""The forecast and the bid for one pair, seen before or not."""

from typing import Any

import pandas as pd

from pricing_assets.conversion.bids.planning import BidTerms, bid_of_new_pair
from pricing_assets.conversion.features.days import forecast_day, with_signals
from pricing_assets.conversion.features.new_pair import new_pair_features, pooled_effect
from pricing_assets.conversion.forecast.predicting import forecast_rows
from pricing_assets.conversion.hurdle.model import Hurdle
from pricing_assets.errors import UserError
from pricing_assets.warehouse.reader import Reader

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
        SELECT kind, break.actual, break.expected, message
        FROM conversion_breaks AS break JOIN conversion_alerts AS alert USING (kind, since)
        WHERE break.closed_on IS NULL AND coalesce(break.hotel_id = $hotel, true)
            AND coalesce(break.advertiser_id = $advertiser, true)
            AND (n_breaks > 1 OR (break.hotel_id, break.advertiser_id)
                IS NOT DISTINCT FROM (alert.hotel_id, alert.advertiser_id))
        ORDER BY since, alert_id
        """,
        **pair,
    )
    hotel = pooled_effect(tables, "hotel", hotel_id)
    advertiser = pooled_effect(tables, "advertiser", advertiser_id)
    is_known_pair = not known.empty
    if not is_known_pair:
        ratios = (alerts["actual"] / alerts["expected"]).groupby(alerts["kind"]).min()
        known = new_pair_features(tables, day, hotel_id, advertiser_id, dict(ratios))
    if forecast.empty:
        market = tables.frame("SELECT date, click_dispersion FROM pooling_days")
        forecast = forecast_rows(Hurdle.load(tables), known.merge(market), *terms[0])
    bid = tables.frame(f"FROM bid_plan WHERE {ids}", **pair)
    if bid.empty:
        bid = bid_of_new_pair(tables, day, forecast, bid_terms)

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
