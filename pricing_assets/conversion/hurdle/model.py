"""Forecasting from rows of lag_features with fitted stages."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
import xgboost as xgb

from pricing_assets.algorithms.hurdle.stages import STAGES, Cases, Stage, predict
from pricing_assets.algorithms.normal import Z_80
from pricing_assets.algorithms.pooling.logit_normal import MARGIN, centre, logistic
from pricing_assets.conversion.features.tables import LAG_FEATURES
from pricing_assets.warehouse.reader import Reader

# Hotel, advertiser and city enter through their pooled rates, so no id can be an unseen category.
FEATURES = [name for name in LAG_FEATURES.names if name not in (*LAG_FEATURES.key, "city_id")]


def as_cases(rows: pd.DataFrame, features: list[str]) -> Cases:
    """`rows` has the columns of lag_features, and its day's click_dispersion."""
    return Cases(
        features=rows[features].astype(np.float32).to_numpy(),
        rate=np.clip(rows["pooled_c2b_pct"].to_numpy(float) / 100, MARGIN, 1 - MARGIN),
        sd=rows["pooled_log_odds_sd"].to_numpy(float),
        clicks_if_any=rows["clickouts_if_any"].to_numpy(float),
        click_dispersion=rows["click_dispersion"].to_numpy(float),
    )


@dataclass(frozen=True)
class Hurdle:
    boosters: dict[Stage, xgb.Booster | None]
    features: list[str]

    @classmethod
    def load(cls, tables: Reader) -> Self:
        stored = tables.rows("SELECT stage, model, features FROM hurdle_models")
        boosters = {
            stage: xgb.Booster({"nthread": 1}, model_file=bytearray(model)) if model else None
            for stage, model, _ in stored
        }
        return cls(boosters, stored[0][2])

    def forecast(self, rows: pd.DataFrame, threshold: float) -> pd.DataFrame:
        """The key and the columns that the forecast and the backtest share."""
        cases = as_cases(rows, self.features)
        starts = cases.starts()
        chance, if_booked = (predict(self.boosters[s], cases.features, starts[s]) for s in STAGES)
        rate = chance * if_booked
        log_odds = centre(rate, cases.sd)
        return (
            rows[["date", "hotel_id", "advertiser_id"]]
            .rename(columns={"date": "forecast_date"})
            .assign(
                booking_probability=chance,
                predicted_class=(chance >= threshold).astype(np.int8),
                c2b_if_booked_pct=100 * if_booked,
                c2b_pct=100 * rate,
                # A very skewed belief can have its mean outside its middle 80%.
                c2b_low_pct=100 * np.minimum(logistic(log_odds - Z_80 * cases.sd), rate),
                c2b_high_pct=100 * np.maximum(logistic(log_odds + Z_80 * cases.sd), rate),
                expected_clickouts=rows["expected_clickouts"].astype(float),
            )
        )
