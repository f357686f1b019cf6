import random

import pandas as pd
import pytest

from pricing_assets.conversion.raw.vetting import read_market_file
from pricing_assets.errors import UserError
from pricing_assets.inputs.options import Options
from pricing_assets_tests.inputs.samples import save
from pricing_assets_tests.support import shared_data


@pytest.fixture
def read(tmp_path):
    """From a header, and rows that all fall on one day."""

    def read(header, *rows):
        text = "".join([f"day,{header}\n", *(f"2023-08-01,{row}\n" for row in rows)])
        return read_market_file(save(tmp_path / "export.csv", text), Options())

    return read


def values(found, *names):
    return [tuple(row.values()) for row in found.table.select(names).to_pylist()]


def test_split_rows_are_summed_and_exact_duplicates_are_not(read):
    rows = ["7,desktop,30,1,5.5,1", "7,mobile,10,0.5,2,5", "7,tablet,10,0.5,2,", "8,mobile,0,0,0,3"]
    rows += [rows[1], "8,desktop,0,0,0,4"]
    for seed in range(3):
        random.Random(seed).shuffle(rows)
        numbered = [f"{at},{row}" for at, row in enumerate(rows)]
        found = read("index,hotel,device,clicks,bookings,spend,position", *numbered)
        assert values(found, "hotel_id", "n_clickouts", "n_bookings", "cost", "signals") == [
            ("7", 50, 2, 9.5, {"position": 2}),
            ("8", 0, 0, 0, {"position": 3.5}),
        ]
        assert found.rejected["reason"].to_pylist() == ["duplicate row"]


@pytest.mark.parametrize("header", ["Bid", "Max. CPC", "Keyword max CPC"])
def test_a_bid_is_neither_summed_nor_a_signal(read, header):
    rows = ["7,desktop,30,1,0.40", "7,mobile,10,0,0.40", "8,mobile,0,0,1.25", "9,mobile,3,0, --"]
    found = read(f"hotel,device,clicks,bookings,{header}", *rows)
    assert values(found, "bid", "signals") == [(0.4, None), (1.25, None), (None, None)]


def test_hours_tell_rows_apart(tmp_path):
    text = "date,hotel,clicks,bookings\n2023-08-01 09:00,7,5,0\n2023-08-01 10:00,7,5,0\n"
    found = read_market_file(save(tmp_path / "a.csv", text), Options())
    assert values(found, "advertiser_id", "n_clickouts") == [("all", 10)]


@pytest.mark.parametrize(
    ("more", "n_clickouts"),
    [
        (["Total,,30,0"], 30),
        (["7,Total,30,0"], 30),
        (["7,All devices,30,0"], 30),
        (["(all),,30,0"], 30),
        (["7,All,4,0"], 34),
        (["8,Total,4,0"], 34),
    ],
)
def test_totals_are_not_counted_twice(read, more, n_clickouts):
    found = read("hotel,device,clicks,bookings", *more, "7,desktop,20,0", "7,mobile,10,0")
    assert sum(found.table["n_clickouts"].to_pylist()) == n_clickouts


def test_an_empty_cell_is_zero_unless_something_was_bought(read):
    found = read(
        "hotel,clicks,purchases,Amount spent (EUR),revenue", "1,5,,,", "2,,--,,", "3,4,1,2,"
    )
    assert values(found, "n_clickouts", "n_bookings", "cost", "revenue", "impressions") == [
        (5, 0, None, 0, None),
        (0, 0, 0, 0, None),
        (4, 1, 2, None, None),
    ]


def test_a_malformed_row_has_no_counts(read):
    found = read("hotel,clicks,bookings", "1,5,", "2,7")
    assert (values(found, "n_bookings"), found.rejected["n_bookings"].null_count) == ([(0,)], 1)


def test_bookings_of_a_thousand_or_of_thousandths(read):
    header = "hotel,clicks,bookings"
    assert values(read(header, "1,25.000,1.125", "2,37,2"), "n_bookings")[0] == (1125,)
    assert values(read(header, "1,25,1.125", "2,37,0.333"), "n_bookings")[0] == (1.125,)
    with pytest.raises(UserError, match="decimal_mark"):
        read(header, "1,25,1.125", "2,37,2")


def test_ids_and_outcomes_are_no_signals(read):
    others = ["Campaign ID", "adGroupId", "Conv. rate", "ROAS", "Cost / conv.", "All conv.", "CPA"]
    header = ",".join(["hotel,clicks,bookings,Avg. position,hotel_rank,Gap %,note", *others])
    found = read(header, "1,5,1,2.5,3,-4%,new" + ",1" * len(others))
    assert values(found, "signals") == [({"avg_position": 2.5, "gap": -4, "hotel_rank": 3},)]
    assert found.ignored_columns == ["note", *others]


def test_a_header_alone_is_an_empty_table(read):
    found = read("hotel,clicks,bookings,rank")
    assert (len(found.table), found.warnings) == (0, ["It has a header but no rows."])


def test_hotels_may_have_a_booking_value(tmp_path):
    found = read_market_file(
        save(tmp_path / "a.csv", "hotel_id,booking_value\n7,€120\n"), Options()
    )
    assert (found.kind, values(found, "hotel_id", "booking_value")) == ("hotels", [("7", 120)])


def test_real_split_rows_sum_as_in_pandas():
    path = shared_data("conversion/display-ads-money/metrics.csv.gz")
    figures = ["n_clickouts", "n_bookings", "cost", "revenue", "impressions"]
    ours = read_market_file(path, Options()).table.select(figures).to_pandas()
    theirs = pd.read_csv(path).groupby(["ymd", "hotel_id", "advertiser_id"])[figures].sum()
    pd.testing.assert_frame_equal(ours, theirs.reset_index(drop=True), check_dtype=False)
