"""A made-up Austin whose prices follow a known spatial field, in Inside Airbnb's layout."""

import gzip
import json
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pricing_assets.algorithms.arrays import Floats
from pricing_assets.algorithms.geostat.neighbours import nearest
from pricing_assets.algorithms.geostat.projection import Projection
from pricing_assets.algorithms.geostat.simulation import exponential_field
from pricing_assets.algorithms.geostat.tree import build_tree
from pricing_assets.listings.simulation.host import write_reservations
from pricing_assets.listings.simulation.stays import SNAPSHOT_DATE, Stays, simulate_stays

SEED = 2023
DOWNTOWN = Projection(30.2672, -97.7431)
FIELD_VARIANCE, FIELD_RANGE_M = 0.06, 1200.0

# Rough places: kilometres east and north of downtown, spread in kilometres, share of listings.
_NEIGHBOURHOODS = pd.DataFrame(
    [
        ("Downtown", "Central", 0.0, 0.0, 0.8, 12),
        ("Clarksville", "Central", -1.8, 1.6, 0.8, 5),
        ("Hyde Park", "Central", 1.2, 4.3, 1.0, 7),
        ("Tarrytown", "West", -2.9, 3.9, 1.0, 4),
        ("West Lake Hills", "West", -5.8, 2.6, 1.3, 3),
        ("Barton Hills", "West", -4.2, -1.9, 1.0, 4),
        ("Allandale", "North", -0.2, 8.0, 1.2, 4),
        ("Crestview", "North", 2.2, 8.6, 1.2, 4),
        ("Windsor Park", "North", 5.2, 5.4, 1.2, 4),
        ("Mueller", "East", 3.7, 3.2, 0.9, 4),
        ("East Austin", "East", 2.3, -0.3, 1.0, 13),
        ("Govalle", "East", 4.7, -0.8, 1.1, 4),
        ("Montopolis", "East", 4.4, -4.3, 1.1, 3),
        ("Riverside", "South", 1.7, -3.3, 0.9, 5),
        ("Zilker", "South", -2.4, -1.0, 0.8, 7),
        ("South Congress", "South", -0.7, -2.6, 0.9, 9),
        ("Westgate", "South", -5.0, -5.0, 1.2, 3),
        ("Garrison Park", "South", -3.2, -7.2, 1.4, 5),
    ],
    columns=["name", "group", "east", "north", "spread", "weight"],
)
# Share of listings, price for one bedroom in the suburbs, and the noun in the title.
_ROOM_TYPES = {
    "Entire home/apt": (0.72, 95, "home"),
    "Private room": (0.24, 52, "room"),
    "Shared room": (0.025, 24, "bunk"),
    "Hotel room": (0.015, 120, "hotel suite"),
}
# What each word or amenity adds to the log price.
_ADJECTIVES = {"Cozy": -0.1, "Simple": -0.15, "Quiet": 0, "Sunny": 0, "Modern": 0.1, "Luxury": 0.35}
_AMENITIES = {"Pool": 0.18, "Hot tub": 0.12, "Free parking": 0.03, "Washer": 0.04}


def write_city(folder: Path, n_listings: int = 1500, seed: int = SEED) -> Path:
    """Write one snapshot's listings into a city's folder, and return their path."""
    return _write_listings(folder, simulate_city(n_listings, seed))


def write_download(folder: Path, n_listings: int = 1500, seed: int = SEED) -> None:
    """Write the listings with their calendar, reviews and neighbourhood shapes."""
    listings, stays = _simulate(n_listings, seed)
    _write_listings(folder, listings)
    # Without a time stamp, the same seed gives the same bytes.
    with gzip.GzipFile(folder / "calendar.csv.gz", "wb", compresslevel=6, mtime=0) as file:
        stays.write_calendar(file, listings)
    with gzip.GzipFile(folder / "reviews.csv.gz", "wb", compresslevel=6, mtime=0) as file:
        stays.write_reviews(file, listings)
    (folder / "neighbourhoods.geojson").write_bytes(json.dumps(_shapes()).encode() + b"\n")


def write_host(folder: Path, n_listings: int = 1500, seed: int = SEED) -> None:
    """Write the reservations of one of that download's hosts."""
    write_reservations(folder, simulate_city(n_listings, seed), seed)


def location_effect(latitude: ArrayLike, longitude: ArrayLike, seed: int = SEED) -> Floats:
    """The truth: what a place adds to the log price. A random field plus a downtown premium."""
    points = DOWNTOWN.to_metres(latitude, longitude)
    premium: Floats = 0.5 * np.exp(-np.hypot(*points.T) / 2500)
    return premium + exponential_field(points, FIELD_VARIANCE, FIELD_RANGE_M, seed)


def simulate_city(n_listings: int = 1500, seed: int = SEED) -> pd.DataFrame:
    """About 2% of the listings have no price, and a few have an outlying price or location."""
    return _simulate(n_listings, seed)[0]


def _write_listings(folder: Path, listings: pd.DataFrame) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"simulated-{SNAPSHOT_DATE}.csv"
    listings.to_csv(path, index=False, lineterminator="\n")
    return path


