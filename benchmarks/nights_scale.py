"""What a calendar costs a large simulated city: `python -m benchmarks.nights_scale [listings]`.

The same city is run as listings alone and as a whole download. Exits non-zero if a target is
missed; the targets are meant for the default of 50,000 listings.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

from benchmarks.commands import cost_of
from benchmarks.timing import timed
from pricing_assets.listings.simulation.city import write_city, write_download

_ONE_YEAR = "SELECT * FROM nightly_prices WHERE city = 'city' AND listing_id = '100123'"


def one_year(warehouse: Path) -> int:
    with duckdb.connect(warehouse, read_only=True) as connection:
        return len(connection.execute(_ONE_YEAR).fetchall())


def main(count: int) -> int:
    with TemporaryDirectory() as folder:
        warm_up, alone, whole = (Path(folder, name) for name in ("warm-up", "alone", "whole"))
        write_download(warm_up / "listings" / "city", 500)
        write_city(alone / "listings" / "city", count)
        write_download(whole / "listings" / "city", count)
        _, before, after = (cost_of(home, "run") for home in (warm_up, alone, whole))
        small, large = ((home / "pricing.duckdb").stat().st_size for home in (alone, whole))
        seconds, n_nights = timed(lambda: one_year(whole / "pricing.duckdb"))
    assert n_nights == 365
    print(f"listings alone: {before}\nwhole download: {after}")
    figures = {
        "times as long": (after.seconds / before.seconds, 2),
        "GB of memory": (after.gigabytes, 4),
        "KB a listing added to the warehouse": ((large - small) / count / 1000, 3),
        "s for one listing's year, connecting included": (seconds, 0.2),
    }
    for name, (value, limit) in figures.items():
        print(f"{'met   ' if value <= limit else 'MISSED'} {value:.3f} {name} (at most {limit})")
    return 0 if all(value <= limit for value, limit in figures.values()) else 1


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if sys.argv[1:] else 50_000))
