"""A matched unit's own books in its calendar, its advice and its owner's report."""

import html
import re
from datetime import date, timedelta

import pandas as pd
import pytest

from pricing_assets.errors import UserError
from pricing_assets.listings.advice.quote import advise_quotes
from pricing_assets.listings.advice.steps import recommend_prices, record_advice
from pricing_assets.listings.bookings import steps as bookings
from pricing_assets.listings.nights.quote import quote_nights
from pricing_assets.listings.nights.steps import CALENDAR_AGREES, fit_calendar, price_nights
from pricing_assets.listings.raw import steps as raw
from pricing_assets.listings.recommender.tables import PRICE_ESTIMATES
from pricing_assets.listings.revenue.steps import settle_revenue
from pricing_assets.listings.settings import HostSettings
from pricing_assets.reports.owner import listings_of, owner_report
from pricing_assets.subjects import LISTINGS
from pricing_assets_tests.listings.bookings.host import OWN
from pricing_assets_tests.listings.nights import cities
from pricing_assets_tests.support import build

TODAY = date(2024, 2, 10)
NAMES = ["Busy <b>loft</b>", "Slow studio", "Old barn", "Sibling", "Stranger"]


def stays(unit, first, last, nights):
    """So many nights a week, at 100 each, booked three weeks ahead."""
    return "".join(
        f",{unit},{day - timedelta(21)},{day},{day + timedelta(nights)},confirmed,,{100 * nights}\n"
        for day in pd.date_range(first, last, freq="7D").date
    )


@pytest.fixture(scope="module")
def city(tmp_path_factory):
    """The download is of 1 January 2024, and shows the first 60 nights of all as closed."""
    root = tmp_path_factory.mktemp("city")
    listings = cities.listings_of(5, name=NAMES, host_id=[1, 1, 2, 1, 3], number_of_reviews_ltm=0)
    listings["last_review"] = "2022-06-01"
    cities.write_files(root / "in", listings, cities.open_nights(*["x" * 60 + "."] * 5))
    estimates = pd.DataFrame({"listing_id": listings["id"].astype(str), "reasons": ""})
    given = {PRICE_ESTIMATES: estimates.assign(recommended_price=100, price_low=95, price_high=105)}
    own = [*bookings.STEPS, settle_revenue, recommend_prices, record_advice, price_nights]
    build([*raw.STEPS, fit_calendar, *own], root, folder=root / "in", given=given)
    (root / "in" / f"stays-{TODAY}.csv").write_text(
        OWN
        + stays(NAMES[0], "2023-01-01", "2024-02-25", 6)
        + stays(NAMES[1], "2023-01-01", "2024-02-11", 2)
        + f",{NAMES[1]},,2024-04-01,2024-04-03,blocked,,\n"
    )
    (root / "in" / "barn.csv").write_text(OWN + ",Old barn,2023-11-01,2024-05-01,2024-05-03,,,90\n")
    return build([raw.load_listings, *own], root, folder=root / "in")


@pytest.fixture(scope="module")
def nights(city):
    return {key: own.set_index("date") for key, own in city["nightly_prices"].groupby("listing_id")}


def closed(nights):
    return nights.index[~nights["is_available"].fillna(True)].strftime("%m-%d").tolist()


def test_real_bookings_and_blocks_replace_the_scraped_calendar(nights):
    assert closed(nights["101"]) == ["02-11", "02-12", "04-01", "04-02"]
    gap = nights["100"].loc["2024-02-17"]
    assert (gap["is_available"], gap["minimum_nights"], gap["gap_factor"]) == (True, 1, 0.85)


def test_books_older_than_the_download_only_close_nights(nights):
    assert closed(nights["102"])[-4:] == ["02-28", "02-29", "05-01", "05-02"]


def test_today_moves_on_for_the_hosts_listings_with_a_whole_year_ahead(nights):
    firsts = {key: (str(own.index[0].date()), len(own)) for key, own in nights.items()}
    assert firsts == dict.fromkeys(["100", "101", "102", "103"], ("2024-02-10", 365)) | {
        "104": ("2024-01-01", 365)
    }
    assert nights["100"]["lead_time_factor"].tolist() == pytest.approx(
        nights["104"]["lead_time_factor"].tolist(), abs=0.01
    )


