"""The outlook's backtest on real reservations: `python -m benchmarks.bookings_accuracy`."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.data import shared_data
from pricing_assets.listings.bookings.steps import STEPS
from pricing_assets.listings.raw.steps import load_listings
from pricing_assets.pipeline.standalone import build

FILES = ("resort-hotel.csv.gz", "airbnb-reservations-french.csv", "airbnb-earnings.csv")


def main():
    for name in FILES:
        with TemporaryDirectory() as folder, TemporaryDirectory() as root:
            shutil.copy(shared_data(f"reservations/{name}"), folder)
            scores = build([load_listings, *STEPS], Path(root), folder=folder)["booking_scores"]
        for days, error, baseline, n in scores.itertuples(index=False):
            print(
                f"{name}, {days} days, {n} cut-offs: {error:.1f}% against {baseline:.1f}%, "
                f"a ratio of {error / baseline:.2f}"
            )


if __name__ == "__main__":
    main()
