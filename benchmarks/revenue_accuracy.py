"""Next year's nights, and the revenue of places that are not listed, beside their peers.

    python -m benchmarks.revenue_accuracy [next_year] [seasons] [download names] [--fold N]

next_year runs Boston's June 2024 listings and scores them on June 2025. seasons runs its downloads
of June 2024 and March 2025 as two cities, and compares the years that they give the same listings.

For each named download, the hosts with `host_id % 5 == 0` are taken out and `pricing run` gets the
rest. Their established nightly lets are then quoted without price, availability, reviews or
ratings. The yardstick values a year at the snapshot's price, so these runs get no calendar, and
with it no season. Exits non-zero if a target is missed.
"""

import argparse
import io
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import xgboost as xgb
from scipy.spatial import KDTree

from benchmarks.data import shared_data
from pricing_assets.algorithms import cores
from pricing_assets.algorithms.geostat.projection import to_metres

DOWNLOADS = ("victoria/2021-09-29", "jersey-city/2019-04-27", "boston/2024-06-22")
SEASONS = {"june": "boston/2024-06-22", "march": "boston-spring/2025-03-15"}
_HISTORY = re.compile(r"price$|availab|review|^source$|^estimated_|^calendar_")
_CATEGORIES = ("room_type", "property_type", "neighbourhood_cleansed", "host_response_time")
_FLAGS = ("host_is_superhost", "instant_bookable")


def score_next_year() -> dict[str, float]:
    cells = pd.read_csv(shared_data("downloads/boston/2024-06-22/listings.csv.gz"), dtype=str)
    later = pd.read_csv(shared_data("listings/boston/2025-06-19.csv.gz"), dtype=str).set_index("id")
    found = _ask(cells, ["sql", "FROM listing_revenue", "--csv"])
    found = found.assign(
        nights=found["listing_id"].map(later["estimated_occupancy_l365d"].astype(float)),
        revenue=found["listing_id"].map(later["estimated_revenue_l365d"].astype(float)),
    ).dropna(subset="nights")
    ours, repeated = (
        float(np.sqrt(np.mean((found[name] - found["nights"]) ** 2)))
        for name in ("expected_nights", "nights_l365d")
    )
    return {
        "rows": float(len(found)),
        "rmse": ours,
        "repeat_rmse": repeated,
        "ratio": ours / repeated,
        "coverage_pct": _coverage(found[found["nights_l365d"] > 0].dropna(subset="revenue")),
    }


def score_seasons() -> dict[str, float]:
    """March's figures over June's, for nightly lets with a price and guests in both."""
    query = """
        SELECT listing_id, city, price, nightly_rate, expected_nights, expected_revenue
        FROM listing_revenue JOIN modelled_listings USING (city, listing_id)
        WHERE minimum_nights < 28 AND price > 0 AND nights_l365d > 0
    """
    with tempfile.TemporaryDirectory() as folder:
        for city, download in SEASONS.items():
            shutil.copytree(shared_data(f"downloads/{download}"), Path(folder, "listings", city))
        found = _answer(folder, ["sql", query, "--csv"])
    both = found.set_index(["listing_id", "city"]).unstack().dropna()
    june, march = (both.xs(city, axis="columns", level="city") for city in SEASONS)
    return {"rows": float(len(both)), **(march / june).median().to_dict()}


def score_unlisted(download: str, fold: int = 0) -> dict[str, float]:
    path = shared_data(f"downloads/{download}/listings.csv.gz")
    cells, rows = pd.read_csv(path, dtype=str), pd.read_csv(path, low_memory=False)
    price = cells["price"].str.replace("[$,]", "", regex=True).astype(float)
    nights = 2 * rows["number_of_reviews_ltm"] * rows["minimum_nights"].clip(lower=3)
    rows["revenue"] = price * nights.clip(upper=255)
    age = pd.Timestamp(path.parent.name) - pd.to_datetime(rows["first_review"])
    is_established = (rows["minimum_nights"] < 28) & (rows["revenue"] > 0) & (age.dt.days >= 365)
    is_held_out = rows["host_id"] % 5 == fold
    known, new = rows[is_established & ~is_held_out], rows[is_established & is_held_out]

    places = cells.loc[new.index, [name for name in cells.columns if not _HISTORY.search(name)]]
    found = _ask(cells[~is_held_out], ["quote", "--city", "city", "--csv"], places)
    found = found.assign(
        revenue=new["revenue"].to_numpy(),
        comparables=ten_comparables(known, new),
        xgboost=plain_xgboost(known, new),
    )
    ours, comparables, peer = (
        float(np.abs(np.log(found[name] / found["revenue"]).to_numpy()).mean())
        for name in ("typical_revenue", "comparables", "xgboost")
    )
    return {
        "rows": float(len(found)),
        "error": ours,
        "comparables_error": comparables,
        "ratio": ours / comparables,
        "xgboost_ratio": peer / comparables,
        "coverage_pct": _coverage(found),
    }


