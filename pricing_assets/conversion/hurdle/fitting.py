"""Tuning and fitting the stages from the tables, and storing them."""

from __future__ import annotations

import json
from dataclasses import asdict
from datetime import date, timedelta
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import xgboost as xgb

from pricing_assets.algorithms.hurdle.search import Fit, Plan, fit_for_days, grid
from pricing_assets.algorithms.hurdle.stages import Examples, day_shocks
from pricing_assets.conversion.hurdle.model import FEATURES, as_cases
from pricing_assets.warehouse.reader import Reader, sql_beside

if TYPE_CHECKING:
    from pricing_assets.conversion.hurdle.steps import HurdleSettings

_EPOCH = date(1970, 1, 1)


def plan_of(settings: HurdleSettings) -> Plan:
    shapes = grid(
        settings.hurdle_trees,
        settings.hurdle_learning_rates,
        settings.hurdle_depths,
        settings.hurdle_leaves,
    )
    return Plan(
        shapes, settings.hurdle_penalty, settings.hurdle_training_days, settings.hurdle_tuning_days
    )


def fit_hurdles(tables: Reader, settings: HurdleSettings, days: list[date]) -> list[Fit]:
    """For each forecast day, the stages as a run on the evening before would fit them."""
    plan = plan_of(settings)
    rows = tables.frame(
        sql_beside(__file__, "examples"),
        first_day=min(days) - timedelta(plan.reach),
        rows_per_day=settings.hurdle_rows_per_day,
    )
    cases = as_cases(rows, FEATURES)
    dates = rows["date"].to_numpy("datetime64[D]").astype(np.int64)
    clicks, booked = rows["n_clickouts"].to_numpy(float), rows["n_bookings"].to_numpy(float)
    shock = day_shocks(dates, cases.rate, clicks, booked)
    examples = Examples(**vars(cases), day=dates, clicks=clicks, booked=booked, shock=shock)
    return fit_for_days(examples, plan, [(day - _EPOCH).days for day in days])


def model_rows(fit: Fit) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "stage": stage,
            "model": None if booster is None else bytes(booster.save_raw("ubj")),
            "settings": json.dumps(asdict(fit.shapes[stage])),
            "features": FEATURES,
            "importance": _importance(booster),
        }
        for stage, booster in fit.boosters.items()
    )


def tuning_rows(fit: Fit, plan: Plan) -> pd.DataFrame:
    return pd.DataFrame(
        {"stage": stage, **asdict(shape), "log_loss": loss, "is_selected": shape == chosen}
        for stage, chosen in fit.shapes.items()
        for shape, loss in zip(plan.shapes, fit.losses[stage], strict=True)
    )


def _importance(booster: xgb.Booster | None) -> list[float]:
    scores = {} if booster is None else booster.get_score(importance_type="total_gain")
    gains = np.array([scores.get(f"f{number}", 0.0) for number in range(len(FEATURES))])
    return list(gains / (gains.sum() or 1))
