"""Integer codes for hotels, advertisers, cities and pairs, which do not depend on row order."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from pricing_assets.algorithms.pooling.mixed_model import Hierarchy
from pricing_assets.conversion.raw.tables import RAW_HOTELS
from pricing_assets.warehouse.draft import Draft

_ATTRIBUTE_LIMIT = 4  # standard deviations; a mistyped rating cannot run away with a forecast


@dataclass(frozen=True)
class Coding:
    """Each list of ids ends with a null, which stands for any that is not in it."""

    hierarchy: Hierarchy
    hotel_ids: pd.Series
    advertiser_ids: pd.Series


def encode(tables: Draft) -> Coding:
    """Also creates the temporary table `pairs`, numbered as the models first learn from them."""
    tables.execute("""
        CREATE TEMP TABLE pairs AS
        SELECT hotel_id, advertiser_id, (row_number() OVER (
            ORDER BY
                min(date) FILTER (conversion_history.n_clickouts > 0 AND NOT is_partial) NULLS LAST,
                hotel_id,
                advertiser_id
        ) - 1)::INTEGER AS pair
        FROM conversion_history JOIN conversion_days USING (date)
        GROUP BY hotel_id, advertiser_id
    """)
    pairs = tables.frame("SELECT hotel_id, advertiser_id FROM pairs ORDER BY pair")
    described = tables.read(RAW_HOTELS).set_index("hotel_id")
    hotel_ids = pd.Index(pairs["hotel_id"].unique()).union(described.index.astype("str"))
    advertiser_ids = pd.Index(pairs["advertiser_id"].unique())
    hotels = described.reindex(_with_null(hotel_ids))
    hierarchy = Hierarchy(
        hotel_of_pair=hotel_ids.get_indexer(pd.Index(pairs["hotel_id"])),
        advertiser_of_pair=advertiser_ids.get_indexer(pd.Index(pairs["advertiser_id"])),
        # Hotels without a city form one of their own.
        city_of_hotel=pd.factorize(hotels["city_id"], use_na_sentinel=False)[0],
        hotel_attributes=_standardised(hotels).to_numpy(),
        n_advertisers=len(advertiser_ids) + 1,
    )
    return Coding(hierarchy, _with_null(hotel_ids), _with_null(advertiser_ids))


def _with_null(ids: pd.Index) -> pd.Series:
    return pd.Series([*ids, None], dtype="str")


def _standardised(hotels: pd.DataFrame) -> pd.DataFrame:
    attributes = hotels[["stars", "rating", "n_reviews"]].astype(float)
    attributes["n_reviews"] = np.log1p(attributes["n_reviews"])
    scores = (attributes - attributes.mean()) / attributes.std().clip(lower=1e-6)
    return scores.fillna(0).clip(-_ATTRIBUTE_LIMIT, _ATTRIBUTE_LIMIT)
