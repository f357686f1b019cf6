"""How fair the comparables of nightly lets are in each real city.

    python -m benchmarks.comparables [names]

A name is any part of a path, such as `boston`. `error` is the mean absolute log ratio between a
price and its comparables' median. Exits non-zero if a target is missed.
"""

import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from benchmarks.data import shared_data
from pricing_assets.listings.comparables import steps as comparables
from pricing_assets.listings.outliers import steps as outliers
from pricing_assets.listings.raw import steps as raw
from pricing_assets.pipeline.standalone import build

_MOST_UNREVIEWED_PCT = 2
# Stated apart from the product's own definitions, so that a slip in those would show.
_SCORES = """
    WITH listings AS (
        SELECT
            listing_id, host_id, room_type, availability_365,
            coalesce(minimum_nights_avg_ntm, minimum_nights, 1) >= 28 AS is_monthly,
            coalesce(snapshot_date - last_review > 366, true) AS is_unreviewed
        FROM modelled_listings
    ),
    errors AS (
        SELECT abs(ln(own.price / median(comparable_listings.price))) AS error
        FROM comparable_listings
        JOIN cleaned_listings AS own USING (listing_id)
        JOIN listings USING (listing_id)
        WHERE NOT is_monthly
        GROUP BY listing_id, own.price
    )
    SELECT
        count(DISTINCT listing_id) AS nightly_lets,
        count(*) FILTER (own.host_id = other.host_id) AS own_host,
        100 * avg(other.is_unreviewed::INT) AS unreviewed_pct,
        100 * avg((other.availability_365 = 0)::INT) AS closed_pct,
        100 * avg(other.is_monthly::INT) AS monthly_pct,
        100 * avg((own.room_type != other.room_type)::INT) AS other_room_pct,
        median(distance_m) AS median_m,
        (SELECT avg(error) FROM errors) AS error
    FROM comparable_listings
    JOIN listings AS own USING (listing_id)
    JOIN (SELECT * RENAME (listing_id AS comparable_id) FROM listings) AS other
        USING (comparable_id)
    WHERE NOT own.is_monthly
"""


def snapshots() -> dict[str, Path]:
    files = {
        f"{f.parent.name} {f.name.split('.')[0]}": f
        for f in shared_data("listings").glob("*/*.csv*")
    }
    for folder in shared_data("downloads").glob("*/*/"):
        # Albany's second download has no prices, so it cannot be modelled alone.
        if folder.name != "2026-02-15":
            files[f"{folder.parent.name} {folder.name}"] = max(folder.glob("listings.csv*"))
    return dict(sorted(files.items()))


def score(name: str, file: Path) -> pd.DataFrame:
    print(f"Scoring {name}", file=sys.stderr)
    with TemporaryDirectory() as scratch:
        folder = Path(scratch, "files")
        folder.mkdir()
        shutil.copy(file, folder)
        steps = [*raw.STEPS, *outliers.STEPS, *comparables.STEPS]
        with build(steps, Path(scratch, "home"), folder=folder).reader() as tables:
            return tables.frame(_SCORES).set_axis([name])


def main(wanted: list[str]) -> int:
    files = snapshots()
    names = [name for name in files if not wanted or any(part in name for part in wanted)]
    if not names:
        sys.exit(f"No snapshot matches. They are: {', '.join(files)}")
    scores = pd.concat([score(name, files[name]) for name in names])
    print(scores.to_string(float_format="{:.3f}".format))
    met = {
        "no listing of the same host": scores["own_host"].max() == 0,
        f"under {_MOST_UNREVIEWED_PCT}% without a review in a year, in each city": (
            scores["unreviewed_pct"].max() < _MOST_UNREVIEWED_PCT
        ),
    }
    for target, is_met in met.items():
        print(f"{'met   ' if is_met else 'MISSED'} {target}")
    return 0 if all(met.values()) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
