"""What a new export costs a large manager: `python -m benchmarks.bookings_scale [listings]`.

500 simulated units with three years of stays, in a simulated city. Exits non-zero if the refresh
takes more than a third of the city's full build.
"""

import os
import sys
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks.commands import cost_of
from pricing_assets.listings.simulation.city import SEED, simulate_city, write_download
from pricing_assets.listings.simulation.host import EXPORT_DATE, simulate_reservations

N_UNITS = 500


def measured(home):
    """The run's cost, and its processor seconds."""
    before = sum(os.times()[2:4])
    return cost_of(home, "run"), sum(os.times()[2:4]) - before


def main(count):
    with TemporaryDirectory() as root:
        folder = Path(root, "listings", "city")
        write_download(folder, count)
        own = simulate_city(count).query("minimum_nights <= 3 and price < 900").head(N_UNITS)
        stays = simulate_reservations(np.random.default_rng(SEED), own, past_days=3 * 365)
        week_before = pd.Timestamp(EXPORT_DATE - timedelta(7))
        stays[stays["booked_on"] <= week_before].to_csv(folder / "earlier.csv", index=False)
        full, full_cpu = measured(Path(root))
        stays.to_csv(folder / "later.csv", index=False)
        refresh, refresh_cpu = measured(Path(root))
    share = refresh.seconds / full.seconds
    print(f"{len(stays):,} stays of {len(own)} units among {count:,} listings")
    print(f"full build: {full}, {full_cpu:.1f} s of processor time")
    print(f"new export: {refresh}, {refresh_cpu:.1f} s of processor time")
    print(f"{share:.2f} of the time (at most a third), {refresh_cpu / full_cpu:.2f} of its work")
    return 0 if share <= 1 / 3 else 1


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if sys.argv[1:] else 5000))
