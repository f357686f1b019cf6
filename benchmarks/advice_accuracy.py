"""Advised prices against what hosts asked later: `python -m benchmarks.advice_accuracy`.

Each earlier snapshot is run alone. Its nightly lets are then compared with their later price, with
the market's median move taken out and a host's n listings weighted 1/√n each. An error is the RMSE
of log price, with misses clipped at 1, as a share of that of leaving the price alone. The fitted
columns are each pair's estimate of the constants in listings/advice/decision.py. Exits non-zero if
the target is missed.
"""

import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.data import shared_data
from pricing_assets.listings.advice.decision import SUSPECT_RATIO
from pricing_assets.listings.advice.tables import DORMANT, STRONG, WEAK
from pricing_assets.listings.steps import STEPS
from pricing_assets.pipeline.standalone import build

_BOSTON_2025 = "listings/boston/2025-06-19.csv.gz"
TARGET_PAIR = "Boston, June 2024 to June 2025"
PAIRS = {
    TARGET_PAIR: ("downloads/boston/2024-06-22", _BOSTON_2025),
    "Boston, March to June 2025": ("downloads/boston-spring/2025-03-15", _BOSTON_2025),
    "Barcelona, 2021 to 2025": (
        "listings/barcelona/2021-10-10.csv.gz",
        "listings/barcelona/2025-03-11.csv.gz",
    ),
}


def advice_and_outcomes(earlier: str, later: str) -> pd.DataFrame:
    """price_recommendations for nightly lets with a price both times, with `move` and `weight`."""
    source = shared_data(earlier)
    with tempfile.TemporaryDirectory() as root:
        folder = Path(root, "in")
        folder.mkdir()
        (shutil.copytree if source.is_dir() else shutil.copyfile)(source, folder / source.name)
        advice = build(STEPS, root, folder=folder)["price_recommendations"]
    asked = pd.read_csv(shared_data(later), usecols=["id", "price"], dtype=str).set_index("id")
    prices = pd.to_numeric(asked["price"].str.replace("[$,]", "", regex=True))
    rows = advice.assign(later=advice["listing_id"].map(prices))
    rows = rows[(rows["let_type"] == "nightly") & rows["position"].notna() & (rows["later"] > 0)]
    move = np.log(rows["later"] / rows["price"])
    return rows.assign(
        move=move - move.median(), weight=rows.groupby("host_id")["price"].transform("size") ** -0.5
    )


def scores_of(rows: pd.DataFrame) -> dict[str, float]:
    def error(column: str) -> float:
        misses = (rows["move"] - np.log(rows[column] / rows["price"])).clip(-1, 1)
        return float(np.sqrt(np.average(misses**2, weights=rows["weight"])))

    gap = np.log(rows["recommended_price"] / rows["price"])
    demands = {demand: rows["demand"] == demand for demand in (DORMANT, WEAK, STRONG)}
    terms = pd.DataFrame({"share": gap, **demands, "level": 1}, dtype=float)
    roots = np.sqrt(rows["weight"]) * (gap.abs() < np.log(SUSPECT_RATIO))
    fitted = np.linalg.lstsq(terms.mul(roots, axis=0), rows["move"].clip(-1, 1) * roots)[0]
    return {
        "listings": len(rows),
        "advised_error": error("advised_price") / error("price"),
        "market_error": error("recommended_price") / error("price"),
        **{f"fitted_{name}": value for name, value in zip(terms, fitted[:-1], strict=False)},
    }


def main() -> int:
    scores = pd.DataFrame(
        [scores_of(advice_and_outcomes(*files)) for files in PAIRS.values()], list(PAIRS)
    )
    print(scores.to_string(float_format="{:.3f}".format))
    is_met = scores["advised_error"][TARGET_PAIR] <= 0.98
    print(f"{'met   ' if is_met else 'MISSED'} {TARGET_PAIR}: at most 0.98")
    return 0 if is_met else 1


if __name__ == "__main__":
    sys.exit(main())
