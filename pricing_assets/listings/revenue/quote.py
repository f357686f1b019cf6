"""Nights and revenue for any place, from a city's stored tables."""

import numpy as np
import pandas as pd

from pricing_assets.listings.revenue.forecast import RECOMMENDED_PRICE_SD, forecast
from pricing_assets.listings.revenue.model import RevenueModel
from pricing_assets.listings.revenue.occupancy import reviews_last_year
from pricing_assets.listings.revenue.tables import FORECAST_NAMES
from pricing_assets.listings.revenue.unlisted import predict_unlisted
from pricing_assets.warehouse.reader import Reader, sql_beside


def quote_revenue(tables: Reader, places: pd.DataFrame) -> pd.DataFrame:
    """expected_nights, typical_revenue, revenue_low and revenue_high, indexed as `places`.

    `places` has the columns of modelled_listings, and recommended_price. One of the city's own
    listings keeps its stored nights, and its revenue moves with its recommended price. Any other
    place with reviews is forecast from them. The rest are quoted as they will be once established.
    Figures are null where the city's files cannot tell.
    """
    index, places = places.index, places.reset_index(drop=True)
    figures = pd.DataFrame(np.nan, places.index, FORECAST_NAMES)
    model = RevenueModel.stored(tables)
    places = places.dropna(subset=["latitude", "longitude", "recommended_price"])
    if model is None or places.empty:
        return figures.set_axis(index)

    day = tables.value("SELECT max(snapshot_date) FROM modelled_listings")
    places = places.assign(
        snapshot_date=pd.to_datetime(places["last_scraped"]).fillna(pd.Timestamp(day))
    )
    reviews = reviews_last_year(places)
    stored = _stored(tables, places[reviews.notna()])
    is_new = ~places.index.isin(stored.index)
    is_reviewed = reviews.notna() & ((reviews > 0) | (places["number_of_reviews"] > 0))
    reviewed, unlisted = places[is_new & is_reviewed], places[is_new & ~is_reviewed]
    figures.loc[stored.index] = stored
    if len(reviewed):
        reviewed = reviewed.assign(nightly_rate=reviewed["recommended_price"])
        figures.loc[reviewed.index] = forecast(
            reviewed, model.pace, model.settings, model.coefficients, RECOMMENDED_PRICE_SD
        )
    if len(unlisted):
        figures.loc[unlisted.index] = predict_unlisted(model.unlisted, unlisted)
    return figures.set_axis(index)


def _stored(tables: Reader, places: pd.DataFrame) -> pd.DataFrame:
    if places.empty:
        return pd.DataFrame(columns=FORECAST_NAMES, dtype=float)
    asked = places[["listing_id", "latitude", "longitude", "recommended_price"]]
    found = tables.frame(
        sql_beside(__file__, "stored_quotes"), asked=asked.reset_index(names="row")
    )
    return found.set_index("row")
