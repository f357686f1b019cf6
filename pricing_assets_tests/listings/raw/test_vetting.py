"""Calendars, reviews and outlines."""

import json
import random
from datetime import date, timedelta

import pandas as pd
import pytest

from pricing_assets.errors import UserError
from pricing_assets.inputs.options import Options
from pricing_assets.listings.raw import calendar_runs
from pricing_assets.listings.raw.vetting import read_city_file
from pricing_assets_tests.inputs.samples import save
from pricing_assets_tests.support import shared_data

CALENDAR = ["listing_id", "date", "available", "price", "minimum_nights"]
FIRST = date(2024, 2, 20)


@pytest.fixture
def read(tmp_path):
    return lambda content, name="a.csv": read_city_file(save(tmp_path / name, content), Options())


def nights_of(runs):
    return sorted(
        (listing, first + timedelta(offset), *values)
        for listing, first, last, *values in (run.values() for run in runs.to_pylist())
        for offset in range((last - first).days + 1)
    )


@pytest.mark.parametrize("seed", range(5))
def test_runs_give_back_the_nights_in_any_row_order(read, monkeypatch, seed):
    monkeypatch.setattr(calendar_runs, "_ROWS_AT_A_TIME", 50)
    rng = random.Random(seed)
    nights = [
        (listing, FIRST + timedelta(day), rng.random() < 0.8, rng.choice([90] * 5 + [None]), 2)
        for listing in "1234567"
        for day in range(20)
        if rng.random() < 0.9
    ]
    found = read([CALENDAR, *rng.sample(nights + nights[:3], len(nights) + 3)])
    assert nights_of(found.table) == nights
    assert len(found.table) < len(nights)
    assert found.rejected["reason"].to_pylist() == ["duplicate row"] * 3


def test_like_nights_make_one_run_however_they_are_spelled(read):
    rows = [[1, "2024-02-20", "t", "$90.00", 2], ["1.0", "20240221", "TRUE", 90, 2]]
    rows += [[1, "2024-02-22", "t", 0, 2], [1, "2024-02-22", "f", 0, 2], [1, "soon", "t", 9, 2]]
    found = read([CALENDAR, *rows])
    assert [tuple(run.values()) for run in found.table.to_pylist()] == [
        ("1", FIRST, date(2024, 2, 21), True, 90, 2),
        ("1", date(2024, 2, 22), date(2024, 2, 22), False, None, 2),
    ]
    assert found.rejected["reason"].to_pylist() == ["unreadable date", "conflicting duplicate"]
    assert (found.snapshot_date, found.dated_by) == (FIRST, "first night")


def test_a_real_calendar_reads_as_pandas_reads_it():
    path = shared_data("downloads/seattle/2016-01-04/calendar.csv.gz")
    runs = read_city_file(path, Options()).table.to_pandas(date_as_object=False)
    n_nights = (runs["last_date"] - runs["first_date"]).dt.days + 1
    theirs = pd.read_csv(path, dtype="category")
    prices = theirs["price"].map(lambda text: float(text[1:].replace(",", "")), na_action="ignore")
    assert n_nights.sum() == len(theirs)
    assert n_nights[runs["is_available"]].sum() == (theirs["available"] == "t").sum()
    assert (n_nights * runs["price"]).sum() == prices.astype(float).sum()


def test_reviews_are_counted_by_day_and_keep_no_reviewer(read):
    days = [FIRST, FIRST, "2058-01-01"]
    summary = read([["listing_id", "date"], *([7, day] for day in days)])
    header = ["listing_id", "id", "date", "reviewer_name", "comments"]
    detailed = read([header, *([7, 1, day, "Ann", 'Nice,\n"very"'] for day in days)])
    for found in (summary, detailed):
        assert found.table.to_pylist() == [{"listing_id": "7", "date": FIRST, "n_reviews": 2}]
        assert found.rejected["reason"].to_pylist() == ["date in the future"]
        assert "Ann" not in repr(found.rejected.to_pylist())


def test_the_list_of_neighbourhoods_is_harmless(read):
    assert read("neighbourhood_group,neighbourhood\n,Old Town\n").kind == "neighbourhoods"


def outlines(*named_corners):
    features = [
        {
            "type": "Feature",
            "properties": {"neighbourhood": name, "neighbourhood_group": None},
            "geometry": {"type": "Polygon", "coordinates": [[[x, 0], [x, 1], [x + 1, 1], [x, 0]]]},
        }
        for name, x in named_corners
    ]
    return json.dumps({"type": "FeatureCollection", "features": features})


def test_the_parts_of_a_neighbourhood_are_one_outline(read):
    found = read(outlines(("Isles", 0), (78702, 2), ("Isles", 4), (None, 6)), "a.geojson")
    assert found.table["neighbourhood"].to_pylist() == ["Isles", "78702"]
    assert len(json.loads(found.table["geometry"][0].as_py())["coordinates"]) == 2
    assert found.rejected["reason"].to_pylist() == ["no neighbourhood"]
    assert len(read(outlines(), "a.geojson").table) == 0


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (outlines(("A", 0))[:-9], "incomplete"),
        (outlines(("A", 530_000)), "WGS 84"),
        ("[1, 2]", "not a GeoJSON"),
    ],
)
def test_outlines_that_are_refused(read, text, cause):
    with pytest.raises(UserError, match=rf"^a\.geojson: .*{cause}"):
        read(text, "a.geojson")
