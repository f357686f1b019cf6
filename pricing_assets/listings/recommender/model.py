"""The fitted recommender, and its rows in price_model."""

import io
import json
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa
from pydantic import BaseModel

from pricing_assets.algorithms.arrays import Singles
from pricing_assets.algorithms.tree_ensemble import TreeEnsemble
from pricing_assets.listings.recommender.blend import Blend, Ridge
from pricing_assets.listings.recommender.encoder import Encoder, Values
from pricing_assets.listings.recommender.imputing import SizeImputer
from pricing_assets.listings.recommender.ranges import Ranges
from pricing_assets.listings.recommender.settings import RecommenderSettings
from pricing_assets.listings.recommender.stand_ins import StandIns
from pricing_assets.listings.recommender.surroundings import Sites
from pricing_assets.listings.recommender.tables import PRICE_MODEL
from pricing_assets.warehouse.reader import Reader

LEAST_LISTINGS = 10
NO_MODEL = f"Prices are recommended only in a city with {LEAST_LISTINGS} or more priced listings."

_Part = tuple[str, int | None, str, bytes]


class Manifest(BaseModel, frozen=True):
    settings: RecommenderSettings
    splits_by_host: bool
    """False in a city with too few hosts, where each listing counts as its own."""
    reach_m: float
    limits: tuple[float, float]


@dataclass(frozen=True)
class Recommender:
    manifest: Manifest
    sites: Sites
    site_levels: Singles
    """What `Neighbours.local_levels` takes."""
    blend: Blend
    ranges: Ranges
    stand_ins: StandIns
    usual: Values
    """What reasons compare with: a usual listing of each room type, and last one of the city."""

    @property
    def encoder(self) -> Encoder:
        return self.blend.ridge.encoder

    @property
    def reach_m(self) -> float:
        """How far from the city's listings a place may lie and still get a quote."""
        return self.manifest.reach_m

    @property
    def room_types(self) -> list[str]:
        return self.encoder.vocabulary["room_type"]

    def to_table(self) -> pa.Table:
        return pa.table(dict(zip(PRICE_MODEL.names, zip(*self._parts(), strict=True), strict=True)))

    @classmethod
    def stored(cls, tables: Reader) -> Self | None:
        """None if the city has no model."""
        rows = tables.rows("SELECT component, fold, content FROM price_model")
        parts = {component: content for component, fold, content in rows if fold is None}
        if not parts:
            return None

        def ensembles(name: str) -> list[TreeEnsemble]:
            by_fold = sorted((fold, content) for part, fold, content in rows if part == name)
            return [TreeEnsemble(**_read_arrays(content)) for _, content in by_fold]

        manifest = Manifest.model_validate_json(parts["manifest"])
        fields = json.loads(parts["encoder"])
        encoder = Encoder(**fields | {"sizes": SizeImputer(**fields["sizes"])})
        ridge = Ridge(encoder, **_read_arrays(parts["ridge"]))
        sites = _read_arrays(parts["sites"])
        site_levels = sites.pop("levels")
        return cls(
            manifest,
            Sites(**sites),
            site_levels,
            Blend(ridge, ensembles("trees"), manifest.settings.recommender_ridge_share),
            Ranges(ensembles("spread"), manifest.limits),
            StandIns(pa.ipc.open_file(parts["stand_ins"]).read_pandas()),
            {name: np.array(own) for name, own in json.loads(parts["usual"]).items()},
        )

    def _parts(self) -> Iterator[_Part]:
        ridge = {
            name: getattr(self.blend.ridge, name)
            for name in ("coefficients", "mean_effects", "mean_log_price")
        }
        usual = {name: own.tolist() for name, own in self.usual.items()}
        yield "manifest", None, "json", self.manifest.model_dump_json().encode()
        yield "encoder", None, "json", json.dumps(asdict(self.encoder)).encode()
        yield "usual", None, "json", json.dumps(usual).encode()
        yield "ridge", None, "npz", _array_bytes(ridge)
        yield "sites", None, "npz", _array_bytes(vars(self.sites) | {"levels": self.site_levels})
        yield "stand_ins", None, "arrow", _frame_bytes(self.stand_ins.listings)
        for name, ensembles in (("trees", self.blend.trees), ("spread", self.ranges.spreads)):
            for fold, ensemble in enumerate(ensembles):
                yield name, fold, "npz", _array_bytes(ensemble._asdict())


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
