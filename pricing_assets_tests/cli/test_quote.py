import io

import pandas as pd
import pytest
from typer.testing import CliRunner

from pricing_assets.cli.commands import app
from pricing_assets.cli.quote import files, screen
from pricing_assets.errors import UserError
from pricing_assets.listings.revenue.months import MONTHLY
from pricing_assets_tests.product import CITY, query

PLACE = ["--lat", "30.27", "--lon", "-97.74", "--room-type", "Entire home/apt"]
WEEKEND = ["--from", "2023-10-20", "--to", "2023-10-22"]
PRICES = ["recommended_price", "price_low", "price_high"]


@pytest.fixture
def quote(sample_home):
    """In this process, as starting a new one would take most of the time."""

    def run(*arguments):
        command = ["quote", "--home", sample_home, "--city", CITY, *arguments]
        text = CliRunner().invoke(app, list(map(str, command)), catch_exceptions=False).stdout
        if "--csv" in arguments:
            return pd.read_csv(io.StringIO(text), dtype={"listing_id": str})
        return text

    return run


@pytest.fixture(scope="module")
def listing(sample_home):
    sql = "SELECT arg_max(listing_id, money_at_stake) FROM price_recommendations WHERE bedrooms = 1"
    return query(sample_home, sql)[0][0]


def test_a_listing_is_quoted_as_it_is_stored(quote, sample_home, listing):
    names = [*PRICES, "reasons", "verdict", "money_at_stake", "explanation", "typical_revenue"]
    [stored] = query(
        sample_home,
        f"SELECT {', '.join(names)} FROM price_recommendations JOIN listing_revenue "
        f"USING (listing_id) WHERE listing_id = '{listing}'",
    )
    assert quote("--listing", listing, "--csv")[names].iloc[0].tolist() == pytest.approx(
        list(stored), abs=0.01
    )
    shown = quote("--listing", listing)
    comparables = f"SELECT comparable_id FROM comparable_listings WHERE listing_id = '{listing}'"
    assert [line.split()[0] for line in shown.splitlines()[-10:]] == [
        id_ for (id_,) in query(sample_home, f"{comparables} ORDER BY rank")
    ]
    assert "as of 2023-09-10" in shown and f"Verdict: {stored[4]}" in shown


def test_a_quotes_months_add_up_to_its_year_and_follow_the_season(quote, listing):
    for place in (PLACE, ["--listing", listing]):
        [year] = quote(*place, "--csv").itertuples()
        months = quote(*place, "--by-month", "--yearly-costs", 1200, "--csv")
        assert list(months)[:5] == MONTHLY
        assert months["month"].iloc[[0, -1]].tolist() == ["2023-10-01", "2024-09-01"]
        totals = months[["expected_nights", "expected_revenue", "net_income"]].sum().tolist()
        revenue = year.expected_revenue
        assert totals == pytest.approx([year.expected_nights, revenue, revenue - 1200], rel=1e-3)
        assert months["adr"].max() > 1.05 * months["adr"].min()
    assert "Feb 2024" in quote(*PLACE, "--by-month")


def test_net_income_and_yield_follow_from_revenue_fees_and_costs(quote):
    options = ["--purchase-price", 400_000, "--yearly-costs", 9000, "--fee-pct", 20]
    row = quote(*PLACE, *options, "--csv").iloc[0]
    net = 0.8 * row[["expected_revenue", "revenue_low", "revenue_high"]].to_numpy(float) - 9000
    assert row.filter(like="net_income").tolist() == pytest.approx(net, abs=0.02)
    assert row.filter(like="yield").tolist() == pytest.approx(net / 4000, abs=0.01)
    assert f"{row['net_income']:,.0f}" in quote(*PLACE, *options)


def test_a_what_if_shows_before_and_after(quote, listing):
    before, after = quote("--listing", listing, "--set", "bedrooms=4", "--csv").itertuples()
    assert (before.case, after.case) == ("before", "after")
    assert after.recommended_price > before.recommended_price
    assert after.typical_revenue > before.typical_revenue
    lines = [
        line.split() for line in quote("--listing", listing, "--set", "bedrooms=4").split("\n")
    ]
    assert ["bedrooms", "1", "4"] in lines
    assert any(line[:2] == ["Nights", "stay"] for line in lines)


def test_revenue_moves_with_the_recommended_price_even_if_the_listing_moves(quote, listing):
    before, after = quote("--listing", listing, "--set", "latitude=30.3", "--csv").itertuples()
    assert after.typical_revenue / before.typical_revenue == pytest.approx(
        after.recommended_price / before.recommended_price, rel=1e-3
    )


