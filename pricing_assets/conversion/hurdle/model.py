"""Forecasting from rows of lag_features with fitted stages."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from pricing_assets.algorithms.hurdle.stages import STAGES, PairDays, Stage, load_trees, predict
from pricing_assets.algorithms.pooling.logit_normal import MARGIN, rate_range
from pricing_assets.algorithms.tree_ensemble import MISSING, TreeEnsemble
from pricing_assets.warehouse.reader import Reader


def feature_matrix(rows: pd.DataFrame, features: list[str]) -> PairDays:
    """`rows` has the features, and its day's click_dispersion."""
    matrix = np.ascontiguousarray(rows[features].astype(np.float32).to_numpy())
    return PairDays(
        features=np.where(np.isnan(matrix), np.float32(MISSING), matrix),
        rate=np.clip(rows["pooled_c2b_pct"].to_numpy(float) / 100, MARGIN, 1 - MARGIN),
        sd=rows["pooled_log_odds_sd"].to_numpy(float),
        clicks_if_any=rows["clickouts_if_any"].to_numpy(float),
        click_dispersion=rows["click_dispersion"].to_numpy(float),
    )


@dataclass(frozen=True)
class Hurdle:
    trees: dict[Stage, TreeEnsemble | None]
    features: list[str]

    @classmethod
    def load(cls, tables: Reader) -> Self:
        stored = tables.rows("SELECT stage, model, features FROM hurdle_models")
        return cls({stage: load_trees(model) for stage, model, _ in stored}, stored[0][2])

    def forecast(self, rows: pd.DataFrame, threshold: float) -> pd.DataFrame:
        """The key and the columns that the forecast and the backtest share."""
        described = feature_matrix(rows, self.features)
        starts = described.starts()
        chance, if_booked = (predict(self.trees[s], described.features, starts[s]) for s in STAGES)
        rate = chance * if_booked
        low, high = rate_range(rate, described.sd)
        return (
            rows[["date", "hotel_id", "advertiser_id"]]
            .rename(columns={"date": "forecast_date"})
            .assign(
                booking_probability=chance,
                predicted_class=(chance >= threshold).astype(np.int8),
                c2b_if_booked_pct=100 * if_booked,
                c2b_pct=100 * rate,
                c2b_low_pct=100 * low,
                c2b_high_pct=100 * high,
                expected_clickouts=rows["expected_clickouts"].astype(float),
            )
        )