def ten_comparables(known: pd.DataFrame, new: pd.DataFrame) -> np.ndarray:
    """The median of the ten nearest of the same room type, a bedroom counting as 2 km."""
    both = pd.concat([known, new])
    sizes, kinds = 2000 * both["bedrooms"].fillna(1), 1e7 * pd.factorize(both["room_type"])[0]
    points = np.column_stack([to_metres(both["latitude"], both["longitude"]), sizes, kinds])
    _, nearest = KDTree(points[: len(known)]).query(points[len(known) :], 10)
    return np.asarray(np.median(known["revenue"].to_numpy()[nearest], axis=1))


def plain_xgboost(known: pd.DataFrame, new: pd.DataFrame) -> np.ndarray:
    """Boosted absolute error of log revenue, from the numbers, rates, flags and main categories."""
    both = pd.concat([known, new])
    features = both.select_dtypes("number").drop(columns=["id", "host_id", "scrape_id", "revenue"])
    features = features[[name for name in features.columns if not _HISTORY.search(name)]].assign(
        **{name: both[name].astype("category").cat.codes for name in (*_CATEGORIES, *_FLAGS)},
        **{
            name: pd.to_numeric(both[name].astype(str).str.rstrip("%"), errors="coerce")
            for name in ("host_acceptance_rate", "host_response_rate")
        },
        n_amenities=both["amenities"].str.count(","),
    )
    parameters = {"objective": "reg:absoluteerror", "eta": 0.03, "max_depth": 5, "subsample": 0.8}
    data = xgb.DMatrix(features[: len(known)], np.log(known["revenue"]))
    trees = xgb.train(parameters | {"nthread": cores.available()}, data, 400)
    return np.asarray(np.exp(trees.predict(xgb.DMatrix(features[len(known) :]))))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="next_year, seasons, or parts of downloads' names")
    parser.add_argument("--fold", type=int, default=0, help="the host_id %% 5 to hold out")
    options = parser.parse_args()
    met = {}
    if not options.names or "next_year" in options.names:
        score = score_next_year()
        print(pd.DataFrame([score], ["boston 2024"]).to_string(float_format="{:.4g}".format))
        met["nights' RMSE at most 0.80 of repeating last year"] = score["ratio"] <= 0.8
    if not options.names or "seasons" in options.names:
        score = score_seasons()
        print(pd.DataFrame([score], ["march / june"]).to_string(float_format="{:.4g}".format))
        met["both seasons give the year's rate within 7%"] = abs(score["nightly_rate"] - 1) <= 0.07
    names = [d for d in DOWNLOADS if not options.names or any(part in d for part in options.names)]
    if names:
        scores = pd.DataFrame([score_unlisted(name, options.fold) for name in names], names)
        scores.loc["mean"] = means = scores.mean()
        print(scores.to_string(float_format="{:.4g}".format))
        met["unlisted error at most 0.77 of ten comparables'"] = means["ratio"] <= 0.77
        met["unlisted ranges cover 74 to 86%"] = 74 <= means["coverage_pct"] <= 86
    for target, is_met in met.items():
        print(f"{'met   ' if is_met else 'MISSED'} {target}")
    return 0 if met and all(met.values()) else 1


def _coverage(rows: pd.DataFrame) -> float:
    return 100 * float(rows["revenue"].between(rows["revenue_low"], rows["revenue_high"]).mean())


def _ask(
    listings: pd.DataFrame, command: list[str], places: pd.DataFrame | None = None
) -> pd.DataFrame:
    """Run a city of these listings, then a command that prints CSV."""
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        (home / "listings" / "city").mkdir(parents=True)
        listings.to_csv(home / "listings" / "city" / "listings.csv", index=False)
        if places is not None:
            places.to_csv(home / "places.csv", index=False)
            command = [*command, "--file", str(home / "places.csv")]
        return _answer(folder, command)


def _answer(home: str, command: list[str]) -> pd.DataFrame:
    for arguments in (["run"], command):
        line = [sys.executable, "-m", "pricing_assets", *arguments, "--home", home]
        done = subprocess.run(line, capture_output=True, text=True, check=False)
        if done.returncode:
            sys.exit(f"pricing {arguments[0]} failed:\n{done.stderr}")
    return pd.read_csv(io.StringIO(done.stdout), dtype={"listing_id": str})


if __name__ == "__main__":
    sys.exit(main())
