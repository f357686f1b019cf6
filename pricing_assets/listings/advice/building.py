"""Building price_recommendations."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from pricing_assets.listings.advice import demand, plots
from pricing_assets.listings.advice.decision import advise
from pricing_assets.listings.advice.tables import (
    HOST_PRICES,
    LOWER,
    PRICE_RECOMMENDATIONS,
    RAISE,
)
from pricing_assets.listings.advice.wording import explanations
from pricing_assets.listings.attributes import similar
from pricing_assets.listings.attributes.lets import LET_TYPE_SQL, shortest_stay
from pricing_assets.listings.bins.ranges import Bins
from pricing_assets.listings.geography.areas import AREAS, with_city_areas
from pricing_assets.listings.outliers.tables import PLACEHOLDER_IDS_SQL
from pricing_assets.listings.recommender.model import NO_MODEL
from pricing_assets.listings.settings import ListingSettings
from pricing_assets.pipeline.step import Run
from pricing_assets.warehouse.reader import sql_beside

_LISTINGS = sql_beside(__file__, "advised_listings").format(
    columns=", ".join([*similar.COLUMNS, *demand.COLUMNS, *AREAS]),
    booked_listings=sql_beside(__file__, "booked_listings"),
    let_type=LET_TYPE_SQL,
    placeholder_ids=PLACEHOLDER_IDS_SQL,
)


def write_recommendations(run: Run, currency: str, own: Mapping[str, ListingSettings]) -> None:
    listings = run.tables.frame(_LISTINGS)
    if listings.empty:
        run.tables.clear(PRICE_RECOMMENDATIONS)
        run.report(PRICE_RECOMMENDATIONS, note=NO_MODEL)
        return
    for column, setting in HOST_PRICES.items():
        stated = {listing_id: getattr(rules, setting) for listing_id, rules in own.items()}
        listings[column] = listings["listing_id"].map(pd.Series(stated, dtype=float))
    advised = advise(listings, _comparables(run, listings))
    rows = with_city_areas(run.tables, advised).assign(
        **similar.sizes_of(listings),
        minimum_nights=shortest_stay(listings),
        explanation=explanations(advised),
        price_bin=None,
    )
    if len(binned := rows["recommended_price"][rows["has_bins"]]):
        rows["price_bin"] = Bins.stored(run.tables).holding(binned)
    run.tables.write(PRICE_RECOMMENDATIONS, rows[PRICE_RECOMMENDATIONS.names])

    priced = rows[rows["position"].notna()]
    is_firm = priced["verdict"].isin([RAISE, LOWER])
    figures = {
        "listings_to_raise": (priced["verdict"] == RAISE).sum(),
        "listings_to_lower": (priced["verdict"] == LOWER).sum(),
        "their_money_at_stake": priced["money_at_stake"][is_firm].sum(),
        "median_recommended_price": priced["recommended_price"].median(),
        **{
            f"{position}_pct": round(100 * (priced["position"] == position).mean(), 1)
            for position in ("under", "fair", "over")
        },
    }
    run.report(
        PRICE_RECOMMENDATIONS,
        {name: float(value) for name, value in figures.items()},
        [
            plots.verdicts(run.tables, currency),
            plots.asked_against_recommended(run.tables, currency),
        ],
    )


def _comparables(run: Run, listings: pd.DataFrame) -> pd.DataFrame:
    pairs = run.tables.large_frame(
        """
        SELECT own.number AS own, other.number AS other
        FROM comparable_listings
        JOIN numbered AS own USING (listing_id)
        JOIN numbered AS other ON other.listing_id = comparable_id
        ORDER BY own
        """,
        numbered=listings[["listing_id"]].assign(number=np.arange(len(listings))),
    )
    facts = listings[["price", "expected_nights", *demand.OF_COMPARABLES]]
    return facts.iloc[pairs["other"]].set_axis(pd.Index(pairs["own"]))
