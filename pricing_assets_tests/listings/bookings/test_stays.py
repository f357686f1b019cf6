"""Several files as one list of stays, and units as listings. Right results are written by hand."""

import tomllib

import pytest

from pricing_assets_tests.listings.bookings.host import AIRBNB, EARNINGS, OWN, feed

JANUARY = OWN + (
    "1,Loft,2024-01-02,2024-03-01,2024-03-04,confirmed,,300\n"
    "2,Loft,2024-01-05,2024-03-10,2024-03-12,confirmed,,200\n"
    "3,Loft,2024-01-09,2024-04-01,2024-04-02,confirmed,,100\n"
)
FEBRUARY = OWN + (
    "1,Loft,2024-01-02,2024-03-01,2024-03-05,confirmed,,400\n"
    "2,Loft,2024-01-05,2024-03-10,2024-03-12,cancelled,,200\n"
    "4,Loft,2024-02-07,2024-03-10,2024-03-12,confirmed,,250\n"
)
BOTH = [
    "1 2024-03-05 confirmed None 400.0",
    "2 2024-03-12 cancelled 2024-02-07 200.0",
    "3 2024-04-02 confirmed None 100.0",
    "4 2024-03-12 confirmed None 250.0",
]
STATE = "reservation_id, check_out, status, cancelled_on, revenue"
LISTINGS = (
    "id,name,host_id,latitude,longitude,price\n"
    "1001,Sunny loft – Old town,7,30.1,-97.1,100\n1002,Garden studio,7,30.2,-97.1,100\n"
    "1003,Garden studio,8,30.3,-97.1,100\n1004,Roof flat with a pool,7,30.4,-97.1,100\n"
    "1005,Barn,9,30.5,-97.1,100\n"
)


def test_a_later_export_updates_stays_and_can_be_taken_back(host):
    host.drop({"b.csv": JANUARY}).drop({"a.csv": FEBRUARY})
    assert host.stays(STATE) == BOTH
    host.drop({}, forgotten=["a.csv"])
    assert host.stays("reservation_id, revenue") == ["1 300.0", "2 200.0", "3 100.0"]
    assert host.rows("SELECT as_of FROM units") == ["2024-01-09"]


def test_an_old_export_that_comes_late_undoes_nothing_but_a_correction_counts(host):
    assert host.drop({"a.csv": FEBRUARY}).drop({"b.csv": JANUARY}).stays(STATE) == BOTH
    host.drop({"c.csv": OWN + "1,Loft,2024-01-02,2024-03-01,2024-03-05,confirmed,,410\n"})
    assert host.stays(STATE) == ["1 2024-03-05 confirmed None 410.0", *BOTH[1:]]


def test_files_that_each_count_from_one_keep_their_stays(host):
    host.drop({"loft.csv": JANUARY, "barn.csv": JANUARY.replace("Loft", "Barn")})
    assert host.stays("unit") == ["Barn"] * 3 + ["Loft"] * 3


def test_a_room_type_keeps_like_stays_of_different_files(host):
    row = "{},Twin,2024-01-0{},2024-03-01,2024-03-02,confirmed,,80\n".format
    host.drop({"a.csv": OWN + row(1, 1) + row(2, 1), "b.csv": OWN + row(3, 2) + row(4, 2)})
    assert host.stays("reservation_id") == ["1", "2", "3", "4"]
    assert host.rows("SELECT rooms FROM units") == ["4"]


def test_one_stay_in_an_export_two_statements_and_a_feed_counts_once(host):
    export = AIRBNB + (
        "HM00000001,Confirmed,A,,2,2024-01-20,2024-03-01,41,2024-01-05,Loft,$4100\n"
        "HM00000002,Canceled by guest,B,,2,2024-01-10,2024-01-12,2,2024-01-02,Loft,$50\n"
    )
    first = "2024-01-21,Reservation,HM00000001,2024-01-20,2024-03-01,A,Loft,3000,100\n"
    rest = (
        "2024-02-21,Payout,,,,,,1100,\n"
        "2024-02-21,Reservation,HM00000001,2024-01-20,2024-03-01,A,Loft,1100,0\n"
        "2024-02-22,Adjustment,HM00000001,2024-01-20,2024-03-01,A,Loft,-200,0\n"
        "2024-01-11,Reservation,HM00000002,2024-01-10,2024-01-12,B,Loft,50,0\n"
    )
    host.drop({"jan.csv": EARNINGS + first, "year.csv": EARNINGS + first + rest})
    columns = "reservation_id, status, revenue, rent, other_revenue"
    paid = "HM00000001 confirmed 4100.0 4000.0 -200.0"
    assert host.stays(columns)[0] == paid
    host.drop(
        {"export.csv": export, "loft.ics": feed("20240125", ("x", "20240120", "20240301", "Res"))}
    )
    assert host.stays(columns) == [paid, "HM00000002 cancelled 50.0 50.0 50.0"]


