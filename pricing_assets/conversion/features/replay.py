"""Builds the features by replaying the window: each day is described before it is learned from.

The models know only the pairs seen so far, so nothing of a day depends on a later one, not even
in its last digit. A run can therefore start from the last run's checkpoint, and keep the rows of
the days that have not changed. With no checkpoint that fits, it starts from the first day.
"""

from dataclasses import replace
from datetime import date
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from pricing_assets.algorithms import cores
from pricing_assets.algorithms.arrays import Floats, Integers
from pricing_assets.algorithms.renumbering import Renumbering
from pricing_assets.conversion.day_digests import changed_days, in_batches
from pricing_assets.conversion.features.checkpoints import (
    Checkpoint,
    checkpoint_day,
    store_models,
    stored_models,
)
from pricing_assets.conversion.features.codes import Coding, encode
from pricing_assets.conversion.features.inputs import (
    BidChanges,
    Day,
    DayRows,
    calendar,
    read_days,
    signal_names,
)
from pricing_assets.conversion.features.models import DailyModels
from pricing_assets.conversion.features.settings import FeatureSettings
from pricing_assets.conversion.features.tables import (
    CONVERSION_BREAKS,
    LAG_FEATURES,
    MARKET_OUTLOOK,
    POOLED_EFFECTS,
    POOLING_DAYS,
    REPLAYED_DAYS,
    SIGNAL_SUFFIXES,
)
from pricing_assets.warehouse.draft import Draft

_OUTLOOK_DAYS = 28  # the latest days, whose week ahead is kept to be scored
_IDS = ("hotel_id", "advertiser_id")


def build_features(tables: Draft, settings: FeatureSettings, code: str, afresh: bool) -> None:
    """Write lag_features and what the replay learned on the way. `code` is this logic's version."""
    coding, signals = encode(tables), signal_names(tables)
    days = {day.date: day for day in calendar(tables, signals, settings, code)}
    digests = {day.date: day.digest for day in days.values()}
    checkpoint = Checkpoint(checkpoint_day(tables, list(days.values())), digests)
    before = None if afresh else Checkpoint.stored(tables)
    changed = changed_days(before.digests if before else {}, digests)
    tables.clear(LAG_FEATURES, ("date", changed) if before else None)

    if before and before.leads_to(checkpoint):
        first_day = before.day
        pairs = coding.pairs_on(max(day for day in days if day < first_day))
        replay = _Replay(coding, signals, pairs, stored_models(tables))
    else:
        first_day = min(days)
        pairs = coding.pairs_on(first_day)
        models = DailyModels(coding.hierarchy_of(pairs), len(signals), settings)
        replay = _Replay(coding, signals, pairs, models)

    forecast_day = max(days)

    def replay_batch(batch: list[tuple[date, DayRows, BidChanges]]) -> list[pa.Table]:
        described = []
        for day, rows, bids in batch:
            if day == checkpoint.day:
                store_models(tables, replay.models)
            replay.advance(day, has_outlook=(forecast_day - day).days <= _OUTLOOK_DAYS)
            if day in changed:
                pairs = np.arange(len(coding.pairs)) if day == forecast_day else rows.pairs
                described.append(replay.describe(day, pairs))
            replay.learn(days[day], rows, bids)
        return described

    def store(described: list[pa.Table]) -> None:
        if described:
            tables.append(LAG_FEATURES, pa.concat_tables(described))

    batches = list(in_batches({day: days[day].n_rows for day in days if day >= first_day}))
    cores.pipeline(read_days(tables, batches, signals), replay_batch, store)

    # Earlier days stay, but for the weeks that have grown too old.
    stale = [day for day in (before.digests if before else ()) if day >= first_day]
    old = [day for day in days if (forecast_day - day).days > _OUTLOOK_DAYS]
    resumed = first_day > min(days)
    for table, learned, gone in (
        (POOLING_DAYS, pd.DataFrame(replay.market_days), stale),
        (MARKET_OUTLOOK, pd.concat(replay.weeks), stale + old),
    ):
        tables.write(table, learned, replacing=("date", gone) if resumed else None)
    listed = [(d.date, d.n_rows, d.digest, d.date == checkpoint.day) for d in days.values()]
    tables.write(REPLAYED_DAYS, pd.DataFrame(listed, columns=REPLAYED_DAYS.names))
    tables.write(POOLED_EFFECTS, replay.models.effects(coding))
    ids = (coding.pairs[name].take(coding.pairs_on(forecast_day)).to_pandas() for name in _IDS)
    tables.write(CONVERSION_BREAKS, replay.models.monitor.found(*ids))


class _Replay:
    """Translates between the tables' pair codes and the models' numbering, which changes by day."""

    def __init__(self, coding: Coding, signals: list[str], pairs: Integers, models: DailyModels):
        self.models = models
        self.market_days: list[dict[str, Any]] = []
        self.weeks: list[pd.DataFrame] = []
        self._coding, self._pairs, self._number_of = coding, pairs, np.argsort(pairs)
        self._signal_features = [name + suffix for suffix in SIGNAL_SUFFIXES for name in signals]

    def advance(self, day: date, has_outlook: bool) -> None:
        pairs = self._coding.pairs_on(day)
        if not np.array_equal(pairs, self._pairs):
            self._number_of = np.argsort(pairs, kind="stable")
            moves = Renumbering(self._number_of[self._pairs], len(pairs))
            self.models.renumber(self._coding.hierarchy_of(pairs), moves)
            self._pairs = pairs
        self.models.advance(day)
        self.market_days.append({"date": day})
        if not self.models.is_empty:
            self.market_days[-1] |= self.models.market_features()
            if has_outlook:
                self.weeks.append(pd.DataFrame({"date": day, **self.models.outlook()}))

    def describe(self, day: date, pairs: Integers) -> pa.Table:
        """The rows of lag_features."""
        numbers, own = self._number_of[pairs], self._coding.pairs.take(pairs)
        columns = {
            "date": np.full(len(pairs), np.datetime64(day)),
            "weekday": np.full(len(pairs), day.isoweekday(), np.int8),
            **{name: own[name] for name in own.column_names},
            **self.models.pair_features(numbers),
            "signal_features": _as_maps(
                self._signal_features, self.models.signal_features(numbers)
            ),
        }
        return pa.table({name: columns[name] for name in LAG_FEATURES.names})

    def learn(self, day: Day, rows: DayRows, bids: BidChanges) -> None:
        is_seen = bids.pairs < len(self._pairs)
        if is_seen.any():
            pairs = self._number_of[bids.pairs[is_seen]]
            self.models.change_bids(pairs, bids.bid_ratio[is_seen], bids.click_factor[is_seen])
        if not day.is_partial:
            self.models.observe(replace(rows, pairs=self._number_of[rows.pairs]), day.known_share)


def _as_maps(keys: list[str], values: Floats) -> pa.Array:
    """What DuckDB casts to a map for each row, six times as fast as it reads Arrow's own maps."""
    columns = [pa.array(column, from_pandas=True) for column in values.T.astype(np.float32, "C")]
    return pa.StructArray.from_arrays(columns, keys) if keys else pa.nulls(len(values))
