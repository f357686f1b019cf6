"""The models as they stood before a recent day, from which the next run's replay goes on."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import pairwise
from typing import Self

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from pricing_assets.algorithms.breaks import evidence
from pricing_assets.algorithms.snapshots import put_together, take_apart
from pricing_assets.conversion.features.inputs import Day
from pricing_assets.conversion.features.models import DailyModels
from pricing_assets.conversion.features.tables import REPLAY_CHECKPOINT
from pricing_assets.warehouse.draft import Draft

_OPEN_DAYS = 7  # the latest days, which an export commonly sends again
_PIECE_BYTES = 32_000  # DuckDB holds 2,048 values at a time
_PIECES_AT_ONCE = 5000  # so that a large market's models are not in memory twice
_CONSTANTS = [each for each in vars(evidence).values() if isinstance(each, evidence.Symptom)]


def checkpoint_day(tables: Draft, days: Sequence[Day]) -> date:
    """The first day that the next export is likely to change, or whose bookings are still due."""
    forecast_day = days[-1].date
    # No day has been sent twice, and none looks short: expect at most the last one again.
    is_settled = tables.value("SELECT bool_and(source = 'assumed') FROM booking_lag")
    young = tables.value(
        """
        SELECT min(date) FROM conversion_days WHERE date + age_days + 1 = $day AND known_share <> 1
        """,
        day=forecast_day,
    )
    earliest = min(forecast_day - timedelta(1 if is_settled else _OPEN_DAYS), young or forecast_day)
    return next(day.date for day in days if day.date >= earliest)


@dataclass(frozen=True)
class Checkpoint:
    day: date
    digests: Mapping[date, str]
    """Of every day that the run described, the later ones included."""

    @classmethod
    def stored(cls, tables: Draft) -> Self | None:
        days = tables.rows("SELECT date, digest, has_checkpoint FROM replayed_days ORDER BY date")
        digests = {day: digest for day, digest, _ in days}
        return next((cls(day, digests) for day, _, has_checkpoint in days if has_checkpoint), None)

    def leads_to(self, later: Self) -> bool:
        """Whether a replay from here gives what one from the window's first day would."""
        past, later_past = (
            [digest for day, digest in each.digests.items() if day < self.day]
            for each in (self, later)
        )
        goes_on = self.day <= later.day and max(self.digests) <= max(later.digests)
        return goes_on and bool(past) and past == later_past


def store_models(tables: Draft, models: DailyModels) -> None:
    layout, arrays = take_apart(models, _CONSTANTS)
    parts = [np.frombuffer(json.dumps(layout).encode(), np.uint8), *arrays]
    tables.write(REPLAY_CHECKPOINT, pa.concat_tables(map(_pieces, range(len(parts)), parts)))


def stored_models(tables: Draft) -> DailyModels:
    counts = tables.rows("SELECT count(*) FROM replay_checkpoint GROUP BY part ORDER BY part")
    _, firsts = np.unique(np.cumsum(counts) // _PIECES_AT_ONCE, return_index=True)
    spans = pairwise([*firsts.tolist(), len(counts)])
    layout, *arrays = (part for span in spans for part in _read_parts(tables, *span))
    models: DailyModels = put_together(json.loads(layout.tobytes()), arrays, _CONSTANTS)
    return models


def _pieces(part: int, content: NDArray[np.uint8]) -> pa.Table:
    """Rows of replay_checkpoint that use the array's own memory."""
    starts = np.arange(0, max(len(content), 1), _PIECE_BYTES)
    buffers = [None, pa.py_buffer(np.append(starts, len(content))), pa.py_buffer(content)]
    pieces = pa.Array.from_buffers(pa.large_binary(), len(starts), buffers)
    return pa.table({"part": np.full(len(starts), part), "start": starts, "content": pieces})


def _read_parts(tables: Draft, first: int, end: int) -> list[NDArray[np.uint8]]:
    select = "FROM replay_checkpoint WHERE part >= $first AND part < $end"
    rows = tables.arrow(select, first=first, end=end)
    pieces: dict[int, dict[int, pa.Buffer]] = {part: {} for part in range(first, end)}
    places = zip(rows["part"].to_pylist(), rows["start"].to_pylist(), strict=True)
    for (part, start), content in zip(places, rows["content"], strict=True):
        pieces[part][start] = content.as_buffer()
    return [
        np.concatenate([np.frombuffer(own[start], np.uint8) for start in sorted(own)])
        for own in pieces.values()
    ]
