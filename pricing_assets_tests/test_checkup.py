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
    with pytest.raises(UserError, match=r"(?s)no column n_clickouts .*markets"):
        check_file(path)
    columns = {"ymd": "tag", "advertiser_id": "a", "n_clickouts": "c", "n_bookings": "b"}
    assert check_file(path, Options(columns=columns)).usable_rows == 5


def test_an_export_is_described_and_its_totals_are_no_oddities(tmp_path):
    text = "Day,Campaign,Keyword,Clicks,Cost (EUR),Conversions\n"
    text += "2025-03-04,A,k,5,2,1\n2025-03-04,Total: Display,,0,0,0\n"
    found = check_file(save(tmp_path / "a.csv", text))
    assert (found.platform, found.currency, found.warnings) == ("Google Ads", "EUR", [])
    assert found.id_columns == ["Campaign", "Keyword"]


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
    [
        ("awkward/mangled-coordinates.csv", r"latitude is '4\.141\.245'"),
        ("awkward/cut-off.csv.gz", "incomplete"),
        ("exports/amazon-periods.csv", "not a daily report: 209 of its 638 rows"),
    ],
)
def test_real_files_that_are_refused(name, message):
    with pytest.raises(UserError, match=message):
        check_file(shared_data(name))


@pytest.mark.parametrize(
    ("name", "figures"),
    [
        ("awkward/google-ads.csv", (8904, 149.67)),
        ("awkward/meta-ads.csv", (22428, 109)),
        ("awkward/pinterest-ads.csv", (169, 2)),
        ("exports/amazon-daily.xlsx", (76, 15, 54.38, 173.84)),
        ("exports/google-day-in-title.csv", (38, 4, 518.77)),
        ("exports/google-portuguese.csv", (69, 49, 299.85)),
        ("exports/google-totals-dashes.csv", (9920, 395)),
        ("exports/google-totals-empty.csv", (3383, 129)),
        ("exports/google-api-micros.csv", (6553, 296, 5242.4)),
        ("exports/microsoft-qualified.csv", (6553, 296)),
        ("exports/meta-reporting-days.csv", (6553, 296)),
        ("exports/meta-empty-value.csv", (9894, 1171, None, 23800.67)),
        ("conversion/keyword-bids/metrics.csv.gz", (2790, 401)),
    ],
)
def test_real_advertising_reports(name, figures):
    found = check_file(shared_data(name))
    totals = (found.clickouts, found.bookings, found.cost, found.revenue)
    assert figures == tuple(
        figure and round(total, 2) for figure, total in zip(figures, totals, strict=False)
    )
    assert set(found.rejected) <= {"row of totals", "duplicate row"}


def test_a_real_export_with_other_headers():
    settings = Options(columns={"price": "ttm_avg_rate_native"})
    found = check_file(shared_data("awkward/other-headers.csv"), settings)
    assert found.median_price == 524762.3
    assert {"accommodates", "bathrooms", "minimum_nights"} < set(found.columns)
