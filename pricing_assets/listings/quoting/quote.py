"""Quotes for places that need not be listed, from a city's stored models."""

from collections.abc import Hashable
from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd

from pricing_assets.errors import UserError
from pricing_assets.listings.advice.demand import OF_COMPARABLES
from pricing_assets.listings.bins.prediction import ESTIMATE, nearby_chances, predict_bins
from pricing_assets.listings.comparables.search import comparables_for
from pricing_assets.listings.geography.areas import with_city_areas
from pricing_assets.listings.geography.nearby import nearest_on_the_ground
from pricing_assets.listings.nights.tables import NIGHTLY_PRICES
from pricing_assets.listings.recommender.estimating import estimate
from pricing_assets.listings.recommender.model import NO_MODEL, Recommender
from pricing_assets.listings.revenue.quote import quote_revenue
from pricing_assets.warehouse.reader import Reader

BIN = ("price_bin", "bin_low", "bin_high")
REVENUE = ("expected_nights", "typical_revenue", "revenue_low", "revenue_high")
# Programs may read the CSV by position, so new columns go at the end.
_TYPES = {
    "listing_id": "str",
    **dict.fromkeys((*ESTIMATE, *BIN), "float64"),
    **{"price_bin": "Int64", "reasons": "str", "problem": "str"},
    **dict.fromkeys(REVENUE, "float64"),
    "bin_chances": "str",
}
_LOCATION = ["latitude", "longitude"]
_NO_LOCATION = "It has no usable latitude and longitude."
_UNKNOWN_ROOM_TYPE = "Its room type is none of this city's ({}), so it is priced as a mix of them; "
_ABOUT_COMPARABLES = f"""
    SELECT
        listing_id AS comparable_id, name, property_type, pool.room_type, pool.bedrooms,
        pool.accommodates, pool.minimum_nights AS shortest_stay,
        listing_revenue.* EXCLUDE (listing_id),
        {", ".join(f"current_listings.{name}" for name in OF_COMPARABLES)}
    FROM (FROM comparable_pool WHERE list_contains($ids::VARCHAR[], listing_id)) AS pool
    JOIN current_listings USING (listing_id)
    LEFT JOIN listing_revenue USING (listing_id)
"""


@dataclass(frozen=True)
class Quotes:
    """The methods look things up when they are called, so the tables must still be open."""

    prices: pd.DataFrame
    """One row per place, in their order. A row has either a price or a problem."""
    quoted: pd.DataFrame
    """The places that have a price, with their areas, estimate and expected nights."""
    snapshot_date: date
    listed: bool
    _tables: Reader

    def comparables(self) -> pd.DataFrame:
        """The columns of comparable_listings and what each is, indexed by the row of `prices`."""
        found = comparables_for(self._tables, self.quoted)
        about = self._tables.frame(_ABOUT_COMPARABLES, ids=found["comparable_id"].tolist())
        return found.join(about.set_index("comparable_id"), on="comparable_id")

    def by_night(
        self, first: date, last: date, rows: slice = slice(None), advised: pd.Series | None = None
    ) -> pd.DataFrame:
        """The columns of nightly_prices and `problem`, indexed by the row of `prices`.

        A place without a quote keeps its nights, with no prices. A stored listing's own advice and
        calendar count too. `advised` gives other base prices, by row.
        """
        from pricing_assets.listings.nights.quote import quote_nights

        prices = self.prices.iloc[rows]
        places = self.quoted.loc[self.quoted.index.intersection(prices.index)]
        places = places.assign(advised_price=advised)
        nights = pd.DataFrame()
        if len(places):
            nights = quote_nights(self._tables, places, first, last, listed=self.listed)
        unquoted = prices.loc[prices["problem"].notna(), ["listing_id", "problem"]]
        days = pd.date_range(first, last)
        unpriced = unquoted.loc[unquoted.index.repeat(len(days))]
        nights = pd.concat([nights, unpriced.assign(date=np.tile(days, len(unquoted)))])
        return nights.reindex(columns=[*NIGHTLY_PRICES.names, "problem"]).sort_index(kind="stable")


