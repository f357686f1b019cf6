import datetime as dt
import re
import shutil
from html.parser import HTMLParser

import duckdb
import pandas as pd
import pytest

from pricing_assets.errors import UserError
from pricing_assets.home import Home
from pricing_assets.listings.advice.wording import money
from pricing_assets.listings.recommender.tables import LISTING_SCORES
from pricing_assets.reports.listings import city_report, host_report
from pricing_assets.reports.market import market_report
from pricing_assets.subjects import CONVERSION, LISTINGS
from pricing_assets.warehouse.published import reading
from pricing_assets_tests.listings.nights import cities
from pricing_assets_tests.product import CITY, MARKET, pricing, query

MARKUP = '<img src="http://127.0.0.1/x"><script>1</script>{{ 7 * 7 }}'
BUSIEST = "SELECT mode(host_id) FROM price_recommendations WHERE money_at_stake > 0"


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data + " "

    def all(self, name):
        return [attributes for tag, attributes in self.tags if tag == name]

    def is_self_contained(self):
        addresses = [a[key] for _, a in self.tags for key in ("src", "href") if key in a]
        return not self.all("script") and all(re.match("data:image/png|#", a) for a in addresses)


def changed(sample_home, tmp_path, sql):
    """A home whose published file is the sample's after these statements."""
    shutil.copyfile(sample_home / "pricing.duckdb", tmp_path / "pricing.duckdb")
    with duckdb.connect(tmp_path / "pricing.duckdb") as connection:
        connection.execute(sql)
    return tmp_path


def listings(home):
    return reading(Home(home), LISTINGS.partition(CITY), LISTINGS.tables)


def test_a_hosts_units_are_ranked_and_each_has_ninety_nights(sample_home, tmp_path):
    [(host,)] = query(sample_home, BUSIEST)
    pricing(sample_home, "report", "--city", CITY, "--host", host, "--out", tmp_path / "host.html")
    page = Page((tmp_path / "host.html").read_text())
    units = query(
        sample_home,
        "SELECT listing_id, money_at_stake, explanation FROM price_recommendations "
        f"WHERE host_id = '{host}'",
    )
    shown = re.findall(r"· listing (\S+)", page.text)
    stakes = {listing: stake or 0 for listing, stake, _ in units}
    assert [stakes[listing] for listing in shown] == sorted(stakes.values(), reverse=True)
    assert all(explanation in page.text for _, _, explanation in units)
    assert sum("title" in span for span in page.all("span")) == 90 * len(units)
    assert page.is_self_contained()


@pytest.mark.parametrize(
    ("today", "nights"),
    [
        (dt.date(2023, 11, 1), "1 Nov 2023 to 29 Jan 2024"),
        (dt.date(2024, 8, 1), "10 Jun 2024 to 7 Sep 2024"),
        (dt.date(2030, 1, 1), "10 Sep 2023 to 8 Dec 2023"),
    ],
)
def test_the_nights_start_today_while_the_calendar_reaches(sample_home, today, nights):
    [(host,)] = query(sample_home, BUSIEST)
    with listings(sample_home) as tables:
        assert nights in Page(host_report(tables, "USD", host, today)).text
        with pytest.raises(UserError, match="has no listing"):
            host_report(tables, "USD", "nobody", today)


def test_a_host_is_shown_mean_revenue_beside_mean_nights(sample_home, tmp_path):
    [(host,)] = query(sample_home, BUSIEST)
    sql = "UPDATE listing_revenue SET typical_revenue = 0, expected_revenue = 4321"
    with listings(changed(sample_home, tmp_path, sql)) as tables:
        text = Page(host_report(tables, "USD", host, dt.date.min)).text
    assert "4,321 expected next year" in text
    assert "typical revenue" not in text


def test_unknown_money_at_stake_is_not_called_zero(sample_home, tmp_path):
    [(host,)] = query(sample_home, BUSIEST)
    home = changed(sample_home, tmp_path, "UPDATE price_recommendations SET money_at_stake = NULL")
    with listings(home) as tables:
        assert "a year at stake" not in Page(host_report(tables, "USD", host, dt.date.min)).text


def test_a_city_with_few_facts_says_what_is_missing(sample_home, tmp_path):
    home = changed(
        sample_home,
        tmp_path,
        "DELETE FROM price_recommendations; DELETE FROM listing_revenue;"
        "DELETE FROM market_calendar; UPDATE neighbourhood_markets SET neighbourhood = NULL;"
        "UPDATE listing_scores SET value = baseline_value",
    )
    [(count,)] = query(home, "SELECT count(*) FROM modelled_listings")
    with listings(home) as tables:
        text = Page(city_report(tables, "USD")).text
        with pytest.raises(UserError, match="has no price advice"):
            host_report(tables, "USD", "5001", dt.date.min)
    assert f"{count:,} listings" in text
    for words in ("name no neighbourhood", "revenue are not known", "mostly chance"):
        assert words in text