def test_a_feeds_versions_show_bookings_and_cancellations(host):
    past, gone = (
        ("a", "20240105", "20240107", "Reserved"),
        ("b", "20240301", "20240303", "Reserved"),
    )
    block = "c", "20240125", "20240210", "Airbnb (Not available)"
    host.drop({"villa.ics": feed("20240101", past, gone, block)})
    host.drop({"villa.ics": feed("20240201", ("d", "20240401", "20240402", "Reserved"))})
    assert host.stays("check_in, check_out, status, booked_on, cancelled_on") == [
        "2024-01-05 2024-01-07 confirmed None None",
        "2024-01-25 2024-02-01 blocked None None",
        "2024-03-01 2024-03-03 cancelled None 2024-02-01",
        "2024-04-01 2024-04-02 confirmed 2024-02-01 None",
    ]


def test_a_stay_that_is_gone_on_its_first_day_was_cancelled(host):
    kept = "k", "20240401", "20240403", "Reserved"
    host.drop({"villa.ics": feed("20240101", ("a", "20240201", "20240205", "Reserved"), kept)})
    host.drop({"villa.ics": feed("20240201", kept)})
    assert host.stays("check_in, status") == ["2024-02-01 cancelled", "2024-04-01 confirmed"]


def test_a_changed_stay_counts_once_with_its_latest_dates(host):
    columns = "check_in, check_out, status, revenue"
    host.drop(
        {
            "a.csv": OWN + "1,Loft,2024-01-02,2024-03-01,2024-03-04,confirmed,,300\n",
            "Loft.ics": feed("20240110", ("x", "20240301", "20240306", "Reserved")),
        }
    )
    assert host.stays(columns) == ["2024-03-01 2024-03-06 confirmed 300.0"]
    host.drop(
        {"2024-01-20.csv": "unit,check_in,check_out,revenue\nLoft,2024-03-01,2024-03-07,600\n"}
    )
    assert host.stays(columns) == ["2024-03-01 2024-03-07 confirmed 600.0"]
    assert host.rows("SELECT rooms FROM units") == ["1"]


@pytest.mark.parametrize("note", ["", "https://airbnb.com/hosting/reservations/details/HM00000001"])
def test_a_feed_that_was_not_renewed_undoes_no_cancellation(host, note):
    row = AIRBNB + "HM00000001,{},A,,2,2024-03-01,2024-03-04,3,2024-01-05,Loft,$90\n"
    event = "x", "20240301", "20240304", "Reserved", note
    host.drop({"a.csv": row.format("Confirmed"), "Loft.ics": feed("20240110", event)})
    assert host.drop({"b.csv": row.format("Canceled by guest")}).stays("status") == ["cancelled"]


def test_a_shared_code_makes_one_unit_of_a_new_title_and_of_a_feed(host):
    row = "HM0000000{0},Confirmed,A,,2,2024-03-0{0},2024-03-0{1},1,2024-01-0{0},{2},$90\n".format
    link = "https://www.airbnb.com/hosting/reservations/details/HM00000002"
    host.drop(
        {
            "a.csv": AIRBNB + row(1, 2, "Loft"),
            "b.csv": AIRBNB + row(1, 2, "New loft") + row(2, 3, "New loft"),
            "3b.ics": feed("20240110", ("x", "20240302", "20240303", "Reserved", link)),
        }
    )
    assert host.stays("unit, reservation_id") == ["New loft HM00000001", "New loft HM00000002"]


def test_units_are_matched_by_title_id_or_the_setting_that_the_run_offers(host):
    titles = [
        "Sunny loft ~ Old\xa0town",
        "Sunny loft - old town",
        "Garden studio",
        "Roof flat/pool",
    ]
    stays = "".join(
        f"{n},{title},2024-01-0{n},2024-03-0{n},2024-03-0{n + 1},confirmed,,90\n"
        for n, title in enumerate(titles, 1)
    )
    files = {"listings.csv": LISTINGS, "stays.csv": OWN + stays}
    host.drop(files | {"listing-1005.ics": feed("20240110", ("x", "20240302", "20240303", "R"))})
    units = "SELECT unit, listing_id, matched_by FROM units ORDER BY listing_id"
    assert host.rows(units) == [
        "Sunny loft - old town 1001 title",
        "Garden studio 1002 title",
        "listing-1005 1005 id",
        "Roof flat/pool None None",
    ]
    _, offered = host.result.checks["units_are_matched"].detail.split("\n", 1)
    host.drop({}, **tomllib.loads(offered)["cities"]["test"])
    assert "Roof flat/pool 1004 setting" in host.rows(units)
    assert host.result.checks["units_are_matched"].passed
