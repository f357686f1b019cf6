"""Builds the features by replaying the window: each day is described before it is learned from."""

from collections.abc import Iterator
from datetime import date, timedelta
from typing import Any

import numpy as np
import pandas as pd

from pricing_assets.algorithms.arrays import Floats, Integers
from pricing_assets.conversion.features.codes import encode
from pricing_assets.conversion.features.models import DailyModels, Outcomes
from pricing_assets.conversion.features.settings import FeatureSettings
from pricing_assets.conversion.features.tables import (
    CONVERSION_BREAKS,
    LAG_FEATURES,
    MARKET_OUTLOOK,
    POOLED_COLUMNS,
    POOLED_EFFECTS,
    POOLING_DAYS,
    SIGNAL_SUFFIXES,
)
from pricing_assets.warehouse.draft import Draft
from pricing_assets.warehouse.reader import sql_beside
from pricing_assets.warehouse.schema import literal

_MOST_SIGNALS = 12
_LARGEST_SIGNAL = 1e30  # XGBoost works in single precision, and refuses infinity
_OUTLOOK_DAYS = 28  # the latest days, whose week ahead is kept to be scored


def build_features(tables: Draft, settings: FeatureSettings) -> None:
    """Write lag_features and what the replay learned on the way."""
    coding, signals = encode(tables), _signal_names(tables)
    rows = _coded_rows(tables, signals)
    models = DailyModels(coding, len(signals), settings)
    names = [column.name for column in POOLED_COLUMNS]
    signal_features = [name + suffix for suffix in SIGNAL_SUFFIXES for name in signals]
    features = np.full((len(rows), len(names) + len(signal_features)), np.nan, np.float32)
    calendar = tables.rows(
        "SELECT date, known_share, is_partial FROM conversion_days ORDER BY date"
    )
    last_day = calendar[-1][0]
    calendar.append((last_day + timedelta(1), 1.0, True))

    days: list[dict[str, Any]] = []
    weeks, changes = [], _bid_changes(tables)
    for (day, share, is_partial), (span, outcomes) in zip(calendar, _by_day(rows), strict=True):
        models.advance(day)
        days.append({"date": day})
        if not models.is_empty:
            pooled = models.pair_features(outcomes.pairs)
            features[span] = np.column_stack(
                [*(pooled[name] for name in names), models.signal_features(outcomes.pairs)]
            )
            days[-1] |= models.market_features()
            if (last_day - day).days < _OUTLOOK_DAYS:
                weeks.append(pd.DataFrame({"date": day, **models.outlook()}))
        if day in changes:
            models.change_bids(*changes[day])
        if not is_partial:
            models.observe(outcomes, share)

    tables.write(POOLING_DAYS, pd.DataFrame(days))
    tables.write(POOLED_EFFECTS, models.effects())
    tables.write(MARKET_OUTLOOK, pd.concat(weeks))
    tables.write(CONVERSION_BREAKS, models.monitor.found())
    numbered = [f"feature_{number}" for number in range(len(signal_features))]
    pair_days = rows[["date", "pair", "n_clickouts", "n_bookings"]].join(
        pd.DataFrame(features, columns=[*names, *numbered], copy=False)
    )
    entries = ", ".join(
        f"{literal(name)}: {column}" for name, column in zip(signal_features, numbered, strict=True)
    )
    tables.execute(
        f"""
        CREATE TEMP TABLE pair_days AS
        SELECT * REPLACE (date::DATE AS date), {f"MAP {{{entries}}}" if entries else "NULL"}
            AS signal_features
        FROM described
        """,
        described=pair_days,
    )
    tables.write(LAG_FEATURES, sql_beside(__file__, "lag_features"))


def _bid_changes(tables: Draft) -> dict[date, tuple[Integers, Floats, Floats]]:
    """For each day that has any: the pairs, their bid ratios and their click factors."""
    rows = tables.frame("""
        SELECT date, pair, bid_ratio, click_factor
        FROM bid_changes JOIN pairs USING (hotel_id, advertiser_id)
        ORDER BY date, pair
    """)
    return {
        of_day["date"].iloc[0].date(): (
            of_day["pair"].to_numpy(np.int64),
            of_day["bid_ratio"].to_numpy(),
            of_day["click_factor"].to_numpy(),
        )
        for _, of_day in rows.groupby("date")
    }


def _signal_names(tables: Draft) -> list[str]:
    """Where a file has very many, those that most rows have."""
    found = tables.rows(
        """
        SELECT name FROM (SELECT unnest(map_keys(signals)) AS name FROM conversion_history)
        GROUP BY name ORDER BY count(*) DESC, name LIMIT $most
        """,
        most=_MOST_SIGNALS,
    )
    return sorted(name for (name,) in found)


def _coded_rows(tables: Draft, signals: list[str]) -> pd.DataFrame:
    """The history by day and pair code, then every pair on the forecast day."""
    values = "".join(
        f", signals[{literal(name)}] AS signal_{number}" for number, name in enumerate(signals)
    )
    return tables.frame(f"""
        SELECT date, pair, n_clickouts::DOUBLE AS n_clickouts, n_bookings, cost {values}
        FROM conversion_history JOIN pairs USING (hotel_id, advertiser_id)
        UNION ALL BY NAME
        SELECT (SELECT max(date) + 1 FROM conversion_days) AS date, pair FROM pairs
        ORDER BY date, pair
    """)


def _by_day(rows: pd.DataFrame) -> Iterator[tuple[slice, Outcomes]]:
    pairs: Integers = rows["pair"].to_numpy(np.int64)
    figures = [rows[name].to_numpy(float) for name in ("n_clickouts", "n_bookings", "cost")]
    signals = rows.filter(like="signal_").to_numpy(float).clip(-_LARGEST_SIGNAL, _LARGEST_SIGNAL)
    _, starts = np.unique(rows["date"].to_numpy(), return_index=True)
    for start, end in zip(starts, [*starts[1:], len(rows)], strict=True):
        span = slice(start, end)
        clicks, booked, cost = (values[span] for values in figures)
        yield span, Outcomes(pairs[span], clicks, booked, cost, signals[span])