def test_pace_raises_the_busy_unit_more_than_it_cuts_the_slow_one(nights):
    busy, slow = (nights[key].loc["2024-03-20", "pace_factor"] for key in ("100", "101"))
    assert 0.85 <= slow < 0.97
    assert 1 / slow < busy <= 1.3


def test_a_quote_agrees_past_the_end_of_the_markets_calendar(city, nights):
    first, last = date(2024, 12, 25), date(2025, 1, 5)
    with city.reader() as tables:
        place = tables.frame(
            "FROM current_listings JOIN price_estimates USING (listing_id) WHERE listing_id = '100'"
        )
        quoted = quote_nights(tables, place.assign(advised_price=None), first, last)
    stored = nights["100"].loc[str(first) : str(last), "recommended_price"]
    assert quoted["recommended_price"].tolist() == stored.tolist()


def test_a_unit_with_guests_is_not_dormant_and_its_advice_is_dated_by_its_books(city):
    demand = city["price_recommendations"].set_index("listing_id")["demand"]
    assert (demand["104"], demand["100"] == "dormant") == ("dormant", False)
    days = city["advice_history"].groupby("listing_id")["advised_on"].agg(list)
    assert days["100"] == [pd.Timestamp("2024-01-01"), pd.Timestamp(TODAY)]
    assert days["104"] == [pd.Timestamp("2024-01-01")]


def test_an_owners_report_has_her_units_and_no_others(city):
    with city.reader() as tables:
        page = owner_report(tables, "EUR", "Ann", ["100", "103"])
        with pytest.raises(UserError, match="no listing or unit '7'"):
            owner_report(tables, "EUR", None, ["7"])
    assert "<b>loft" not in page
    text = " ".join(html.unescape(re.sub("<[^>]*>", " ", page)).split())
    # In January 2024 four of the weeks' free nights fall, so 27 nights are sold; so too in 2023.
    assert "January 2024 Unit" in text
    assert "Busy <b>loft</b> 27 27 87%" in text
    assert "Sibling listing 103 · none of its reservations are loaded" in text
    assert "Prices by night, 10 Feb 2024 to 9 May 2024" in text
    assert not re.search("Slow studio|Old barn|Stranger", text)


def test_owners_are_found_however_they_are_typed():
    settings = HostSettings(listings={"1": {"owner": "Ann"}, "2": {"owner": "Bo"}, "3": {}})
    assert listings_of(" ann", settings, "x") == ("Ann", ["1"])
    with pytest.raises(UserError, match="The owners there are: Ann, Bo"):
        listings_of("Cy", settings, "x")


def test_no_step_that_fits_a_model_follows_the_reservations():
    following = set(bookings.STEPS)
    for step in LISTINGS.steps:
        if following & set(LISTINGS.upstream(step)):
            following.add(step)
    assert {step.name for step in following} == {
        *("match_reservations", "forecast_bookings", "settle_revenue", "recommend_prices"),
        *("record_advice", "price_nights"),
    }


def test_the_checks_find_that_advice_nights_and_books_agree(city):
    assert city.checks["calendar_agrees"].passed and city.checks["advice_agrees"].passed


@pytest.mark.parametrize(
    ("table", "change", "fault"),
    [
        ("listing_nights", {"is_available": True}, "100: a night on the books is open"),
        ("price_recommendations", {"verdict": "not bookable"}, "100: not bookable, yet open"),
    ],
)
def test_the_check_finds_nights_that_disagree(city, table, change, fault):
    with city.reader() as tables:
        sql = CALENDAR_AGREES.sql.replace(table, "altered")
        [(_, example)] = tables.rows(sql, altered=city[table].assign(**change))
    assert fault in example


def test_a_quote_judges_demand_by_the_books_as_the_table_does(city):
    stored = city["price_recommendations"].set_index("listing_id")
    with city.reader() as tables:
        places = tables.frame("FROM current_listings JOIN price_estimates USING (listing_id)")
        places = places.assign(is_placeholder=False, expected_nights=100.0)
        others = places[:0].assign(comparable_id="")
        for listing_id, place in places.groupby("listing_id"):
            place = place.assign(expected_nights=stored["expected_nights"][listing_id])
            [quoted] = advise_quotes(place, others, None, tables).itertuples()
            assert quoted.explanation == stored["explanation"][listing_id]

        busy = places.query("listing_id == '100'")
        cases = pd.concat([busy, busy.assign(availability_365=0.0)], ignore_index=True)
        assert advise_quotes(cases, others, None, tables)["verdict"][1] == "not bookable"
