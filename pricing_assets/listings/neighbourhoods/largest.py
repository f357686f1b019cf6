"""The neighbourhoods that plots and reports rank, chosen once so that they agree."""

import pandas as pd

from pricing_assets.listings.geography.regions import shown_let_type
from pricing_assets.listings.neighbourhoods.tables import FEWEST_FOR_A_MEDIAN
from pricing_assets.warehouse.reader import Reader, sql_beside


def largest_areas(tables: Reader) -> pd.DataFrame:
    """The newest priced snapshot's commonest kind of let, by neighbourhood, the largest first.

    Those with too few prices for a median are left out, unless all are.
    """
    rows = tables.frame(sql_beside(__file__, "priced_areas"))
    counts = rows.groupby("let_type")["n_priced"].sum()
    rows = rows[
        rows["let_type"] == shown_let_type(counts.get("nightly", 0), counts.get("monthly", 0))
    ]
    rows = rows[
        rows["room_type"].isin(rows.groupby("room_type")["n_priced"].sum().nlargest(1).index)
    ]
    has_enough = rows["n_priced"] >= FEWEST_FOR_A_MEDIAN
    return rows[has_enough] if has_enough.any() else rows
