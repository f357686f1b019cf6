"""The neighbourhood of a place that names none, or one that the city does not know."""

import pandas as pd

from pricing_assets.listings.nearby import nearest_on_the_ground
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
    known = known.dropna(subset=["latitude", "longitude"])
    is_located = places["latitude"].notna() & places["longitude"].notna()
    for level in AREAS:
        named = known[known[level].notna()]
        outlined = None if shapes is None else shapes[shapes[level].notna()]
        spellings = [*([] if outlined is None else outlined[level]), *named[level].unique()]
        names = _recognised(places[level], spellings)
        if level == "neighbourhood_group" and names.isna().any():
            # A neighbourhood lies in one group, whichever listing is nearest.
            groups = named.groupby("neighbourhood")[level].first()
            names = names.fillna(places["neighbourhood"].map(groups).astype("str"))
        for source, look_up in ((outlined, _from_shapes), (named, _from_nearest)):
            is_missing = (names.isna() & is_located).to_numpy()
            if source is not None and len(source) and is_missing.any():
                names[is_missing] = look_up(places[is_missing], source, level)
        places = places.assign(**{level: names})
    return places


def with_city_areas(tables: Reader, places: pd.DataFrame) -> pd.DataFrame:
    """`with_areas`, by the city's modelled_listings and neighbourhood_shapes."""
    known = tables.frame(
        f"SELECT latitude, longitude, {', '.join(AREAS)} FROM modelled_listings ORDER BY listing_id"
    )
    return with_areas(places, known, tables.read(NEIGHBOURHOOD_SHAPES))


def _recognised(names: pd.Series, spellings: list[str]) -> pd.Series:
    by_plain = {name.strip().casefold(): name for name in spellings}
    given = names.dropna().unique()
    return names.map({name: by_plain.get(name.strip().casefold()) for name in given}).astype("str")


def _from_shapes(places: pd.DataFrame, shapes: pd.DataFrame, level: str) -> list[str | None]:
    import shapely

    tree = shapely.STRtree(shapely.from_geojson(shapes["geometry"].to_numpy(), on_invalid="ignore"))
    points = shapely.points(places[["longitude", "latitude"]].to_numpy(dtype=float))
    inside = dict(tree.query(points, predicate="intersects").T)
    names = shapes[level].tolist()
    return [names[inside[row]] if row in inside else None for row in range(len(places))]


def _from_nearest(places: pd.DataFrame, named: pd.DataFrame, level: str) -> list[str | None]:
    return named[level].iloc[nearest_on_the_ground(places, named)[0]].tolist()
