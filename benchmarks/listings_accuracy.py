"""Recommended prices and ranges for hosts that the product never saw, beside two peers.

    python -m benchmarks.listings_accuracy [--folds 0 1 …] [--peers …] [--cache FOLDER] [file names]

In fold k of a file, the rows with `host_id % 5 == k` are taken out. The product is built from the
rest, and reads and prices the removed rows as `pricing quote --file` does. All of those that have a
price are scored, placeholders too. A name is any part of a file's path, such as `boston`. Exits
non-zero if a target is missed.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.data import shared_data
from benchmarks.listings_peers import PEERS
from benchmarks.listings_what_ifs import price_moves
from pricing_assets.listings.geography.areas import with_city_areas
from pricing_assets.listings.outliers.steps import STEPS as OUTLIER_STEPS
from pricing_assets.listings.raw.places import read_places
from pricing_assets.listings.raw.settings import ListingsReading
from pricing_assets.listings.raw.steps import STEPS as RAW_STEPS
from pricing_assets.listings.recommender.estimating import estimate
from pricing_assets.listings.recommender.model import Recommender
from pricing_assets.listings.recommender.steps import fit_price_model
from pricing_assets.pipeline.standalone import build

NEW_YORK = "nyc/AB_NYC_2019"
FILES = (
    "boston/2020-02-13",
    "boston/2025-06-19",
    "tasmania/2024-08-07",
    "austin/2023-09-10",
    "barcelona/2021-10-10",
    "barcelona/2025-03-11",
    NEW_YORK,
)
_WHAT_IF_ROWS = 100  # of each fold


def score_fold(name: str, fold: int, peers: list[str], cache: Path | None) -> dict[str, float]:
    path = shared_data(f"listings/{name}.csv.gz")
    cells = pd.read_csv(path, dtype=str, keep_default_na=False)
    is_new = (cells["host_id"].astype(int) % 5 == fold).to_numpy()
    prices = pd.to_numeric(cells["price"].str.replace("[$,]", "", regex=True), errors="coerce")
    model, places = our_model(cells[~is_new], cells[is_new], path.stem)
    quotes = estimate(model, places).assign(price=prices[is_new].to_numpy())
    for peer in peers:
        kept = cache and cache / f"{peer}-{name.replace('/', '-')}-{fold}.npy"
        if kept and kept.exists():
            quotes[peer] = np.load(kept)
        else:
            quotes[peer] = PEERS[peer](pd.read_csv(path, low_memory=False), prices, is_new)
            if kept:
                np.save(kept, quotes[peer])
    scored = quotes[quotes["price"] > 0]
    log_price = np.log(scored["price"])
    error = np.log(scored["recommended_price"]) - log_price
    assert error.notna().all(), f"{name}: a priced row got no quote"
    is_covered = scored["price"].between(scored["price_low"], scored["price_high"])
    moves = price_moves(model, places.sample(_WHAT_IF_ROWS, random_state=0))
    return {
        "rows": len(scored),
        "error": error.abs().mean(),
        **{
            f"over_{peer}": error.abs().mean() / (np.log(scored[peer]) - log_price).abs().mean()
            for peer in peers
        },
        "median_error_pct": 100 * np.expm1(error).abs().median(),
        "log_r2": 1 - (error**2).mean() / log_price.var(ddof=0),
        "coverage_pct": 100 * is_covered.mean(),
        "wrong_way": moves["wrong_way"].sum(),
    }


def our_model(
    known: pd.DataFrame, new: pd.DataFrame, name: str
) -> tuple[Recommender, pd.DataFrame]:
    """Fitted on the known rows; and the new ones as a quote reads them."""
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        (root / "city").mkdir()
        known.to_csv(root / "city" / name, index=False)
        new.to_csv(root / "new.csv", index=False)
        steps = [*RAW_STEPS, *OUTLIER_STEPS, fit_price_model]
        with build(steps, root / "home", folder=root / "city").reader() as tables:
            places = with_city_areas(tables, read_places(root / "new.csv", ListingsReading()))
            return Recommender.stored(tables), places.reset_index(drop=True)


def targets(scores: pd.DataFrame) -> dict[str, bool]:
    """Whether each target that these files can speak to is met, on the means over the folds."""
    met = {"no improvement lowers a price": not scores["wrong_way"].any()}
    for peer in scores.filter(like="over_"):
        name = peer.removeprefix("over_")
        met[f"a smaller error than {name} in each file"] = scores[peer].max() < 1
    if len(scores) == len(FILES):
        met["mean coverage 77 to 83%"] = 77 <= scores["coverage_pct"].mean() <= 83
        if "over_xgboost" in scores:
            met["mean error at most 0.87 of xgboost's"] = scores["over_xgboost"].mean() <= 0.87
    if NEW_YORK in scores.index:
        met["New York's log R² at least 0.62"] = scores["log_r2"][NEW_YORK] >= 0.62
    return met


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("names", nargs="*", help=f"parts of {', '.join(FILES)}; default: all")
    parser.add_argument("--folds", nargs="+", type=int, choices=range(5), default=range(5))
    parser.add_argument("--peers", nargs="+", choices=PEERS, default=list(PEERS))
    parser.add_argument("--cache", type=Path, help="keep the peers' prices in this folder")
    options = parser.parse_args()
    names = [name for name in FILES if any(part in name for part in options.names or [""])]
    if not names:
        parser.error(f"no file matches. They are: {', '.join(FILES)}")
    if options.cache:
        options.cache.mkdir(parents=True, exist_ok=True)
    rows = {}
    for fold in options.folds:
        for name in names:
            rows[name, fold] = score_fold(name, fold, options.peers, options.cache)
            found = ", ".join(f"{key} {value:.4g}" for key, value in rows[name, fold].items())
            print(f"{name}, fold {fold}: {found}", file=sys.stderr)
    folds = pd.DataFrame.from_dict(rows, orient="index")
    scores = folds.groupby(level=0, sort=False).mean()
    by_fold = folds.groupby(level=1).mean().rename("mean of fold {}".format)
    table = pd.concat([scores, scores.mean().to_frame("mean").T, by_fold])
    print(table.to_string(float_format="{:.4g}".format))
    met = targets(scores)
    for target, is_met in met.items():
        print(f"{'met   ' if is_met else 'MISSED'} {target}")
    return 0 if all(met.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
