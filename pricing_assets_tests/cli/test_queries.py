import json

import pytest

from pricing_assets.cli.sql import query_or_shell
from pricing_assets.cli.terminal import printable, write_csv
from pricing_assets.home import Home
from pricing_assets_tests.product import CITY, MARKET, csv_rows, pricing, query

PLACE = [
    "quote",
    "--city",
    CITY,
    "--room-type",
    "Entire home/apt",
    "--lat",
    "30.27",
    "--lon",
    "-97.74",
]


def test_sql_shows_every_row_and_reads_standard_input(sample_home, tmp_path):
    [(pairs,)] = query(sample_home, "SELECT count(*) FROM conversion_forecast")
    shown = pricing(tmp_path, "sql", "from conversion_forecast", "--home", sample_home).stdout
    assert shown.count("2023-08-11") == pairs
    assert (
        pricing(sample_home, "sql", "--csv", input="SELECT -1.5 AS a, '=2' AS b;").stdout
        == "a,b\n-1.5,'=2\n"
    )


def test_formulas_are_neutralised_and_numbers_are_not(capsys):
    write_csv([["=1+1", "+cmd", "-2+3", "@x", " =1", "\tx", "-97.7", "-1e-05", -3, "a=b", None]])
    assert capsys.readouterr().out == "'=1+1,'+cmd,'-2+3,'@x,' =1,'\tx,-97.7,-1e-05,-3,a=b,\n"


def test_dashes_alone_stay_as_platforms_write_them(capsys):
    write_csv([["-", " --", "--1+1", "-\n=1"]])
    assert capsys.readouterr().out == "-, --,'--1+1,\"'-\n=1\"\n"


def test_escape_sequences_are_spelled_out():
    assert printable("é\x1b[31m\r\u202e\n") == "é\\x1b[31m\\r\\u202e\n"


def test_a_quote_has_every_part_and_follows_what_is_set(sample_home):
    shown = pricing(sample_home, *PLACE).stdout
    for part in ("Market price", "80% range", "Expected revenue", "Reasons", "Comparable listings"):
        assert part in shown
    [small], [large] = (
        csv_rows(pricing(sample_home, *PLACE, "--set", f"bedrooms={n}", "--csv")) for n in (1, 4)
    )
    assert (
        float(small["price_low"])
        < float(small["recommended_price"])
        < float(large["recommended_price"])
    )


def test_a_file_is_quoted_in_its_order_whatever_its_prices(sample_home, tmp_path):
    file = tmp_path / "places.csv"
    file.write_text(
        "id,latitude,longitude,room_type,price\n"
        "9,30.27,-97.74,Private room,1\n"
        "=2,41.4,2.2,Private room,\n5,30.27,-97.74,Private room,900\n"
    )
    done = pricing(sample_home, "quote", "--city", CITY, "--file", file, "--csv")
    first, abroad, last = csv_rows(done)
    assert [row["listing_id"] for row in (first, abroad, last)] == ["9", "'=2", "5"]
    assert first["recommended_price"] == last["recommended_price"] != ""
    assert abroad["recommended_price"] == "" and "1 of 3 rows get no quote" in done.stderr


def test_a_known_pair_is_quoted_as_forecast(sample_home):
    [(hotel, advertiser, rate)] = query(
        sample_home, "SELECT hotel_id, advertiser_id, c2b_pct FROM conversion_forecast LIMIT 1"
    )
    pair = ["--market", MARKET, "--hotel", hotel, "--advertiser", advertiser]
    [row] = csv_rows(pricing(sample_home, "quote", *pair, "--csv"))
    assert float(row["c2b_pct"]) == rate


def test_check_stores_nothing_and_uses_the_settings_of_the_files_folder(tmp_path):
    file = tmp_path / "listings" / "x" / "a.csv"
    file.parent.mkdir(parents=True)
    file.write_text(
        "latitude,longitude,room_type,tarif\n1,2,Private room,30\n1,2,Private room,50\n"
    )
    assert "price" in pricing(tmp_path, "check", file, succeeds=False).stderr
    (tmp_path / "pricing.toml").write_text('[cities.x.columns]\nprice = "tarif"')
    found = json.loads(pricing(tmp_path, "check", file, "--json").stdout)
    assert (
        found.items()
        >= {"kind": "listings", "rows": 2, "usable_rows": 2, "median_price": 40}.items()
    )
    assert sorted(path.name for path in tmp_path.iterdir()) == ["listings", "pricing.toml"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["sql", "DELETE FROM price_bins"], "read-only"),
        (["sql", "FROM nowhere"], "nowhere"),
        (["run", "--city", "paris"], f"Choose from: {CITY}"),
        (["run", "--home", "/no/such/home"], "no home folder"),
        (["forget", "--market", "paris"], "no market named"),
        (["check", "missing.csv"], "no file at missing.csv"),
        (["quote", "--city", CITY], "Give --city with --lat"),
        ([*PLACE, "--city", "paris"], f"Choose from: {CITY}"),
        ([*PLACE, "--set", "bedrooms"], "column=value"),
        ([*PLACE, "--lat", "48.85"], "km from"),
    ],
)
def test_a_mistake_gets_one_message(sample_home, arguments, message):
    done = pricing(sample_home, *arguments, succeeds=False)
    assert message in done.stderr and done.stdout == ""


def test_sql_keeps_to_the_threads_that_it_is_allowed(sample_home, monkeypatch, capsys):
    monkeypatch.setenv("PRICING_THREADS", "3")
    query_or_shell(Home(sample_home), "SELECT current_setting('threads') AS n", True, None)
    assert capsys.readouterr().out == "n\n3\n"
