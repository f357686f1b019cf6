"""The fitted recommender, and its rows in price_model."""

import io
import json
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from datetime import date
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import xgboost as xgb
from pydantic import BaseModel

from pricing_assets.algorithms.network import Network
from pricing_assets.listings.recommender.encoder import Encoder
from pricing_assets.listings.recommender.fold import Fold, Ridge, Stack
from pricing_assets.listings.recommender.market import Market, Sites
from pricing_assets.listings.recommender.ranges import Ranges
from pricing_assets.listings.recommender.settings import RecommenderSettings
from pricing_assets.listings.recommender.stand_ins import StandIns
from pricing_assets.listings.recommender.tables import PRICE_MODEL
from pricing_assets.warehouse.reader import Reader

LEAST_LISTINGS = 10
NO_MODEL = f"Prices are recommended only in a city with {LEAST_LISTINGS} or more priced listings."

Part = tuple[str, int | None, str, bytes]


class Outline(BaseModel, frozen=True):
    settings: RecommenderSettings
    today: date | None
    """The day that the age of reviews is counted from, where a row does not give its own."""
    splits_by_host: bool
    """False in a city with too few hosts, where each listing counts as its own."""
    reach_m: float
    limits: tuple[float, float]


@dataclass(frozen=True)
class Recommender:
    outline: Outline
    market: Market
    encoder: Encoder
    stand_ins: StandIns
    folds: list[Fold]
    ranges: Ranges

    @property
    def reach_m(self) -> float:
        return self.outline.reach_m

    @property
    def room_types(self) -> list[str]:
        return self.encoder.vocabulary["room_type"]

    def to_table(self) -> pa.Table:
        return pa.table(dict(zip(PRICE_MODEL.names, zip(*self._parts(), strict=True), strict=True)))

    @classmethod
    def stored(cls, tables: Reader) -> Self | None:
        """None if the city has no model."""
        rows = tables.rows("SELECT component, fold, content FROM price_model")
        parts = {(part, fold): content for part, fold, content in rows}
        if not parts:
            return None
        outline = Outline.model_validate_json(parts["outline", None])
        numbers = range(outline.settings.recommender_folds)

        def stack(fold: int) -> Stack | None:
            if ("trees", fold) not in parts:
                return None
            network = _read_arrays(parts["network", fold])
            usual_inputs = network.pop("usual_inputs")
            sites = Sites(**_read_arrays(parts["sites", fold]))
            return Stack(sites, _read_trees(parts["trees", fold]), Network(**network), usual_inputs)

        spreads = [_read_trees(parts["spread", k]) for k in numbers if ("spread", k) in parts]
        return cls(
            outline,
            Market(_read_frame(parts["market", None])),
            Encoder(**json.loads(parts["encoder", None])),
            StandIns(_read_frame(parts["stand_ins", None])),
            [Fold(Ridge(**_read_arrays(parts["ridge", k])), stack(k)) for k in numbers],
            Ranges(spreads, outline.limits),
        )

    def _parts(self) -> Iterator[Part]:
        yield "outline", None, "json", self.outline.model_dump_json().encode()
        yield "encoder", None, "json", json.dumps(asdict(self.encoder)).encode()
        yield "market", None, "arrow", _frame_bytes(self.market.listings)
        yield "stand_ins", None, "arrow", _frame_bytes(self.stand_ins.listings)
        for k, fold in enumerate(self.folds):
            yield "ridge", k, "npz", _array_bytes(fold.ridge._asdict())
            if stack := fold.stack:
                network = stack.network._asdict() | {"usual_inputs": stack.usual_inputs}
                yield "sites", k, "npz", _array_bytes(stack.sites._asdict())
                yield "trees", k, "ubj", bytes(stack.trees.save_raw())
                yield "network", k, "npz", _array_bytes(network)
        for k, spread in enumerate(self.ranges.spreads):
            yield "spread", k, "ubj", bytes(spread.save_raw())


def _array_bytes(arrays: Mapping[str, Any]) -> bytes:
    buffer = io.BytesIO()
    np.savez(buffer, allow_pickle=False, **arrays)
    return buffer.getvalue()


def _read_arrays(content: bytes) -> dict[str, Any]:
    return dict(np.load(io.BytesIO(content), allow_pickle=False))


def _frame_bytes(frame: pd.DataFrame) -> bytes:
    buffer = io.BytesIO()
    frame.to_feather(buffer)
    return buffer.getvalue()


def _read_frame(content: bytes) -> pd.DataFrame:
    frame: pd.DataFrame = pa.ipc.open_file(content).read_pandas()
    return frame


def _read_trees(content: bytes) -> xgb.Booster:
    return xgb.Booster(model_file=bytearray(content))
