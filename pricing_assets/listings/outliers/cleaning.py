"""Applying both rules to a city, and writing what they found."""

import numpy as np
import pandas as pd

from pricing_assets.listings.geography.located import COLUMNS, locate, points_of
from pricing_assets.listings.outliers import plots, tables
from pricing_assets.listings.outliers.distance_rule import DistanceRule, distance_rules
from pricing_assets.listings.outliers.price_rule import PriceRule, price_rule, sparing_dear_areas
from pricing_assets.listings.outliers.settings import OutlierSettings
from pricing_assets.listings.outliers.tuning import tune
from pricing_assets.listings.raw.tables import MODELLED_LISTINGS
from pricing_assets.pipeline.step import Run


def find_outliers(run: Run, settings: OutlierSettings) -> None:
    priced = run.tables.read(MODELLED_LISTINGS, [*COLUMNS, "name"]).dropna(subset="price")
    listings, _ = locate(priced)
    rules = distance_rules(points_of(listings), settings)
    tuning = tune(listings, rules, settings)
    selected = int(tuning["is_selected"].argmax())
    by_distance = rules[selected]
    by_price = sparing_dear_areas(price_rule(listings, settings), listings)
    flags = _flags(listings, by_distance, by_price)
    limits = pd.concat([pd.DataFrame([_distance_limits(by_distance)]), by_price.limits])

    run.tables.write(tables.OUTLIER_TUNING, tuning.sort_values("neighbours"))
    run.tables.write(tables.OUTLIER_LIMITS, limits)
    run.tables.write(tables.LISTING_OUTLIERS, flags)

    scores = tuning[["held_out_score", "baseline_score"]].iloc[selected].dropna()
    run.report(
        tables.OUTLIER_TUNING,
        figures={"neighbours": by_distance.neighbours, **{str(k): v for k, v in scores.items()}},
        note="Too few hosts to hold some out, so the default count is used." * scores.empty,
    )
    run.report(
        tables.OUTLIER_LIMITS,
        figures={"distance_limit_m": round(by_distance.limit, 1)},
        plots=[
            plots.distance_histograms(by_distance),
            plots.price_histograms(listings, by_price, settings.currency),
        ],
    )
    run.report(
        tables.LISTING_OUTLIERS,
        figures={
            "flagged_for_distance": int(by_distance.is_flagged.sum()),
            "removed_for_distance": int(by_distance.is_removed.sum()),
            "removed_for_price": int(by_price.is_removed.sum()),
            "placeholder_prices": int((by_price.reasons == tables.PLACEHOLDER).sum()),
        },
        plots=[plots.outlier_map(run.tables, listings, by_distance, by_price)],
    )


def _distance_limits(rule: DistanceRule) -> dict[str, object]:
    return {
        "rule": "distance",
        "segment": "all",
        "neighbours": rule.neighbours,
        "n_listings": len(rule.distances),
        **rule.spread._asdict(),
        "is_mad_assumed": False,
        "upper_limit": rule.limit,
        "n_flagged": rule.is_flagged.sum(),
        "n_removed": rule.is_removed.sum(),
    }


def _flags(listings: pd.DataFrame, by_distance: DistanceRule, by_price: PriceRule) -> pd.DataFrame:
    def flagged(name: str, values: np.ndarray, rule: DistanceRule | PriceRule) -> pd.DataFrame:
        rows = np.flatnonzero(rule.reasons)
        return (
            listings[["listing_id", "name", "room_type", "price"]]
            .iloc[rows]
            .assign(
                rule=name,
                value=values[rows],
                is_removed=rule.is_removed[rows],
                reason=rule.reasons[rows],
            )
        )

    return pd.concat(
        [
            flagged("distance", by_distance.distances, by_distance),
            flagged("price", listings["price"].to_numpy(), by_price),
        ]
    )
