"""Refit the coefficients that forecast a listing's reviews in the coming year.

    python -m benchmarks.revenue_coefficients [--write]

Review dates show each listing's record on a past day, and what followed. Years that the pandemic
touched are left out, and so is each download's last year, on which a run scores the forecast.
Boston, on which the accuracy benchmark scores it, is never read. The command prints each city's
score when that city is left out of the fit, and `--write` replaces the shipped coefficients.
"""

import argparse
import json
import shutil
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.data import shared_data
from pricing_assets.listings.raw.steps import STEPS
from pricing_assets.listings.revenue import forecast, history, occupancy
from pricing_assets.listings.revenue.counts import fit_counts
from pricing_assets.listings.revenue.forecast import DETAIL_LEVELS, Coefficients, ReviewPace
from pricing_assets.listings.revenue.settings import OccupancySettings
from pricing_assets.pipeline.standalone import build

# The first and last day from which a year is forecast; there is one every three months.
DOWNLOADS = {
    "victoria/2021-09-29": ("2017-03-01", "2019-03-01"),
    "singapore/2023-09-23": ("2017-01-01", "2019-01-01"),
    "albany/2025-10-05": ("2021-10-01", "2023-10-01"),
}
# Review dates do not show past calendars, so what a closed one foretells comes from two snapshots.
SNAPSHOT_PAIR = ("listings/barcelona/2021-10-10.csv.gz", "listings/barcelona/2025-03-11.csv.gz")
_PENALTY = 6e-4


def read_listings(path: Path, name: str) -> pd.DataFrame:
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / "files").mkdir()
        shutil.copy(path, Path(folder) / "files" / name)
        built = build(STEPS, Path(folder) / "home", folder=Path(folder) / "files")
        return built["modelled_listings"][list(forecast.COLUMNS)]


def past_snapshots(download: str) -> list[pd.DataFrame]:
    folder = shared_data(f"downloads/{download}")
    listings = read_listings(folder / "listings.csv.gz", f"{folder.name}.csv.gz")
    reviews = pd.read_csv(
        folder / "reviews.csv.gz", dtype={"listing_id": str}, parse_dates=["date"]
    )
    reviews = reviews.assign(n_reviews=1)
    listings = history.completed(listings, reviews)
    days = pd.date_range(*DOWNLOADS[download], freq="3MS")
    return [history.backdated(listings, reviews, day) for day in days]


def at_level(listings: pd.DataFrame, level: str) -> pd.DataFrame:
    return listings.assign(**dict.fromkeys(DETAIL_LEVELS[level], np.nan))


def fit(cities: list[list[pd.DataFrame]], levels: list[str]) -> Coefficients:
    """Each city weighs the same, whatever its size."""
    sizes = [sum(map(len, snapshots)) for snapshots in cities]
    weights = np.repeat(1 / np.array(sizes), sizes) / len(cities)
    coefficients = {}
    for level in levels:
        snapshots = [at_level(snapshot, level) for city in cities for snapshot in city]
        features = pd.concat(forecast.features_of(s, ReviewPace.of(s)) for s in snapshots)
        counts = pd.concat(snapshots)["next_reviews"].to_numpy()
        fitted = fit_counts(features.to_numpy(), counts, weights, _PENALTY)
        coefficients[level] = dict(zip(features.columns, fitted.T.round(3).tolist(), strict=True))
    return coefficients


def closed_effect(coefficients: Coefficients) -> list[float]:
    """Fitted on top of the other coefficients, beside an intercept for the years in between."""
    earlier, later = (read_listings(shared_data(name), Path(name).name) for name in SNAPSHOT_PAIR)
    counts = earlier["listing_id"].map(later.set_index("listing_id")["number_of_reviews_ltm"])
    stayed, pace = counts.notna().to_numpy(), ReviewPace.of(earlier)
    features = forecast.features_of(earlier, pace)[["intercept", "closed"]].to_numpy()[stayed]
    offsets = forecast.linear_predictors(earlier, pace, coefficients)[:, stayed]
    weights = np.full(len(features), 1 / len(features))
    fitted = fit_counts(features, counts[stayed].to_numpy(), weights, _PENALTY, offsets)
    # Those that reopened within those years did well, which says nothing about the next one.
    return [round(float(fitted[0, 1]), 3), 0, 0]


def error_ratio(snapshots: list[pd.DataFrame], coefficients: Coefficients, level: str) -> float:
    """The RMSE of expected nights, over that of repeating the year before."""
    settings, ours, repeated = OccupancySettings(), 0.0, 0.0
    for full in snapshots:
        known = at_level(full, level).assign(nightly_rate=1.0)
        actual = occupancy.nights_last_year(
            full.assign(number_of_reviews_ltm=full["next_reviews"]), settings
        )
        expected = forecast.forecast(known, ReviewPace.of(known), settings, coefficients)
        ours += ((expected["expected_nights"] - actual) ** 2).sum()
        repeated += ((occupancy.nights_last_year(known, settings) - actual) ** 2).sum()
    return float(np.sqrt(ours / repeated))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--write", action="store_true", help="replace the shipped coefficients")
    options = parser.parse_args()
    cities, levels = {name: past_snapshots(name) for name in DOWNLOADS}, list(DETAIL_LEVELS)
    coefficients = fit(list(cities.values()), levels)
    closed = closed_effect(coefficients)
    for by_feature in coefficients.values():
        by_feature["closed"] = closed
    print(pd.DataFrame(coefficients[levels[0]], ["staying", "mean", "shape"]).T.to_string())
    if options.write:
        text = json.dumps(coefficients).replace("], ", "],\n  ").replace("}, ", "},\n ")
        forecast.COEFFICIENTS_FILE.write_text(text.replace(": {", ": {\n  ") + "\n")
    print("RMSE of nights over that of repeating last year, with the city left out of the fit:")
    for name, snapshots in cities.items():
        others = fit([city for other, city in cities.items() if other != name], levels)
        print(name, *(f"{level} {error_ratio(snapshots, others, level):.3f}" for level in levels))


if __name__ == "__main__":
    main()
