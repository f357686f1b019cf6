"""Reading the outlines of neighbourhoods from GeoJSON."""

import json
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import shapely

from pricing_assets.errors import UserError
from pricing_assets.inputs import limits
from pricing_assets.inputs.cells import Cells, DictionaryColumn
from pricing_assets.inputs.contents import Contents
from pricing_assets.inputs.headers import HeaderSearch
from pricing_assets.inputs.options import Options
from pricing_assets.inputs.parsed_file import ParsedFile
from pricing_assets.listings.raw.layout import NEIGHBOURHOODS

_NAME = NEIGHBOURHOODS.fields["neighbourhood"]
SHAPES = replace(
    NEIGHBOURHOODS,
    kind="shapes",
    fields={
        **NEIGHBOURHOODS.fields,
        "neighbourhood": replace(_NAME, headers=(*_NAME.headers, "name")),
    },
    telltale="",
)


def read_shapes(path: Path, name: str, options: Options, city: str | None) -> Contents:
    """A row for each neighbourhood, with all its polygons. Features are numbered from 1."""
    features = _features(path)
    properties = [feature.get("properties") or {} for feature in features]
    keys = list(dict.fromkeys(key for given in properties for key in given))
    header = HeaderSearch([SHAPES], options, name).among([keys])
    if header.missing and len(texts := _text_properties(properties)) == 1:
        options = options.model_copy(update={"columns": {"neighbourhood": texts[0]}})
        header = HeaderSearch([SHAPES], options, name).among([keys])
    if features:
        header.check(city or "NAME")
    columns = {
        at: DictionaryColumn.of(
            [str(v) if (v := given.get(keys[at])) is not None else "" for given in properties]
        )
        for at in header.positions
    }
    numbers = np.arange(1, len(features) + 1, dtype=np.int32)
    file = ParsedFile(name, header, Cells(columns, numbers), options)
    polygons = [_polygons(feature.get("geometry")) for feature in features]
    if features:
        file.require("neighbourhood")
    file.reject(np.array([not found for found in polygons], bool) & ~file.is_rejected, "no polygon")
    if file.is_rejected.all():
        file.warnings.append("It has no polygon with a name.")

    areas: dict[tuple[str, str | None], list[shapely.Polygon]] = defaultdict(list)
    for row, found, is_rejected in zip(
        file.table().to_pylist(), polygons, file.is_rejected, strict=True
    ):
        if not is_rejected:
            areas[row["neighbourhood"], row["neighbourhood_group"]] += found
    shapes = {
        "neighbourhood": [area for area, _ in areas],
        "neighbourhood_group": [group for _, group in areas],
        "geometry": [shapely.to_geojson(shapely.MultiPolygon(found)) for found in areas.values()],
    }
    return file.contents(pa.table(shapes, pa.schema(dict.fromkeys(shapes, pa.large_string()))))


def _text_properties(properties: list[dict[str, Any]]) -> list[str]:
    """Those that could name an area. Codes such as "0042" count only where nothing has words."""
    texts = [(k, v) for given in properties for k, v in given.items() if isinstance(v, str)]
    worded = [(key, text) for key, text in texts if any(map(str.isalpha, text))]
    return list({key for key, _ in worded or texts})


def _features(path: Path) -> list[dict[str, Any]]:
    limits.refuse_above(path.stat().st_size, limits.MAX_SHAPES_BYTES, "bytes")
    try:
        given = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise UserError(f"it is incomplete, or not JSON ({error}).") from error
    features = given.get("features", [given]) if isinstance(given, dict) else None
    if not isinstance(features, list) or not all(
        isinstance(feature, dict) and isinstance(feature.get("properties", 0), dict | None)
        for feature in features
    ):
        raise UserError("it is not a GeoJSON collection of features.")
    return features


def _polygons(geometry: object) -> list[shapely.Polygon]:
    shape = shapely.force_2d(shapely.from_geojson(json.dumps(geometry), on_invalid="ignore"))
    if shape is None or shape.is_empty:
        return []
    west, south, east, north = shape.bounds
    if max(-west, east) > 180 or max(-south, north) > 90:
        raise UserError(
            f"its coordinates, such as {east:g}, {north:g}, are not degrees of longitude and "
            "latitude. Export it in WGS 84 (EPSG:4326)."
        )
    parts = shapely.get_parts(shapely.get_parts(shape))
    return [part for part in parts if isinstance(part, shapely.Polygon)]
