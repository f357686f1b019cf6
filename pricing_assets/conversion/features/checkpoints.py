"""The models as they stood before a recent day, from which the next run's replay goes on."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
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
_CONTENTS, _LAYOUT, _FIRST_ARRAY = range(3)  # the parts of replay_checkpoint
_CONSTANTS = [each for each in vars(evidence).values() if isinstance(each, evidence.Symptom)]


def checkpoint_day(tables: Draft, days: Sequence[Day]) -> date:
    """The first day that the next export is likely to change, or whose bookings are still due."""
    forecast_day = days[-1].date
    young = tables.value(
        """
        SELECT min(date) FROM conversion_days WHERE date + age_days + 1 = $day AND known_share <> 1
        """,
        day=forecast_day,
    )
    earliest = min(forecast_day - timedelta(_OPEN_DAYS), young or forecast_day)
    return next(day.date for day in days if day.date >= earliest)


@dataclass(frozen=True)
class Checkpoint:
    day: date
    digests: Mapping[date, str]
    """Of every day that the run described, the later ones included."""

    @classmethod
    def stored(cls, tables: Draft) -> Self | None:
        if not (parts := _read_parts(tables, f"part = {_CONTENTS}")):
            return None
        day, digests = json.loads(parts[_CONTENTS].tobytes())
        return cls(date.fromordinal(day), {date.fromordinal(d): digest for d, digest in digests})

    def leads_to(self, later: Self) -> bool:
        """Whether a replay from here gives what one from the window's first day would."""
        past, later_past = (
            [digest for day, digest in each.digests.items() if day < self.day]
            for each in (self, later)
        )
        goes_on = self.day <= later.day and max(self.digests) <= max(later.digests)
        return goes_on and bool(past) and past == later_past

    def write(self, tables: Draft, models: DailyModels) -> None:
        digests = [(day.toordinal(), digest) for day, digest in self.digests.items()]
        layout, arrays = take_apart(models, _CONSTANTS)
        texts = (json.dumps(each).encode() for each in ((self.day.toordinal(), digests), layout))
        parts = [*(np.frombuffer(text, np.uint8) for text in texts), *arrays]
        tables.write(REPLAY_CHECKPOINT, pa.concat_tables(map(_pieces, range(len(parts)), parts)))


def stored_models(tables: Draft) -> DailyModels:
    parts = _read_parts(tables, f"part <> {_CONTENTS}")
    arrays = [parts[part] for part in sorted(parts) if part >= _FIRST_ARRAY]
    models: DailyModels = put_together(json.loads(parts[_LAYOUT].tobytes()), arrays, _CONSTANTS)
    return models


def _pieces(part: int, content: NDArray[np.uint8]) -> pa.Table:
    """Rows of replay_checkpoint that use the array's own memory."""
    starts = np.arange(0, max(len(content), 1), _PIECE_BYTES)
    buffers = [None, pa.py_buffer(np.append(starts, len(content))), pa.py_buffer(content)]
    pieces = pa.Array.from_buffers(pa.large_binary(), len(starts), buffers)
    return pa.table({"part": np.full(len(starts), part), "start": starts, "content": pieces})


def _read_parts(tables: Draft, condition: str) -> dict[int, NDArray[np.uint8]]:
    rows = tables.arrow(f"SELECT part, start, content FROM replay_checkpoint WHERE {condition}")
    pieces: dict[int, dict[int, pa.Buffer]] = {}
    places = zip(rows["part"].to_pylist(), rows["start"].to_pylist(), strict=True)
    for (part, start), content in zip(places, rows["content"], strict=True):
        pieces.setdefault(part, {})[start] = content.as_buffer()
    return {
        part: np.concatenate([np.frombuffer(own[start], np.uint8) for start in sorted(own)])
        for part, own in pieces.items()
    }