def quote_listings(tables: Reader, places: pd.DataFrame, *, listed: bool = False) -> Quotes:
    """`places` has the columns of modelled_listings. A price among them is ignored.

    A place far from the city's listings gets no quote. With `listed`, the first place is a stored
    listing, which always gets one, and any others are what-ifs of it.
    """
    model = Recommender.stored(tables)
    if model is None:
        raise UserError(f"The {tables.partition} has no price model. {NO_MODEL}")
    snapshot_date = tables.value("SELECT max(snapshot_date) FROM current_listings")
    places = places.reset_index(drop=True).assign(
        price=np.nan, snapshot_date=pd.Timestamp(snapshot_date)
    )
    quoted = places.dropna(subset=_LOCATION)
    problems: dict[Hashable, str] = dict.fromkeys(
        places.index.difference(quoted.index), _NO_LOCATION
    )
    if len(quoted):
        distances = _metres_from_city(tables, quoted)
        if listed:
            distances[(quoted[_LOCATION] == quoted[_LOCATION].iloc[0]).all(axis="columns")] = 0
        for row, metres in distances[distances > model.reach_m].items():
            problems[row] = (
                f"It lies {metres / 1000:,.0f} km from this city's listings, and quotes reach "
                f"{model.reach_m / 1000:,.4g} km."
            )
        quoted = quoted[distances <= model.reach_m]
    if len(quoted):
        quoted = _answers(tables, model, with_city_areas(tables, quoted), listed)
    found = {"listing_id": places["listing_id"], "problem": problems}
    prices = {
        name: pd.Series(found.get(name, quoted.get(name)), places.index, dtype)
        for name, dtype in _TYPES.items()
    }
    return Quotes(pd.DataFrame(prices), quoted, snapshot_date, listed, tables)


def _metres_from_city(tables: Reader, places: pd.DataFrame) -> pd.Series:
    """To the nearest cleaned listing, as a stray one abroad does not make a market."""
    city = tables.frame("SELECT latitude, longitude FROM cleaned_listings")
    return pd.Series(nearest_on_the_ground(places, city)[1], places.index)


def _estimated(model: Recommender, places: pd.DataFrame) -> pd.DataFrame:
    if "stated_amenities" not in places:
        return places.assign(**estimate(model, places)[[*ESTIMATE, "reasons"]])
    # The assumed amenities only size the change, so that "before" is the place's plain quote.
    plain = places.assign(amenities=places["stated_amenities"], lists_all_amenities=False)
    found = estimate(model, pd.concat([plain[:1], places], ignore_index=True))
    prices = found[list(ESTIMATE)]
    scaled = (prices[1:] * prices.iloc[0] / prices.iloc[1]).round(2).set_axis(places.index)
    return plain.assign(**scaled, reasons=found["reasons"].drop(1).to_numpy())


def _answers(
    tables: Reader, model: Recommender, places: pd.DataFrame, listed: bool
) -> pd.DataFrame:
    places = _estimated(model, places)
    # Said first, as it is more often a slip of the keyboard than a new kind of place.
    places.loc[~places["room_type"].isin(model.room_types), "reasons"] = (
        _UNKNOWN_ROOM_TYPE.format(", ".join(model.room_types).replace(";", ",")) + places["reasons"]
    )
    bins = predict_bins(tables, places)
    # Revenue knows a listing by its id and location, and a what-if keeps the listing's record.
    as_stored = places.assign(**places[_LOCATION].iloc[0]) if listed else places
    return places.assign(
        **quote_revenue(tables, as_stored),
        **bins[list(BIN)],
        bin_chances=nearby_chances(tables, bins["probabilities"], places["recommended_price"]),
    )
