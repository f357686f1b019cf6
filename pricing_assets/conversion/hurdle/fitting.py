"""Tuning and fitting the stages from the tables, and storing them."""

import json
from dataclasses import asdict, astuple
from datetime import date, timedelta

import numpy as np
import pandas as pd

from pricing_assets.algorithms.hurdle.search import Fit, Search, Trainer, grid
from pricing_assets.algorithms.hurdle.stages import importance
from pricing_assets.algorithms.hurdle.training import TrainingSet, day_shocks
from pricing_assets.conversion.day_digests import changed_days
from pricing_assets.conversion.features.days import feature_names, forecast_day, with_signals
from pricing_assets.conversion.hurdle.model import feature_matrix
from pricing_assets.conversion.hurdle.settings import HurdleSettings
from pricing_assets.conversion.hurdle.tables import (
    HURDLE_FITS,
    HURDLE_MODELS,
    HURDLE_ROWS,
    HURDLE_TUNING,
)
from pricing_assets.warehouse.draft import Draft
from pricing_assets.warehouse.reader import sql_beside

_EPOCH = date(1970, 1, 1)


def fit_hurdles(tables: Draft, settings: HurdleSettings, afresh: bool) -> None:
    """Fit for the forecast day and each backtested one, as a run on the evening before would."""
    shapes = grid(
        settings.hurdle_trees,
        settings.hurdle_learning_rates,
        settings.hurdle_depths,
        settings.hurdle_leaves,
    )
    search = Search(
        shapes, settings.hurdle_penalty, settings.hurdle_training_days, settings.hurdle_tuning_days
    )
    days = [*_backtested_days(tables, settings.backtest_days), forecast_day(tables)]
    features = feature_names(tables)
    _update_sample(tables, days[0] - timedelta(search.reach), settings.hurdle_rows_per_day, afresh)
    rows = with_signals(tables, "FROM hurdle_rows ORDER BY date, hotel_id, advertiser_id", features)
    known = {} if afresh else dict(tables.rows("SELECT digest, content FROM hurdle_fits"))
    trainer = Trainer(_training_set(rows, features), search, known)
    fits = trainer.fit([(day - _EPOCH).days for day in days])

    results: list[tuple[date, str, str, bytes]] = [
        (day, stage, model.digest, model.content)
        for day, fit in zip(days, fits, strict=True)
        for stage, model in fit.models.items()
    ]
    results += [
        (_EPOCH + timedelta(day), "validation", losses.digest, losses.content)
        for day, losses in trainer.validations.items()
    ]
    results += [
        (_EPOCH + timedelta(day), f"{stage} {astuple(shape)}", model.digest, model.content)
        for (day, stage, shape), model in trainer.kept.items()
    ]
    tables.write(HURDLE_FITS, pd.DataFrame(results, columns=HURDLE_FITS.names))
    tables.write(HURDLE_MODELS, _model_rows(fits[-1], features))
    tables.write(HURDLE_TUNING, _tuning_rows(fits[-1], search))


def _update_sample(tables: Draft, first_day: date, rows_per_day: int, afresh: bool) -> None:
    """Draw the rows of the days that have changed, which spares reading all of lag_features."""
    wanted = tables.rows(
        """
        SELECT date, digest || $rows_per_day::INTEGER
        FROM replayed_days JOIN pooling_days USING (date)
        WHERE date >= $first_day AND market_c2b_pct IS NOT NULL
        """,
        first_day=first_day,
        rows_per_day=rows_per_day,
    )
    stored = [] if afresh else tables.rows("SELECT DISTINCT date, digest FROM hurdle_rows")
    changed = changed_days(dict(stored), dict(wanted))
    drawn = [day for day, _ in wanted if day in changed]
    tables.write(
        HURDLE_ROWS,
        sql_beside(__file__, "training_rows"),
        replacing=("date", changed) if stored else None,
        days=drawn,
        first_day=min(drawn, default=first_day),
        rows_per_day=rows_per_day,
    )


def _backtested_days(tables: Draft, n_days: int) -> list[date]:
    latest = tables.rows(
        """
        SELECT date FROM pooling_days JOIN conversion_days USING (date)
        WHERE market_c2b_pct IS NOT NULL AND n_clickouts > 0 AND NOT is_partial
        ORDER BY date DESC LIMIT $n_days
        """,
        n_days=n_days,
    )
    return sorted(day for (day,) in latest)


def _training_set(rows: pd.DataFrame, features: list[str]) -> TrainingSet:
    described = feature_matrix(rows, features)
    days = rows["date"].to_numpy("datetime64[D]").astype(np.int64)
    clicks, booked = rows["exposure"].to_numpy(float), rows["n_bookings"].to_numpy(float)
    shock = day_shocks(days, described.rate, clicks, booked)
    return TrainingSet(**vars(described), day=days, clicks=clicks, booked=booked, shock=shock)


def _model_rows(fit: Fit, features: list[str]) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "stage": stage,
            "model": model.content or None,
            "settings": json.dumps(asdict(fit.shapes[stage])),
            "features": features,
            "importance": importance(model.content, len(features)),
        }
        for stage, model in fit.models.items()
    )


def _tuning_rows(fit: Fit, search: Search) -> pd.DataFrame:
    return pd.DataFrame(
        {"stage": stage, **asdict(shape), "log_loss": loss, "is_selected": shape == chosen}
        for stage, chosen in fit.shapes.items()
        for shape, loss in zip(search.shapes, fit.losses[stage], strict=True)
    )
