"""The forest's price bins for Manhattan hosts that the product never saw.

    python -m benchmarks.bins_accuracy [folds]

For each value of `host_id % 5`, New York is built without those hosts, and their Manhattan listings
of 100 to 500 dollars are quoted. The baseline always names the training rows' most common bin.
Exits non-zero if the target is missed.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks.data import shared_data
from pricing_assets.listings.bins import steps as bins
from pricing_assets.listings.outliers import steps as outliers
from pricing_assets.listings.quoting.quote import quote_listings
from pricing_assets.listings.raw import steps as raw
from pricing_assets.listings.raw.places import read_places
from pricing_assets.listings.raw.settings import ListingsReading
from pricing_assets.listings.recommender import steps as recommender
from pricing_assets.listings.revenue import steps as revenue
from pricing_assets.pipeline.standalone import build
from pricing_assets.pipeline.subject import in_order

NEW_YORK = "listings/nyc/AB_NYC_2019.csv.gz"
_AREA, _EDGES = "Manhattan", list(range(100, 501, 50))
_TARGET_PCT = 46
_TOPICS = (raw, outliers, recommender, bins, revenue)


def outcomes(file: Path, fold: int) -> pd.DataFrame:
    """For each held-out listing, its host and whether each way of naming its bin succeeds."""
    listings = pd.read_csv(file)
    is_held_out = listings["host_id"] % 5 == fold
    is_binned = (listings["neighbourhood_group"] == _AREA) & listings["price"].between(100, 500)
    held_out = listings[is_held_out & is_binned]
    with TemporaryDirectory() as scratch:
        folder, places = Path(scratch, "files"), Path(scratch, "places.csv")
        folder.mkdir()
        listings[~is_held_out].to_csv(folder / "listings.csv", index=False)
        held_out.to_csv(places, index=False)
        steps = in_order([step for topic in _TOPICS for step in topic.STEPS])
        city = build(steps, Path(scratch, "home"), folder=folder, bin_edges=_EDGES, bin_area=_AREA)
        with city.reader() as tables:
            quotes = quote_listings(tables, read_places(places, ListingsReading())).prices
    actual, predicted = _bins(held_out["price"]), quotes["price_bin"].to_numpy(int)
    commonest = np.bincount(_bins(listings["price"][~is_held_out & is_binned])).argmax()
    return pd.DataFrame(
        {
            "forest": predicted == actual,
            "baseline": commonest == actual,
            "bin of recommended price": _bins(quotes["recommended_price"]) == actual,
            "forest, within one bin": abs(predicted - actual) <= 1,
            "baseline, within one bin": abs(commonest - actual) <= 1,
        },
        index=pd.Index(held_out["host_id"]),
    )


def summary(hits: pd.DataFrame) -> pd.Series:
    """Percentages with standard errors, clustered by host as one host's flats miss together."""
    errors = np.sqrt(np.square((hits - hits.mean()).groupby(level=0).sum()).sum()) / len(hits)
    cells = {name: f"{100 * hits[name].mean():.1f} ± {100 * errors[name]:.1f}" for name in hits}
    return pd.Series({"listings": len(hits), **cells})


def _bins(prices: pd.Series) -> np.ndarray:
    return np.searchsorted(_EDGES[1:-1], prices)


def main(folds: list[int]) -> int:
    hits = {}
    for fold in folds:
        print(f"Scoring fold {fold}", file=sys.stderr)
        hits[f"fold {fold}"] = outcomes(shared_data(NEW_YORK), fold)
    hits["all"] = pd.concat(hits.values())
    print(pd.DataFrame({name: summary(rows) for name, rows in hits.items()}).T.to_string())
    is_met = 100 * hits["all"]["forest"].mean() >= _TARGET_PCT
    print(f"{'met   ' if is_met else 'MISSED'} right bin for at least {_TARGET_PCT}%")
    return 0 if is_met else 1


if __name__ == "__main__":
    sys.exit(main([int(fold) for fold in sys.argv[1:]] or list(range(5))))
