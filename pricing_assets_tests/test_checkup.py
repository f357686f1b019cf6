from datetime import date

import pytest

from pricing_assets.checkup import check_file
from pricing_assets.errors import UserError
from pricing_assets.inputs.options import Options
from pricing_assets_tests.inputs import samples
from pricing_assets_tests.inputs.samples import save
from pricing_assets_tests.support import shared_data


def test_the_kind_follows_from_the_header(tmp_path):
    found = [
        check_file(save(tmp_path / "export.csv", rows))
        for rows in (samples.LISTINGS, samples.METRICS, samples.HOTELS)
    ]
    assert [(c.kind, c.rows, c.usable_rows, c.median_price) for c in found] == [
        ("listings", 4, 3, 95.5),
        ("metrics", 5, 5, None),
        ("hotels", 3, 3, None),
    ]
    assert (found[0].snapshot_date, found[0].rejected) == (date(2024, 3, 25), {"no price": 1})
    assert found[1].last_date == date(2023, 8, 5)


def test_metrics_with_other_headers_do_not_pass_for_hotels(tmp_path):
    path = save(tmp_path / "a.csv", [["tag", "hotel_id", "a", "c", "b"], *samples.METRICS[1:]])
    with pytest.raises(UserError, match=r"(?s)no column ymd .*markets"):
        check_file(path)
    columns = {"ymd": "tag", "advertiser_id": "a", "n_clickouts": "c", "n_bookings": "b"}
    assert check_file(path, Options(columns=columns)).usable_rows == 5


def test_a_name_that_a_run_would_pass_over_is_a_warning(tmp_path):
    for name, is_passed_over in (("ads.csv", False), ("metrics.csv", False), ("copy.csv", True)):
        found = check_file(save(tmp_path / name, samples.METRICS), folder="ads")
        assert ("name begins with 'metrics'" in " ".join(found.warnings)) == is_passed_over


def test_what_is_no_file(tmp_path):
    for path in (tmp_path / "absent.csv", tmp_path):
        with pytest.raises(UserError, match="cannot be read"):
            check_file(path)


@pytest.mark.parametrize(
    ("name", "rows", "usable", "median", "warning"),
    [
        ("decimal-commas.csv", 1500, 1500, 99, ""),
        ("rounded-ids.csv", 1500, 1500, 140, "rounded"),
        ("not-utf8.csv", 1500, 1500, 60, "not UTF-8"),
        ("one-listing-abroad.csv", 1501, 1501, 175, ""),
        ("no-prices.csv.gz", 300, 0, None, "No row has a price"),
        ("future-review-date.csv", 300, 294, 586, "last_review"),
        ("no-room-type.csv", 300, 300, 120, ""),
        ("log-prices.csv", 98, 98, 115, "logarithms"),
        ("metrics-uncleaned.csv", 15408, 15403, None, "4,895 rows have no clickouts"),
    ],
)
def test_awkward_real_files(name, rows, usable, median, warning):
    found = check_file(shared_data(f"awkward/{name}"))
    assert (found.rows, found.usable_rows, found.median_price) == (rows, usable, median)
    assert warning in " ".join(found.warnings)


@pytest.mark.parametrize(
    ("name", "message"),
    [("mangled-coordinates.csv", r"latitude is '4\.141\.245'"), ("cut-off.csv.gz", "incomplete")],
)
def test_real_files_that_are_refused(name, message):
    with pytest.raises(UserError, match=message):
        check_file(shared_data(f"awkward/{name}"))


@pytest.mark.parametrize(
    ("name", "header", "clickouts", "bookings", "ignored"),
    [
        ("google-ads", "Campaign", 8904, 149.67, ["Campaign type", "Conv. rate", "Cost / conv."]),
        ("meta-ads", "Campaign name", 22428, 109, []),
        ("pinterest-ads", "Campaign name", 169, 2, ["Ad group name"]),
    ],
)
def test_real_advertising_reports(name, header, clickouts, bookings, ignored):
    path = shared_data(f"awkward/{name}.csv")
    with pytest.raises(UserError, match=rf'\[markets.ads.columns]\nhotel_id = "{header}"$'):
        check_file(path, folder="ads")
    found = check_file(path, Options(columns={"hotel_id": header}))
    assert (found.clickouts, found.bookings, found.ignored_columns) == (
        clickouts,
        bookings,
        ignored,
    )
    assert {"cost", "revenue", "impressions"} < set(found.columns)


def test_a_real_export_with_other_headers():
    settings = Options(columns={"price": "ttm_avg_rate_native"})
    found = check_file(shared_data("awkward/other-headers.csv"), settings)
    assert found.median_price == 524762.3
    assert {"accommodates", "bathrooms", "minimum_nights"} < set(found.columns)
