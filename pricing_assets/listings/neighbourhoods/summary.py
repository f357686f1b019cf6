"""Building neighbourhood_prices."""

import pandas as pd

from pricing_assets.listings.neighbourhoods.plots import price_ranges
from pricing_assets.listings.neighbourhoods.settings import NeighbourhoodSettings
from pricing_assets.listings.neighbourhoods.tables import NEIGHBOURHOOD_PRICES
from pricing_assets.listings.outliers.price_rule import price_rule
from pricing_assets.listings.outliers.tables import PLACEHOLDER
from pricing_assets.listings.raw.identity import MADE_ID
from pricing_assets.pipeline.step import Run
from pricing_assets.warehouse.reader import sql_beside


def summarise(run: Run, settings: NeighbourhoodSettings) -> None:
    tables = run.tables
    tables.execute(f"CREATE TEMP TABLE usable_prices AS {sql_beside(__file__, 'usable_prices')}")
    prices = tables.frame("SELECT snapshot_date, room_type, price FROM usable_prices")
    placeholders = pd.concat(
        snapshot[price_rule(snapshot, settings).reasons == PLACEHOLDER]
        for _, snapshot in prices.groupby("snapshot_date")
    )
    tables.write(
        NEIGHBOURHOOD_PRICES,
        sql_beside(__file__, "neighbourhood_prices"),
        placeholders=placeholders,
        made_id=MADE_ID,
        same_listing_distance_m=settings.same_listing_distance_m,
    )
    rows = tables.read(NEIGHBOURHOOD_PRICES)
    newest = rows[rows["snapshot_date"] == rows["snapshot_date"].max()]
    figures = {
        "priced_snapshots": rows["snapshot_date"].nunique(),
        "neighbourhoods": newest["neighbourhood"].nunique(),
        "placeholders_left_out": len(placeholders),
        "listings_compared": int(newest["n_same_listings"].sum()),
    }
    run.report(NEIGHBOURHOOD_PRICES, figures, [price_ranges(newest, settings.currency)])
