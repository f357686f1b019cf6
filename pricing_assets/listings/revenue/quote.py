"""Nights and revenue for any place, from a city's stored tables."""

import numpy as np
import pandas as pd

from pricing_assets.listings.attributes.lets import LET_TYPE_SQL, is_monthly, shortest_stay
from pricing_assets.listings.raw.tables import SAME_PLACE_DEGREES
from pricing_assets.listings.revenue.forecast import RECOMMENDED_PRICE_SD, forecast
from pricing_assets.listings.revenue.model import RevenueModel
from pricing_assets.listings.revenue.occupancy import reviews_last_year
from pricing_assets.listings.revenue.tables import FORECAST_NAMES
from pricing_assets.listings.revenue.unlisted import predict_unlisted
from pricing_assets.warehouse.reader import Reader, sql_beside

FIGURES = [*FORECAST_NAMES, "nightly_rate", "expected_revenue"]
LIKE_PLACES = "similar listings"
"""The nights_basis of a place that has no record of its own."""

_ESSENTIAL = ["latitude", "longitude", "recommended_price"]


def quote_revenue(tables: Reader, places: pd.DataFrame) -> pd.DataFrame:
    """FIGURES and nights_basis, as in listing_revenue, indexed as `places`.

    `places` has the columns of modelled_listings, and recommended_price. One of the city's own
    listings keeps its stored nights, and its revenue moves with its recommended price. Any other
    place with reviews is forecast from them. The rest are quoted as they will be once established,
    and so is a listing that turns from nightly to monthly or back, as its record is of another
    market. Figures are null where the city's files cannot tell.
    """
    model = RevenueModel.stored(tables)
    dated = places.reset_index(drop=True)
    dated = dated[np.isfinite(dated[_ESSENTIAL].to_numpy(dtype=float)).all(axis=1)]
    found = []
    if model is not None and len(dated):
        day = pd.Timestamp(tables.value("SELECT max(snapshot_date) FROM current_listings"))
        dated["snapshot_date"] = pd.to_datetime(dated["last_scraped"]).fillna(day)
        reviews = reviews_last_year(dated)
        is_reviewed = reviews.notna() & ((reviews > 0) | (dated["number_of_reviews"] > 0))
        rated = dated.assign(nightly_rate=dated["recommended_price"])
        if reviews.notna().any():
            stored = _stored(tables, dated[reviews.notna()])
            found.append(stored[~stored["is_let_otherwise"]])
            is_reviewed &= ~dated.index.isin(stored.index)
            rated.loc[stored.index, "nightly_rate"] = stored["nightly_rate"] / model.level_of(
                dated.loc[stored.index]
            )
            rated = rated.drop(found[0].index)
        for has_record, rows in rated.groupby(is_reviewed):
            found.append((_from_reviews if has_record else _unlisted)(model, rows))
    figures = pd.concat(found) if found else pd.DataFrame()
    figures = figures.reindex(range(len(places)), columns=[*FIGURES, "nights_basis"])
    return figures.set_axis(places.index)


def _stored(tables: Reader, places: pd.DataFrame) -> pd.DataFrame:
    stated = is_monthly(places).astype("boolean").where(shortest_stay(places).notna())
    asked = places[["listing_id", *_ESSENTIAL]].assign(is_monthly=stated).reset_index(names="row")
    select = sql_beside(__file__, "stored_quotes").format(let_type=LET_TYPE_SQL)
    return tables.frame(select, asked=asked, degrees=SAME_PLACE_DEGREES).set_index("row")


def _from_reviews(model: RevenueModel, places: pd.DataFrame) -> pd.DataFrame:
    # Without their hosts and ids, so that no place's quote depends on the others in its file.
    alone = places.assign(host_id=None, listing_id=[f"place {row}" for row in places.index])
    figures = forecast(alone, model.pace, model.settings, model.coefficients, RECOMMENDED_PRICE_SD)
    return model.over_the_year(places, figures).assign(nights_basis="reviews")


def _unlisted(model: RevenueModel, places: pd.DataFrame) -> pd.DataFrame:
    figures = pd.DataFrame(predict_unlisted(model.unlisted, places), places.index, FORECAST_NAMES)
    own_share = places["nightly_rate"] / places["recommended_price"]
    figures[FORECAST_NAMES[1:]] = figures[FORECAST_NAMES[1:]].mul(own_share, axis="index")
    year = model.over_the_year(places, figures).dropna(subset="expected_nights")
    return year.assign(nights_basis=LIKE_PLACES)
