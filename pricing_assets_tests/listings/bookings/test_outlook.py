from datetime import date, timedelta

import numpy as np
import pandas as pd
import pytest

from pricing_assets.listings.bookings.backtest import backtest
from pricing_assets.listings.bookings.books import Books
from pricing_assets_tests.listings.bookings.host import OWN, Host, feed
from pricing_assets_tests.support import shared_data

START, TODAY = date(2022, 1, 1), date(2024, 3, 1)


def test_months_by_hand(host):
    stays = (
        "1,Loft,2023-01-10,2023-01-30,2023-02-02,confirmed,,300\n"
        "2,Loft,2023-02-01,2023-03-10,2023-03-12,confirmed,,240\n"
        "3,Loft,2023-03-01,2023-03-20,2023-03-25,confirmed,,500\n"
        "4,Loft,2023-01-01,2023-03-01,2023-03-02,cancelled,2023-02-20,80\n"
        "5,Loft,2024-02-01,2024-03-01,2024-03-08,confirmed,,1050\n"
        "6,Loft,,2024-03-07,2024-03-18,blocked,,\n"
    )
    host.drop({"stays-2024-02-15.csv": OWN + stays}, forecast=True)
    figures = "available_nights, nights, occupancy_pct, adr, revpar, revenue"
    assert host.rows(f"SELECT {figures} FROM unit_months ORDER BY month LIMIT 2") == [
        "2 2 100.0 100.0 100.0 200.0",
        "28 1 3.57 100.0 3.57 100.0",
    ]
    # By 15 February 2023, stays 2 and 4 were on the books; 4 was cancelled, and 3 booked, later.
    before = "last_year_nights, last_year_revenue, last_year_final_nights"
    assert host.rows(f"SELECT {figures}, {before} FROM unit_months WHERE month = '2024-03-01'") == [
        "21 7 33.33 150.0 50.0 1050.0 3 320.0 7"
    ]
    outlook = host.result["booking_outlook"].set_index("date")
    assert (len(outlook), outlook.index[0]) == (365, pd.Timestamp("2024-02-15"))
    assert outlook["booked_nights"].sum() == 7
    assert outlook.loc["2024-03-08":"2024-03-17", "expected_nights"].tolist() == [0] * 10


def test_a_feed_alone_has_nights_and_no_money(host):
    host.drop({"a.ics": feed("20240101", ("a", "20240105", "20240107", "R"))}, forecast=True)
    outlook = host.result["booking_outlook"]
    assert outlook["expected_nights"].between(0, 1).all()
    assert 150 < outlook["expected_nights"].sum() < 280
    assert outlook["expected_revenue"].isna().all()
    assert host.result["booking_scores"].empty


def hotel(today):
    """Each night 6 of 10 rooms are booked 20 days ahead, of which 2 cancel 10 days ahead, and 3
    are booked 5 days ahead. On the first night all 10 are sold."""
    plan = [(20, None)] * 4 + [(20, 10)] * 2 + [(5, None)] * 3
    lines = []
    for day in range((TODAY - START).days + 30):
        night = START + timedelta(day)
        for lead, leaves in plan + [(1, None)] * 3 * (day == 0):
            gone = leaves and night - timedelta(leaves) <= today and night - timedelta(leaves)
            if night - timedelta(lead) <= today:
                status = "cancelled" if gone else "confirmed"
                lines.append(
                    f",Twin,{night - timedelta(lead)},{night},"
                    f"{night + timedelta(1)},{status},{gone or ''},100\n"
                )
    return OWN + "".join(lines)


@pytest.fixture(scope="module")
def steady(tmp_path_factory):
    return Host(tmp_path_factory.mktemp("steady")).drop({"a.csv": hotel(TODAY)}, forecast=True)


def test_a_steady_hotel_is_forecast_at_every_lead_time(steady):
    outlook = steady.result["booking_outlook"]
    assert outlook["booked_nights"][[3, 8, 15, 40]].tolist() == [7, 4, 6, 0]
    assert outlook["expected_nights"].to_numpy() == pytest.approx(np.full(365, 7), abs=0.1)
    assert outlook["expected_revenue"].to_numpy() == pytest.approx(np.full(365, 700), abs=10)
    assert steady.result["booking_scores"]["baseline_error_pct"].tolist() == [0, 0]


def test_the_backtest_is_what_a_run_on_that_day_would_have_said(steady, host):
    with steady.result.reader() as tables:
        trial = backtest(Books.read(tables)).query("horizon_days == 90").iloc[3]
    host.drop({"a.csv": hotel(pd.Timestamp(trial["cutoff"]).date())}, forecast=True)
    said = host.result["booking_outlook"]["expected_nights"][:90].sum()
    assert said == pytest.approx(trial["expected"], abs=0.01)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["resort-hotel.csv.gz", "airbnb-reservations-french.csv"])
def test_the_outlook_beats_additive_pickup_on_real_files(host, name):
    host.folder.mkdir()
    (host.folder / name).symlink_to(shared_data(f"reservations/{name}"))
    scores = host.drop({}, forecast=True).result["booking_scores"]
    assert scores["horizon_days"].tolist() == [30, 90]
    assert (scores["error_pct"] <= 0.85 * scores["baseline_error_pct"]).all()


@pytest.mark.parametrize(
    ("rows", "booked"),
    [
        ("1,A,,2024-02-01,2024-02-05,blocked,,\n", 0),
        ("1,A,2024-01-01,2024-02-01,2024-02-05,cancelled,,\n", 0),
        ("1,A,2010-01-01,2010-02-01,2010-02-05,,,0\n2,A,,2030-01-01,2030-01-02,,,-5\n", 0),
        ("1,A,2024-01-09,2024-01-09,2024-01-11,,,9\n2,A,2058-01-01,2058-01-02,2058-01-03,,,9\n", 2),
    ],
)
def test_files_with_next_to_nothing_still_have_an_outlook_from_their_date(host, rows, booked):
    host.drop({"stays-2024-01-09.csv": OWN + rows}, forecast=True)
    assert host.rows(
        "SELECT min(date), count(expected_nights), sum(booked_nights) FROM booking_outlook"
    ) == [f"2024-01-09 365 {booked}"]
