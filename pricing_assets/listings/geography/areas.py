"""The neighbourhood of a place that names none, or one that the city does not know."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pricing_assets.listings.geography.nearby import nearest_on_the_ground
from pricing_assets.listings.raw.tables import NEIGHBOURHOOD_SHAPES
from pricing_assets.warehouse.reader import Reader

AREAS = ("neighbourhood", "neighbourhood_group")


def with_areas(
    places: pd.DataFrame, known: pd.DataFrame | None = None, shapes: pd.DataFrame | None = None
) -> pd.DataFrame:
    """Give every located place the city's own names for its AREAS.

    `known` holds the city's listings (by default, the places themselves) and `shapes` the rows of
    neighbourhood_shapes. A name that either has is kept, in any letter case. Any other is missing,
    and comes from the shape that the place lies in, else from the nearest listing that has one.
    A level that the city never names stays null.
    """
    known = places if known is None else known
    is_located = _is_located(places)
    found: dict[str, NDArray[np.object_]] = {}
    for level in AREAS:
        is_named = known[level].notna().to_numpy() & _is_located(known)
        named = known if is_named.all() else known[is_named]
        outlined = None if shapes is None or shapes.empty else shapes[shapes[level].notna()]
        spellings = [*([] if outlined is None else outlined[level]), *named[level].unique()]
        names = found[level] = _recognised(places[level], spellings)
        if level == "neighbourhood_group" and len(named) and pd.isna(names).any():
            # A neighbourhood lies in one group, whichever listing is nearest.
            firsts = named[list(AREAS)].dropna().drop_duplicates("neighbourhood")
            groups = dict(firsts.to_numpy())
            is_missing = pd.isna(names)
            names[is_missing] = [groups.get(name) for name in found["neighbourhood"][is_missing]]
        for source, look_up in ((outlined, _from_shapes), (named, _from_nearest)):
            is_missing = pd.isna(names) & is_located
            if source is not None and len(source) and is_missing.any():
                names[is_missing] = look_up(
                    places.loc[is_missing, ["latitude", "longitude"]], source, level
                )
    return places.assign(**{level: pd.array(names, dtype="str") for level, names in found.items()})


def with_city_areas(tables: Reader, places: pd.DataFrame) -> pd.DataFrame:
    """`with_areas`, by the city's modelled_listings and neighbourhood_shapes."""
    known = tables.large_frame(
        f"SELECT latitude, longitude, {', '.join(AREAS)} FROM modelled_listings"
    )
    return with_areas(places, known, tables.read(NEIGHBOURHOOD_SHAPES))


def _is_located(rows: pd.DataFrame) -> NDArray[np.bool_]:
    return np.asarray(rows["latitude"].notna() & rows["longitude"].notna())


def _recognised(names: pd.Series, spellings: list[str]) -> NDArray[np.object_]:
    by_plain = {name.strip().casefold(): name for name in spellings}
    codes, given = pd.factorize(names)
    return np.array([*(by_plain.get(name.strip().casefold()) for name in given), None], object)[
        codes
    ]


def _from_shapes(places: pd.DataFrame, shapes: pd.DataFrame, level: str) -> list[str | None]:
    import shapely

    tree = shapely.STRtree(shapely.from_geojson(shapes["geometry"].to_numpy(), on_invalid="ignore"))
    points = shapely.points(places[["longitude", "latitude"]].to_numpy(dtype=float))
    inside = dict(tree.query(points, predicate="intersects").T)
    names = shapes[level].tolist()
    return [names[inside[row]] if row in inside else None for row in range(len(places))]


def _from_nearest(places: pd.DataFrame, named: pd.DataFrame, level: str) -> list[str | None]:
    return named[level].iloc[nearest_on_the_ground(places, named)[0]].tolist()
