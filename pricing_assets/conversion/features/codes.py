"""Integer codes for hotels, advertisers, cities and pairs.

They go by order of arrival, so that neither row order nor a later day changes any.
"""

from dataclasses import dataclass, replace
from datetime import date

import numpy as np
import pandas as pd
import pyarrow as pa

from pricing_assets.algorithms.arrays import Integers
from pricing_assets.algorithms.pooling.mixed_model import Hierarchy
from pricing_assets.conversion.features.tables import HOTEL_ATTRIBUTES
from pricing_assets.conversion.raw.tables import RAW_HOTELS
from pricing_assets.warehouse.draft import Draft
from pricing_assets.warehouse.reader import sql_beside

_ATTRIBUTE_LIMIT = 4  # standard deviations; a mistyped rating cannot run away with a forecast


@dataclass(frozen=True)
class Coding:
    """Each list of ids starts with a null, which stands for any that is not in it."""

    pairs: pa.Table
    """Each pair's ids and its hotel's attributes."""
    first_row: Integers
    first_click: Integers
    """The day on which the models first learn from each pair, as an ordinal."""
    hierarchy: Hierarchy
    hotel_ids: pd.Series
    advertiser_ids: pd.Series
    n_described: int

    def pairs_on(self, day: date) -> Integers:
        """The pairs seen up to a day, in the models' order: by first click, and then the rest."""
        n_seen = np.searchsorted(self.first_row, day.toordinal(), "right")
        return np.argsort(self.first_click[:n_seen].clip(max=day.toordinal() + 1), kind="stable")

    def hierarchy_of(self, pairs: Integers) -> Hierarchy:
        """For the result of `pairs_on`, without the hotels and advertisers that come later."""
        every = self.hierarchy
        hotels, advertisers = every.hotel_of_pair[pairs], every.advertiser_of_pair[pairs]
        n_hotels = max(self.n_described, hotels.max()) + 1
        return replace(
            every,
            hotel_of_pair=hotels,
            advertiser_of_pair=advertisers,
            city_of_hotel=every.city_of_hotel[:n_hotels],
            hotel_attributes=every.hotel_attributes[:n_hotels],
            n_advertisers=int(advertisers.max()) + 1,
        )


def encode(tables: Draft) -> Coding:
    """Also creates the temporary table `pairs`, which gives each pair's code."""
    tables.execute(f"CREATE TEMP TABLE pairs AS {sql_beside(__file__, 'pairs')}")
    pairs = tables.arrow(f"""
        SELECT first_row, first_click, hotel_id, advertiser_id, {", ".join(HOTEL_ATTRIBUTES)}
        FROM pairs LEFT JOIN raw_hotels USING (hotel_id)
        ORDER BY pair
    """).combine_chunks()
    described = tables.read(RAW_HOTELS)
    hotels, hotel_ids = _numbered(
        pd.concat([described["hotel_id"].astype("str"), pairs["hotel_id"].to_pandas()])
    )
    advertisers, advertiser_ids = _numbered(pairs["advertiser_id"].to_pandas())
    others = 1, len(hotel_ids) - len(described) - 1  # the hotels before and after the described
    hierarchy = Hierarchy(
        hotel_of_pair=hotels[len(described) :],
        advertiser_of_pair=advertisers,
        # Hotels without a city form one of their own.
        city_of_hotel=np.pad(_numbered(described["city_id"])[0], others),
        hotel_attributes=np.pad(np.ascontiguousarray(_standardised(described)), [others, (0, 0)]),
        n_advertisers=len(advertiser_ids),
    )
    firsts = ["first_row", "first_click"]
    first_row, first_click = (pairs[name].to_numpy() for name in firsts)
    return Coding(
        pairs.drop_columns(firsts),
        first_row,
        first_click,
        hierarchy,
        hotel_ids,
        advertiser_ids,
        len(described),
    )


def _numbered(ids: pd.Series) -> tuple[Integers, pd.Series]:
    codes, distinct = pd.factorize(ids)
    return codes + 1, pd.Series([None, *distinct.tolist()], dtype="str")


def _standardised(hotels: pd.DataFrame) -> pd.DataFrame:
    attributes = hotels[["stars", "rating", "n_reviews"]].astype(float)
    attributes["n_reviews"] = np.log1p(attributes["n_reviews"])
    scores = (attributes - attributes.mean()) / attributes.std().clip(lower=1e-6)
    return scores.fillna(0).clip(-_ATTRIBUTE_LIMIT, _ATTRIBUTE_LIMIT)
