import numpy as np
import pandas as pd

from pricing_assets.listings.simulate import location_effect, simulate_city, write_city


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
