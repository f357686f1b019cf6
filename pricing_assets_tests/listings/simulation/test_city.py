import json

import numpy as np
import pandas as pd
import shapely

from pricing_assets.listings.simulation.city import (
    location_effect,
    simulate_city,
    write_city,
    write_download,
)


def test_the_seed_fixes_the_file(tmp_path):
    first, again, other = (
        write_city(tmp_path / name, 200, seed) for name, seed in (("a", 1), ("b", 1), ("c", 2))
    )
    assert first.name == "simulated-2023-09-10.csv"
    assert first.read_bytes() == again.read_bytes() != other.read_bytes()
    assert len(pd.read_csv(first)) == 200


def test_prices_follow_the_known_field():
    city = simulate_city(5000).query("room_type == 'Entire home/apt' and price < 1000")
    truth = location_effect(city["latitude"], city["longitude"])
    slope, _ = np.polyfit(truth, np.log(city["price"].to_numpy(dtype=float)), 1)
    assert 0.9 < slope < 1.1


def test_a_downloads_files_agree_with_its_listings(tmp_path):
    write_download(tmp_path / "whole", 200)
    path = write_city(tmp_path / "alone", 200)
    assert path.read_bytes() == (tmp_path / "whole" / path.name).read_bytes()
    listings = pd.read_csv(path, index_col="id")
    calendar = pd.read_csv(tmp_path / "whole" / "calendar.csv.gz")
    assert calendar["price"].isna().all()
    open_nights = (calendar["available"] == "t").groupby(calendar["listing_id"]).sum()
    assert open_nights.tolist() == listings["availability_365"].tolist()
    days = pd.read_csv(tmp_path / "whole" / "reviews.csv.gz").groupby("listing_id")["date"]
    reviewed = listings.query("number_of_reviews > 0")
    assert days.size().tolist() == reviewed["number_of_reviews"].tolist()
    assert days.max().tolist() == reviewed["last_review"].tolist()

    shapes = json.loads((tmp_path / "whole" / "neighbourhoods.geojson").read_text())["features"]
    for shape in shapes:
        outline = shapely.from_geojson(json.dumps(shape))
        inside = listings[shapely.contains_xy(outline, listings["longitude"], listings["latitude"])]
        assert set(inside["neighbourhood"]) == {shape["properties"]["neighbourhood"]}
