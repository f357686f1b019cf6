"""Where a query's rows lie, as GeoJSON geometries."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray
from shapely.affinity import translate

from pricing_assets.errors import UserError
from pricing_assets.listings.geography import earth

Geometry = dict[str, Any] | None

_WORLD = shapely.box(-180, -90, 180, 90)
_DECIMALS = 7  # a centimetre


def require_location(columns: Sequence[str]) -> None:
    if "geometry" not in columns and not {"latitude", "longitude"} <= set(columns):
        raise UserError(
            "GeoJSON needs the columns latitude and longitude for points, with cell_size_m too for "
            "map cells, or the geometry column of neighbourhood_shapes."
        )


def geometries(rows: Sequence[Mapping[str, Any]]) -> list[Geometry]:
    """Null for a row without a location. Outer rings run counterclockwise, as RFC 7946 asks."""
    try:
        shapes = _outlines(rows) if "geometry" in rows[0] else _points_and_cells(rows)
    except (TypeError, ValueError, shapely.errors.GEOSException) as error:
        raise UserError(f"The location columns hold no coordinates: {error}.") from error
    texts = shapely.to_geojson(shapely.orient_polygons(shapes))
    return [json.loads(text or "null") for text in texts]


def _outlines(rows: Sequence[Mapping[str, Any]]) -> NDArray[np.object_]:
    return shapely.from_geojson(np.array([row["geometry"] or None for row in rows], object))


def _points_and_cells(rows: Sequence[Mapping[str, Any]]) -> NDArray[np.object_]:
    east, north, size = (
        np.array([row.get(name, 0) for row in rows], np.float64)
        for name in ("longitude", "latitude", "cell_size_m")
    )
    # Map cells are bounded by parallels and meridians.
    half_height = size / 2 / earth.METRES_PER_DEGREE
    half_width = half_height / np.cos(np.radians(north))
    sides = [east - half_width, north - half_height, east + half_width, north + half_height]
    cells = np.asarray(shapely.box(*np.round(sides, _DECIMALS)))
    for row in np.flatnonzero((size > 0) & (np.abs(east) + half_width > 180)):
        cells[row] = _cut_at_the_antimeridian(cells[row])
    shapes = np.where(size > 0, cells, np.asarray(shapely.points(east, north)))
    shapes[np.isnan(east + north)] = None
    return shapes


def _cut_at_the_antimeridian(cell: shapely.Polygon) -> shapely.MultiPolygon:
    parts = [translate(cell, turn) & _WORLD for turn in (-360, 0, 360)]
    return shapely.MultiPolygon([p for p in parts if isinstance(p, shapely.Polygon) and p.area])
