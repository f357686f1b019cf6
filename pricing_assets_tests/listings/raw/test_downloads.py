"""Whole Inside Airbnb downloads, however they lie in the folder."""

import gzip
import json
import shutil

import pytest

from pricing_assets.listings.raw.steps import load_listings
from pricing_assets.warehouse.draft import Draft
from pricing_assets_tests.inputs.samples import as_text, save
from pricing_assets_tests.support import build, shared_data


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "city"


@pytest.fixture
def run(tmp_path, folder):
    return lambda **given: build([load_listings], tmp_path / "home", folder=folder, **given)


def download(month, ids=(1, 2, 3), area="Old Town", latitude=41.4):
    """All seven files. Scraping took from the 10th to the 12th, and the last review is older."""
    header = ["id", "neighbourhood", "latitude", "longitude", "room_type", "price", "last_review"]
    rows = [[n, area, latitude, 2.1, "Private room", 50 + month, f"2024-0{month}-05"] for n in ids]
    detailed = [[*row, f"2024-0{month}-12", 2] for row in rows]
    nights = [[n, f"2024-0{month}-{day}", "t", month] for n in ids for day in range(10, 20)]
    reviews = [[n, f"2024-0{m}-05"] for n in ids for m in (*range(1, month + 1), month)]
    square = {"type": "Polygon", "coordinates": [[[2, 41], [3, 41], [3, 42], [2, 41]]]}
    feature = {"type": "Feature", "geometry": square, "properties": {"neighbourhood": area}}
    packed = {
        "listings.csv.gz": [[*header, "last_scraped", "accommodates"], *detailed],
        "calendar.csv.gz": [["listing_id", "date", "available", "price"], *nights],
        "reviews.csv.gz": [
            ["listing_id", "date", "id", "reviewer_id", "comments"],
            *([*row, at, 7, "Fine"] for at, row in enumerate(reviews)),
        ],
    }
    return {name: gzip.compress(as_text(r).encode(), mtime=0) for name, r in packed.items()} | {
        "listings.csv": [header, *rows],
        "reviews.csv": [["listing_id", "date"], *reviews],
        "neighbourhoods.csv": [["neighbourhood_group", "neighbourhood"], ["", area]],
        "neighbourhoods.geojson": json.dumps({"type": "FeatureCollection", "features": [feature]}),
    }


def put(folder, files, prefix=""):
    for name, content in files.items():
        save(folder / f"{prefix}{name}", content)


def summary(result):
    """Each snapshot's date, guests, nights and nightly price, and the number of reviews."""
    with result.reader() as tables:
        snapshots = tables.rows(
            """
            SELECT strftime(snapshot_date, '%m-%d'), guests, nights, nightly
            FROM (SELECT snapshot_date, sum(accommodates) AS guests FROM raw_listings GROUP BY 1)
            FULL JOIN (
                SELECT snapshot_date, sum(last_date - first_date + 1) AS nights, max(price) nightly
                FROM raw_calendar GROUP BY 1
            ) USING (snapshot_date)
            ORDER BY 1
            """
        )
        return snapshots, tables.value("SELECT sum(n_reviews) FROM raw_reviews")


@pytest.mark.parametrize(
    ("prefixes", "day"),
    [
        (["spring/", "summer/"], 12),
        (["2024-03-01/", "2024-06-01/data/"], 1),
        (["b ", "a "], 12),
        (["", ""], 12),  # overwritten
    ],
)
def test_two_downloads_are_two_snapshots(run, folder, prefixes, day):
    for month, prefix in zip((3, 6), prefixes, strict=True):
        put(folder, download(month), prefix)
        result = run() if month == 6 or not prefix else None
    # Each listing has one review a month, and a second in March and in June.
    assert summary(result) == ([(f"03-{day:02}", 6, 30, 3), (f"06-{day:02}", 6, 30, 6)], 3 * 8)
    assert result["neighbourhood_shapes"]["neighbourhood"].tolist() == ["Old Town"]
    assert all(outcome.passed for outcome in result.checks.values())


def test_the_files_of_a_download_may_arrive_one_by_one(run, folder):
    files = download(3)
    for name in ("listings.csv", "calendar.csv.gz", "listings.csv.gz"):
        save(folder / name, files[name])
        result = run()
    assert summary(result) == ([("03-12", 6, 30, 3)], None)
    (folder / "listings.csv.gz").unlink()
    assert summary(run(forgotten=["listings.csv.gz"])) == ([("03-05", None, 30, 3)], None)


def test_a_new_file_writes_only_the_tables_of_its_kind(run, folder, monkeypatch):
    files = download(3)
    put(folder, {name: content for name, content in files.items() if "reviews" not in name})
    run()
    written, write = set(), Draft.write

    def recording(draft, table, *rest, **arguments):
        written.add(table.name)
        write(draft, table, *rest, **arguments)

    monkeypatch.setattr(Draft, "write", recording)
    put(folder, files)
    run()
    assert written == {"city_ledger", "review_entries", "review_links"}


def test_a_calendar_waits_for_its_listings(run, folder):
    put(folder, download(3))
    later = download(6)
    save(folder / "june.csv.gz", later["calendar.csv.gz"])
    result = run()
    assert summary(result)[0] == [("03-12", 6, 30, 3)]
    assert "june.csv.gz: No snapshot" in result.checks["files_set_aside"].detail
    save(folder / "listings.csv.gz", later["listings.csv.gz"])
    assert summary(run())[0][1] == ("06-12", 6, 30, 6)


def test_a_half_copied_calendar_removes_no_listing(run, folder):
    put(folder, download(3))
    run()
    save(folder / "calendar.csv.gz", download(3, ids=[1])["calendar.csv.gz"])
    assert summary(run())[0] == [("03-12", 6, 30, 3)]


def test_nothing_of_another_citys_download_is_used_and_all_can_be_taken_back(run, folder):
    put(folder, download(3))
    alone = summary(run())
    wrong = download(4, ids=(7, 8, 9), area="Marais", latitude=48.9)
    put(folder, wrong, "paris/")
    result = run()
    assert result["listing_files"]["is_trusted"].tolist() == [True, False]
    assert summary(result)[1] == alone[1]
    assert result["neighbourhood_shapes"]["neighbourhood"].tolist() == ["Old Town"]
    result = run(forgotten=[f"paris/{name}" for name in wrong])
    assert summary(result) == alone
    assert b"Marais" not in result.home.published.read_bytes()
    assert result["calendar_entries"]["listing_id"].max() == "3"
    assert result["review_entries"]["listing_id"].max() == "3"


def test_real_downloads(run, folder):
    shutil.copytree(shared_data("downloads/albany"), folder, copy_function=shutil.copyfile)
    snapshots, n_reviews = summary(run())
    assert [(day, nights) for day, _, nights, _ in snapshots] == [
        ("02-15", 453 * 365),
        ("10-05", 461 * 365),
    ]
    assert n_reviews == 30299  # counted with pandas
