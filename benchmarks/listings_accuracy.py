"""Recommended prices, ranges and bins for hosts that the product never saw, beside plain XGBoost.

    python -m benchmarks.listings_accuracy [file names]

For each file, the rows with `host_id % 5 == 0` are taken out. `pricing run` gets the rest, and
`pricing quote --file` the removed rows; all of those that have a price are scored. A name is any
part of a file's path, such as `boston`. Exits non-zero if a target is missed.
"""

import io
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import xgboost as xgb

from pricing_assets.algorithms import cores
from pricing_assets_tests.support import shared_data

# The peer's error as first measured, by another implementation. It shows that ours is no weaker.
FILES = {
    "nyc/AB_NYC_2019.csv.gz": 0.3288,
    "barcelona/2021-10-10.csv.gz": 0.4199,
    "barcelona/2025-03-11.csv.gz": 0.3697,
    "austin/2023-09-10.csv.gz": 0.5064,
    "boston/2020-02-13.csv.gz": 0.3442,
    "boston/2025-06-19.csv.gz": 0.2551,
    "tasmania/2024-08-07.csv.gz": 0.2748,
}
BIN_AREA, BIN_EDGES = "Manhattan", list(range(100, 501, 50))

_NOT_FEATURES = ("id", "host_id", "scrape_id", "price", "estimated_revenue_l365d")
_CATEGORIES = ("room_type", "property_type", "neighbourhood", "neighbourhood_group")


def score_file(name: str) -> dict[str, float]:
    path = shared_data(f"listings/{name}")
    cells = pd.read_csv(path, dtype=str, keep_default_na=False)
    is_held_out = (cells["host_id"].astype(int) % 5 == 0).to_numpy()
    prices = pd.to_numeric(cells["price"].str.replace("[$,]", "", regex=True), errors="coerce")
    has_bins = path.parent.name == "nyc"
    quotes = our_quotes(cells[~is_held_out], cells[is_held_out], path.name, has_bins)
    quotes["peer"] = peer_prices(pd.read_csv(path, low_memory=False), prices, is_held_out)
    quotes["price"] = prices[is_held_out].to_numpy()
    quotes["area"] = (
        cells[is_held_out].get("neighbourhood_group", pd.Series()).reset_index(drop=True)
    )
    scored = quotes[quotes["price"] > 0]
    assert scored["recommended_price"].notna().all(), f"{name}: a priced row got no quote"

    error, peer_error = (np.log(scored[c] / scored["price"]) for c in ("recommended_price", "peer"))
    scores = {
        "rows": len(scored),
        "error": error.abs().mean(),
        "peer_error": peer_error.abs().mean(),
        "ratio": error.abs().mean() / peer_error.abs().mean(),
        "ratio_to_reference": error.abs().mean() / FILES[name],
        "median_error_pct": 100 * np.expm1(error).abs().median(),
        "log_r2": 1 - (error**2).mean() / np.log(scored["price"]).var(ddof=0),
        "coverage_pct": 100
        * scored["price"].between(scored["price_low"], scored["price_high"]).mean(),
    }
    return scores | (_bin_scores(scored) if has_bins else {})


def our_quotes(known: pd.DataFrame, new: pd.DataFrame, name: str, has_bins: bool) -> pd.DataFrame:
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        (home / "listings" / "city").mkdir(parents=True)
        known.to_csv(home / "listings" / "city" / name.removesuffix(".gz"), index=False)
        new.to_csv(home / "new.csv", index=False)
        if has_bins:
            settings = f'[cities.city]\nbin_edges = {BIN_EDGES}\nbin_area = "{BIN_AREA}"\n'
            (home / "pricing.toml").write_text(settings)
        _pricing(home, "run")
        answer = _pricing(home, "quote", "--city", "city", "--file", str(home / "new.csv"), "--csv")
    return pd.read_csv(io.StringIO(answer))


def peer_prices(listings: pd.DataFrame, prices: pd.Series, is_held_out: np.ndarray) -> np.ndarray:
    """XGBoost on log price, from every numeric column and the main categories as codes."""
    features = listings.select_dtypes("number").drop(columns=list(_NOT_FEATURES), errors="ignore")
    for name in _CATEGORIES:
        labels = listings.get(f"{name}_cleansed", listings.get(name))
        if labels is not None:
            features[name] = labels.astype("category").cat.codes
    features = features.loc[:, features.nunique() > 1]
    is_known = ~is_held_out & (prices > 0)
    parameters = {"eta": 0.03, "max_depth": 7, "subsample": 0.8, "colsample_bytree": 0.8}
    data = xgb.DMatrix(features[is_known], np.log(prices[is_known]))
    trees = xgb.train(parameters | {"nthread": cores.available()}, data, 600)
    return np.exp(trees.predict(xgb.DMatrix(features[is_held_out])))


def targets(scores: pd.DataFrame) -> dict[str, bool]:
    """Whether each target that these files can speak to is met."""
    met = {
        "error ratio at most 0.98 in each file": scores["ratio"].max() <= 0.98,
        "coverage at least 72% in each file": scores["coverage_pct"].min() >= 72,
    }
    if len(scores) == len(FILES):
        met["mean error ratio at most 0.87"] = scores["ratio"].mean() <= 0.87
        met["mean coverage 77 to 83%"] = 77 <= scores["coverage_pct"].mean() <= 83
    if "right_bin_pct" in scores:
        nyc = scores.dropna(subset="right_bin_pct").iloc[0]
        met["NYC log R² at least 0.635"] = nyc["log_r2"] >= 0.635
        met["right bin for at least 47%"] = nyc["right_bin_pct"] >= 47
        met["within one bin for at least 79%"] = nyc["within_one_bin_pct"] >= 79
    return met


def main(wanted: list[str]) -> int:
    names = [name for name in FILES if not wanted or any(part in name for part in wanted)]
    if not names:
        sys.exit(f"No file matches. They are: {', '.join(FILES)}")
    rows = {}
    for name in names:
        print(f"Scoring {name}", file=sys.stderr)
        rows[name] = score_file(name)
    scores = pd.DataFrame.from_dict(rows, orient="index")
    means = scores[["ratio", "ratio_to_reference", "coverage_pct"]].mean().to_frame("mean").T
    print(pd.concat([scores, means]).to_string(float_format="{:.4g}".format, na_rep=""))
    met = targets(scores)
    for target, is_met in met.items():
        print(f"{'met   ' if is_met else 'MISSED'} {target}")
    return 0 if all(met.values()) else 1


def _bin_scores(scored: pd.DataFrame) -> dict[str, float]:
    binned = scored[
        (scored["area"] == BIN_AREA) & scored["price"].between(BIN_EDGES[0], BIN_EDGES[-1])
    ]
    miss = (binned["price_bin"] - np.searchsorted(BIN_EDGES[1:], binned["price"])).abs()
    return {
        "right_bin_pct": 100 * (miss == 0).mean(),
        "within_one_bin_pct": 100 * (miss <= 1).mean(),
    }


def _pricing(home: Path, *arguments: str) -> str:
    command = [sys.executable, "-m", "pricing_assets", *arguments, "--home", str(home)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(f"pricing {arguments[0]} failed:\n{done.stderr}")
    return done.stdout


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
