"""Quotes for places that need not be listed, from a city's stored models."""

from collections.abc import Hashable
from dataclasses import dataclass

import pandas as pd

from pricing_assets.errors import UserError
from pricing_assets.listings.bins.prediction import ESTIMATE, predict_bins
from pricing_assets.listings.recommender.estimating import estimate
from pricing_assets.listings.recommender.market import AREAS
from pricing_assets.listings.recommender.model import NO_MODEL, Recommender
from pricing_assets.warehouse.reader import Reader

_BIN = ("price_bin", "bin_low", "bin_high")
_NO_LOCATION = "It has no usable latitude and longitude."
_UNKNOWN_ROOM_TYPE = "Its room type is none of this city's ({}), so it is priced as a mix of them; "


@dataclass(frozen=True)
class Quotes:
    prices: pd.DataFrame
    """One row per place, in their order: listing_id, recommended_price, price_low, price_high,
    price_bin, bin_low, bin_high, reasons and problem. A row has either a price or a problem."""
    _tables: Reader
    _quoted: pd.DataFrame

    def comparables(self) -> pd.DataFrame:
        """listing_id, rank, comparable_id, distance_m and price, indexed by the row of `prices`.

        They are looked up now, so the tables must still be open.
        """
        from pricing_assets.listings.comparables.search import comparables_for

        found = comparables_for(self._tables, self._quoted)
        return found.set_axis(self._quoted.index[found.index])


def quote_listings(tables: Reader, places: pd.DataFrame) -> Quotes:
    """`places` has the columns of modelled_listings. A price among them is ignored."""
    model = Recommender.stored(tables)
    if model is None:
        raise UserError(f"The {tables.partition} has no price model. {NO_MODEL}")
    places = places.reset_index(drop=True).assign(price=float("nan"))
    quoted = places.dropna(subset=["latitude", "longitude"])
    problems: dict[Hashable, str] = dict.fromkeys(
        places.index.difference(quoted.index), _NO_LOCATION
    )
    answers = pd.DataFrame(columns=[*ESTIMATE, *_BIN, "reasons"])
    if len(quoted):
        estimates = estimate(model, quoted)
        is_far = estimates["near_spacing"] > model.outline.reach_m
        for row, metres in estimates["near_spacing"][is_far].items():
            problems[row] = (
                f"It lies {metres / 1000:,.0f} km from this city's listings, and quotes reach "
                f"{model.outline.reach_m / 1000:,.4g} km."
            )
        room_types = model.encoder.vocabulary["room_type"]
        is_unknown = ~quoted["room_type"].isin(room_types)
        # Said first, as it is more often a slip of the keyboard than a new kind of place.
        estimates.loc[is_unknown, "reasons"] = (
            _UNKNOWN_ROOM_TYPE.format(", ".join(room_types).replace(";", ","))
            + estimates["reasons"]
        )
        quoted = quoted.assign(**estimates[[*AREAS, *ESTIMATE, "reasons"]])[~is_far]
    if len(quoted):
        answers = quoted.join(predict_bins(tables, quoted))[answers.columns]
    types = dict.fromkeys(answers.columns, "float64") | {"price_bin": "Int64", "reasons": "str"}
    prices = (
        places[["listing_id"]]
        .join(answers.astype(types))
        .assign(problem=pd.Series(problems, dtype="str"))
    )
    return Quotes(prices, tables, quoted)