def _simulate(n_listings: int, seed: int) -> tuple[pd.DataFrame, Stays]:
    random = np.random.default_rng([seed, 1])
    # Most hosts have one listing, and a few have many.
    hosts = np.repeat(np.arange(n_listings), np.minimum(random.zipf(2.6, n_listings), 25))[
        :n_listings
    ]
    places = _places(random, n_listings)
    homes, log_price = _homes(random, places["neighbourhood"])
    location = location_effect(places["latitude"], places["longitude"], seed)
    log_price += location
    log_price += random.normal(0, 0.12, n_listings)[hosts] + random.normal(0, 0.15, n_listings)
    price = np.exp(log_price).round()
    oddity = random.permutation(n_listings) / n_listings
    price[oddity > 0.995] *= 10
    price[oddity > 0.998] = 9999
    price[(oddity > 0.5) & (oddity < 0.52)] = np.nan
    # Guests prefer good locations and whole homes. How many come has no bearing on the price.
    appeal = 0.6 * location + 0.3 * (homes["room_type"] == "Entire home/apt").to_numpy()
    stays = simulate_stays(random, appeal, homes["minimum_nights"].to_numpy())
    listings = pd.DataFrame(
        {
            "id": 100_001 + np.arange(n_listings),
            "name": homes.pop("name"),
            "host_id": 5001 + hosts,
            **dict(places.items()),
            **dict(homes.items()),
            "price": pd.array(price, dtype="Int64"),
            **dict(stays.listing_columns().items()),
            "calculated_host_listings_count": np.bincount(hosts)[hosts],
        }
    )
    return listings, stays


def _places(random: np.random.Generator, count: int) -> pd.DataFrame:
    areas = _NEIGHBOURHOODS
    centres = 1000 * areas[["east", "north"]].to_numpy()
    drawn = random.choice(len(areas), count, p=areas["weight"] / areas["weight"].sum())
    spreads = 1000 * areas["spread"].to_numpy()[drawn, None]
    points = centres[drawn] + spreads * random.standard_normal((count, 2))
    strays = random.choice(count, min(count // 400, 20), replace=False)
    bearings = random.uniform(0, 2 * np.pi, len(strays))
    points[strays] = 17_000 * np.column_stack([np.cos(bearings), np.sin(bearings)])
    closest = nearest(build_tree(centres), points, 1)[1][:, 0]
    latitude, longitude = DOWNTOWN.to_degrees(points)
    return pd.DataFrame(
        {
            "neighbourhood_group": areas["group"].to_numpy()[closest],
            "neighbourhood": areas["name"].to_numpy()[closest],
            "latitude": latitude.round(5),
            "longitude": longitude.round(5),
        }
    )


def _homes(random: np.random.Generator, areas: "pd.Series[str]") -> tuple[pd.DataFrame, Floats]:
    """What each listing offers, and the log price that this is worth."""
    count = len(areas)
    shares, prices, nouns = map(np.array, zip(*_ROOM_TYPES.values(), strict=True))
    kind = random.choice(len(shares), count, p=shares)
    bedrooms = np.where(kind == 0, 1 + random.binomial(4, 0.25, count), 1)
    bathrooms = 1 + random.binomial(2 * (bedrooms - 1), 0.55) / 2
    adjective = random.integers(len(_ADJECTIVES), size=count)
    has = random.random((count, len(_AMENITIES))) < (0.2, 0.1, 0.7, 0.6)
    nights = random.choice([1, 2, 3, 7, 30], count, p=[0.35, 0.35, 0.15, 0.03, 0.12])
    log_price: Floats = (
        np.log(prices[kind])
        + 0.22 * (bedrooms - 1)
        + 0.1 * (bathrooms - 1)
        + np.array(list(_ADJECTIVES.values()))[adjective]
        + has @ list(_AMENITIES.values())
        - 0.3 * (nights >= 28)
    )
    titles = np.array(list(_ADJECTIVES))[adjective] + " " + nouns[kind] + " in "
    amenities = np.full(count, '["Wifi"')
    for name, is_offered in zip(_AMENITIES, has.T, strict=True):
        amenities = amenities + np.where(is_offered, f', "{name}"', "")
    homes = {
        "name": titles + areas.to_numpy(dtype=str),
        "room_type": np.array(list(_ROOM_TYPES))[kind],
        "accommodates": 2 * bedrooms + random.integers(0, 2, count),
        "bedrooms": bedrooms,
        "beds": bedrooms + random.binomial(bedrooms, 0.25),
        "bathrooms": bathrooms,
        "amenities": np.strings.add(amenities, "]"),
        "minimum_nights": nights,
    }
    return pd.DataFrame(homes), log_price


def _shapes() -> dict[str, object]:
    """GeoJSON in which a neighbourhood is the land nearest to its centre, as for the listings."""
    import shapely

    centres = 1000 * _NEIGHBOURHOODS[["east", "north"]].to_numpy()
    points = shapely.multipoints(centres)
    town = shapely.buffer(shapely.convex_hull(points), 3500, quad_segs=2)
    cells = shapely.get_parts(shapely.voronoi_polygons(points, extend_to=town, ordered=True))
    features = []
    for cell, name, group in zip(
        cells, _NEIGHBOURHOODS["name"], _NEIGHBOURHOODS["group"], strict=True
    ):
        outline = shapely.normalize(shapely.intersection(cell, town))
        latitude, longitude = DOWNTOWN.to_degrees(shapely.get_coordinates(outline)[::-1])
        ring = np.column_stack([longitude, latitude]).round(5).tolist()
        features.append(
            {
                "type": "Feature",
                "properties": {"neighbourhood": name, "neighbourhood_group": group},
                "geometry": {"type": "MultiPolygon", "coordinates": [[ring]]},
            }
        )
    return {"type": "FeatureCollection", "features": features}
