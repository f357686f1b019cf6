"""What loading costs: a large calendar, the bytes of a download, and one more day of metrics."""

import resource
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import duckdb

from benchmarks.data import shared_data
from pricing_assets.conversion.raw.steps import load_metrics
from pricing_assets.listings.raw.steps import load_listings
from pricing_assets.pipeline.standalone import build
from pricing_assets.warehouse.schema import literal

N_LISTINGS, N_PAIRS = 50_000, 10_000

_LISTINGS = f"""
    SELECT
        1000000000000000000 + range AS id, 41 + random() / 9 AS latitude,
        2 + random() / 9 AS longitude, 'Private room' AS room_type, 90 AS price
    FROM range({N_LISTINGS})
"""
# Prices change at weekends and availability every five nights: about 130 runs a listing.
_CALENDAR = f"""
    SELECT
        1000000000000000000 + range // 365 AS listing_id,
        DATE '2025-01-01' + (range % 365)::INTEGER AS date,
        if(hash(range // 5) % 2 = 0, 't', 'f') AS available,
        '$' || (50 + listing_id % 300 + if(isodow(date) IN (5, 6), 20, 0)) || '.00' AS price,
        2 AS minimum_nights
    FROM range({N_LISTINGS * 365})
"""


def _metrics(first_day: int, n_days: int) -> str:
    return f"""
        SELECT
            DATE '2020-01-01' + ({first_day} + range // {N_PAIRS})::INTEGER AS ymd,
            range % {N_PAIRS} // 10 AS hotel_id, range % 10 AS advertiser_id,
            hash(ymd, range % {N_PAIRS}) % 50 AS n_clickouts, n_clickouts // 20 AS n_bookings
        FROM range({n_days * N_PAIRS})
    """


def _save(select: str, path: Path) -> None:
    path.parent.mkdir(exist_ok=True)
    duckdb.execute(f"COPY ({select}) TO {literal(path)}")


def _load(is_city: bool, home: Path, folder: Path) -> tuple[float, float]:
    start = time.process_time()
    build([load_listings if is_city else load_metrics], home, folder=folder)
    return time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6


def _cost(is_city: bool, home: Path, folder: Path) -> str:
    """In a process of its own, so that the peak memory is this load's."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        seconds, gigabytes = pool.submit(_load, is_city, home, folder).result()
    return f"{seconds:.1f} CPU s, {gigabytes:.2f} GB"


def large_calendar(root: Path) -> None:
    _save(_LISTINGS, root / "city" / "2025-01-01.csv")
    _save(_CALENDAR, root / "city" / "calendar.csv.gz")
    print(f"calendar of {N_LISTINGS * 365:,} rows: {_cost(True, root / 'home', root / 'city')}")


def bytes_of_a_download(root: Path) -> None:
    for download in ("victoria/2021-09-29", "singapore/2023-09-23"):
        sizes: list[int] = []
        folder = root / Path(download).parent
        folder.mkdir()
        for pattern in ("listings*", "*.csv.gz"):
            for file in shared_data(f"downloads/{download}").glob(pattern):
                (folder / file.name).write_bytes(file.read_bytes())
            result = build([load_listings], root / f"{folder.name}-{len(sizes)}", folder=folder)
            sizes.append(result.home.published.stat().st_size)
        added = (sizes[1] - sizes[0]) / result["listing_files"]["n_rows"].sum()
        print(f"{download}: calendar and reviews add {added:,.0f} bytes a listing")


def one_more_day(root: Path) -> None:
    for n_days in (100, 1000):
        home, folder = root / f"home-{n_days}", root / f"market-{n_days}"
        _save(_metrics(0, n_days), folder / "metrics.csv")
        first = _cost(False, home, folder)
        _save(_metrics(n_days, 1), folder / "metrics-next.csv")
        print(f"{n_days * N_PAIRS:,} rows: {first}; one more day: {_cost(False, home, folder)}")


def main() -> None:
    for measure in (bytes_of_a_download, one_more_day, large_calendar):
        with tempfile.TemporaryDirectory() as root:
            measure(Path(root))


if __name__ == "__main__":
    main()
