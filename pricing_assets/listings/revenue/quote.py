"""Nights and revenue for any place, from a city's stored tables."""

import numpy as np
import pandas as pd

from pricing_assets.algorithms.arrays import Floats
from pricing_assets.listings.revenue.forecast import RECOMMENDED_PRICE_SD, forecast
from pricing_assets.listings.revenue.history import SAME_PLACE_DEGREES
from pricing_assets.listings.revenue.model import RevenueModel
from pricing_assets.listings.revenue.occupancy import reviews_last_year
from pricing_assets.listings.revenue.tables import FORECAST_NAMES
from pricing_assets.listings.revenue.unlisted import predict_unlisted
from pricing_assets.warehouse.reader import Reader, sql_beside

_ESSENTIAL = ["latitude", "longitude", "recommended_price"]
_REVIEW_COUNTS = ["number_of_reviews", "number_of_reviews_ltm", "reviews_per_month"]


def quote_revenue(tables: Reader, places: pd.DataFrame) -> pd.DataFrame:
    """expected_nights, typical_revenue, revenue_low and revenue_high, indexed as `places`.

    `places` has the columns of modelled_listings, and recommended_price. One of the city's own
    listings keeps its stored nights, and its revenue moves with its recommended price. Any other
    place with reviews is forecast from them. The rest are quoted as they will be once established.
    Figures are null where the city's files cannot tell.
    """
    figures = np.full((len(places), len(FORECAST_NAMES)), np.nan)
    model = RevenueModel.stored(tables)
    if model is not None and len(places):
        day = pd.Timestamp(tables.value("SELECT snapshot_date FROM modelled_listings LIMIT 1"))
        dated = places.reset_index(drop=True)
        dated["snapshot_date"] = pd.to_datetime(dated["last_scraped"]).fillna(day)
        is_complete = np.isfinite(dated[_ESSENTIAL].to_numpy(dtype=float)).all(axis=1)
        if dated[_REVIEW_COUNTS].notna().to_numpy().any():
            figures = _from_history(tables, model, dated)
            figures[~is_complete] = np.nan
        rows = is_complete & np.isnan(figures[:, 0])
        figures[rows] = predict_unlisted(model.unlisted, dated if rows.all() else dated[rows])
    return pd.DataFrame(figures, places.index, FORECAST_NAMES)


def _from_history(tables: Reader, model: RevenueModel, places: pd.DataFrame) -> Floats:
    """NaN for a place that is neither one of the city's listings nor has a review."""
    reviews = reviews_last_year(places)
    asked = places.loc[reviews.notna(), ["listing_id", *_ESSENTIAL]].reset_index(names="row")
    select = sql_beside(__file__, "stored_quotes")
    stored = tables.frame(select, asked=asked, degrees=SAME_PLACE_DEGREES).set_index("row")
    figures = stored.reindex(places.index).to_numpy(dtype=float, copy=True)
    is_reviewed = reviews.notna() & ((reviews > 0) | (places["number_of_reviews"] > 0))
    rows = is_reviewed.to_numpy() & np.isnan(figures[:, 0])
    if rows.any():
        # Without their hosts and ids, so that no place's quote depends on the others in its file.
        others = places.assign(
            nightly_rate=places["recommended_price"],
            host_id=None,
            listing_id=[f"place {row}" for row in places.index],
        )[rows]
        figures[rows] = forecast(
            others, model.pace, model.settings, model.coefficients, RECOMMENDED_PRICE_SD
        )
    return figures