def test_a_market_without_bids_says_why_once(sample_home, tmp_path):
    sql = "DELETE FROM bid_curve; UPDATE bid_plan SET bid = NULL, reason = 'No bid: no cost.'"
    home = Home(changed(sample_home, tmp_path, sql))
    with reading(home, CONVERSION.partition(MARKET), CONVERSION.tables) as tables:
        text = Page(market_report(tables)).text
    assert text.count("No bid: no cost.") == 1
    assert "planned spend" not in text


def test_a_market_report_counts_the_changes_that_came_to_stand(sample_home, tmp_path):
    sql = """
        UPDATE bid_history SET date = date - 1, bid = 2, own_bid = 1, added_profit = 5;
        UPDATE bid_history SET is_followed = rowid = (SELECT min(rowid) FROM bid_history)
    """
    home = Home(changed(sample_home, tmp_path, sql))
    with reading(home, CONVERSION.partition(MARKET), CONVERSION.tables) as tables:
        advised = tables.value("SELECT count(*) FROM bid_history")
        text = Page(market_report(tables)).text
    assert f": 1 of the {advised:,} daily changes" in text


def test_users_text_stays_text(sample_home, tmp_path):
    home = changed(
        sample_home,
        tmp_path,
        f"UPDATE price_recommendations SET name = '{MARKUP}', reasons = '{MARKUP}';"
        f"UPDATE neighbourhood_markets SET neighbourhood = '{MARKUP}' || neighbourhood;"
        f"UPDATE neighbourhood_prices SET neighbourhood = '{MARKUP}' || neighbourhood;"
        f"UPDATE bid_plan SET hotel_id = '{MARKUP}'",
    )
    [(host,)] = query(home, BUSIEST)
    with listings(home) as tables:
        pages = [city_report(tables, MARKUP), host_report(tables, "USD", host, dt.date.min)]
    with reading(Home(home), CONVERSION.partition(MARKET), CONVERSION.tables) as tables:
        pages.append(market_report(tables))
    for page in map(Page, pages):
        assert MARKUP in page.text
        assert page.is_self_contained()


def test_a_city_has_its_maps_season_and_events(sample_home):
    with listings(sample_home) as tables:
        page = Page(city_report(tables, "USD"))
    titles = " ".join(image["alt"] for image in page.all("img"))
    assert all(word in titles for word in ("Price map", "Revenue map", "year", "neighbourhoods"))
    [(peak,)] = query(sample_home, "SELECT max(peak_premium_pct) FROM market_events")
    assert f"+{peak:.0f}%" in page.text


def test_the_dearest_night_is_the_one_with_the_highest_price(sample_home, tmp_path):
    [(day,)] = query(sample_home, "SELECT min(last_date) FROM market_events WHERE n_nights > 1")
    sql = f"UPDATE market_calendar SET price_factor = 3 WHERE date = '{day}';"
    home = changed(sample_home, tmp_path, sql + "UPDATE market_events SET peak_date = first_date")
    with listings(home) as tables:
        assert f"{day:%a} {day.day} {day:%b}" in Page(city_report(tables, "USD")).text


def test_a_city_without_a_calendar_says_so(sample_home, tmp_path):
    home = changed(sample_home, tmp_path, "DELETE FROM market_calendar; DELETE FROM nightly_rules")
    [(host,)] = query(home, BUSIEST)
    with listings(home) as tables:
        assert "has no calendar" in Page(host_report(tables, "USD", host, dt.date.min)).text


def test_a_market_shows_the_plans_totals(sample_home, tmp_path):
    pricing(sample_home, "report", "--market", MARKET, "--out", tmp_path / "market.html")
    text = Page((tmp_path / "market.html").read_text()).text
    [(cost,)] = query(sample_home, "SELECT sum(expected_cost) FROM bid_plan")
    assert f"{money(cost)} planned spend" in text
    assert "Bid report for 11 Aug 2023" in text


def test_a_page_dates_the_prices_that_an_unpriced_download_keeps(tmp_path):
    rows, day = cities.listings_of(2), dt.date(2024, 3, 1)
    cities.write_files(tmp_path / "in", rows, None)
    cities.write_files(tmp_path / "in", rows.assign(price=None), None, day=day)
    given = {LISTING_SCORES: pd.DataFrame(columns=LISTING_SCORES.names)}
    with cities.build_nights(tmp_path, rows["id"], given).reader() as tables:
        assert "asking prices are those of 1 Jan 2024" in host_report(tables, "EUR", "0", day)
