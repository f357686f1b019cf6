"""What a break is about, in the market's own words."""

import pandas as pd

from pricing_assets.conversion.labels import Labels
from pricing_assets.warehouse.reader import Reader


def with_names(tables: Reader, breaks: pd.DataFrame) -> pd.DataFrame:
    """Add `who`, such as "Campaign Brand", to rows with a hotel_id and an advertiser_id."""
    labels = Labels.read(tables)
    ids = breaks[["hotel_id", "advertiser_id"]].astype("str").fillna("")
    names = [labels.name(*pair) for pair in ids.to_numpy()]
    return breaks.assign(who=pd.array([name[0].upper() + name[1:] for name in names], dtype="str"))