def test_a_price_that_is_set_is_judged_and_moves_no_recommendation(quote, listing):
    before, after = quote("--listing", listing, "--set", "price=5000", "--csv").itertuples()
    assert (after.price, after.position, after.verdict) == (5000, "over", "check listing")
    assert after.recommended_price == before.recommended_price
    [low] = quote(*PLACE, "--set", "price=110", "--csv").itertuples()
    assert low.position == "under"
    assert 110 < low.advised_price < low.recommended_price


@pytest.mark.filterwarnings("error::UserWarning")
def test_a_listings_nights_are_those_of_nightly_prices(quote, sample_home, listing):
    stored = query(
        sample_home,
        f"SELECT {', '.join(PRICES)} FROM nightly_prices WHERE listing_id = '{listing}' "
        "AND date BETWEEN '2023-10-20' AND '2023-10-22' ORDER BY date",
    )
    nights = quote("--listing", listing, *WEEKEND, "--csv")
    assert nights[PRICES].to_numpy() == pytest.approx(pd.DataFrame(stored).to_numpy(), abs=0.01)
    assert "Sat 2023-10-21" in quote("--listing", listing, "--set", "bedrooms=2", *WEEKEND)
    assert "3 nights:" in quote(*PLACE, *WEEKEND)


def test_a_file_gets_a_row_per_place_and_night_in_its_order(quote, tmp_path, monkeypatch):
    file = tmp_path / "places.csv"
    file.write_text(
        "id,latitude,longitude,room_type\n"
        "9,30.27,-97.74,Private room\n2,41.4,2.2,Private room\n5,30.3,-97.7,Entire home/apt\n"
    )
    nights = quote("--file", file, *WEEKEND, "--csv")
    assert "".join(nights["listing_id"]) == "999222555"
    assert nights["date"].tolist() == ["2023-10-20", "2023-10-21", "2023-10-22"] * 3
    assert nights["problem"].notna().tolist() == [False] * 3 + [True] * 3 + [False] * 3
    assert nights["recommended_price"].isna().equals(nights["problem"].notna())
    monkeypatch.setattr(files, "_NIGHTS_AT_ONCE", 3)
    pd.testing.assert_frame_equal(quote("--file", file, *WEEKEND, "--csv"), nights)
    months = quote("--file", file, "--by-month", "--csv")
    assert months["adr"].notna().tolist() == [True] * 12 + [False] * 12 + [True] * 12
    assert list(quote("--file", file, "--csv"))[:13] == [
        *("listing_id", *PRICES, "price_bin", "bin_low", "bin_high", "reasons", "problem"),
        *("expected_nights", "typical_revenue", "revenue_low", "revenue_high"),
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--listing", "nobody"], "no listing 'nobody' in its snapshot of 2023-09-10"),
        (["--listing", "100001", *PLACE], "Give --city with"),
        (["--listing", "100001", "--set", "latitude=39"], "km from"),
        (PLACE[:4], "needs --room-type, one of: Entire home/apt"),
        ([*PLACE, "--to", "2023-10-20"], "--to needs --from"),
        ([*PLACE, "--from", "2023-10-21", "--to", "2023-10-20"], "lies before"),
        ([*PLACE, "--from", "2031-01-01"], "2024-09"),
        ([*PLACE, *WEEKEND, "--by-month"], "single nights"),
        ([*PLACE, "--purchase-price", "0"], "above 0"),
        ([*PLACE, "--yearly-costs", "nan"], "0 or more"),
        ([*PLACE, "--fee-pct", "120"], "from 0 to 100"),
    ],
)
def test_a_mistake_is_named(quote, arguments, message):
    with pytest.raises(UserError, match=message):
        quote(*arguments)


@pytest.mark.parametrize(("basis", "n_changes"), [("reviews", 3), ("similar listings", 1)])
def test_a_change_in_percent_is_shown_only_between_like_records(capsys, basis, n_changes):
    figures = ["recommended_price", "price_low", "price_high", "expected_nights"]
    quotes = pd.DataFrame(dict.fromkeys([*figures, "expected_revenue"], (100, 150)))
    places = pd.DataFrame({"amenities": None, "minimum_nights": [2, 30]})
    screen.before_and_after(places, quotes.assign(nights_basis=["reviews", basis]), "EUR", True)
    assert capsys.readouterr().out.count("+50.0%") == n_changes
