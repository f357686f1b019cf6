import datetime as dt
import gzip
import shutil

import pytest

from pricing_assets.defs.catalog import CORE_TABLES, MAIN_RESULTS
from pricing_assets.subjects import SUBJECTS
from pricing_assets_tests.product import CITY, MARKET, contents, pricing, query, small_market
from pricing_assets_tests.support import REPOSITORY
from pricing_assets_tests.webhook import webhook


def test_init_writes_what_the_repository_ships(sample_home):
    shipped = [f"listings/{CITY}/*", f"conversion/{MARKET}/*", "pricing.toml"]
    files = [file for pattern in shipped for file in (REPOSITORY / "data").glob(pattern)]
    assert len(files) == 8 and sum(file.stat().st_size for file in files) < 3e6
    for file in files:
        read = gzip.decompress if file.suffix == ".gz" else bytes  # zlib builds differ
        written = sample_home / file.relative_to(REPOSITORY / "data")
        assert read(file.read_bytes()) == read(written.read_bytes())
    assert "overwrites nothing" in pricing(sample_home, "init", succeeds=False).stderr


def test_the_sample_fills_the_tables_and_forecasts_every_pair(sample_home):
    found = contents(sample_home)
    assert set(found) == {table.name for subject in SUBJECTS for table in subject.tables}
    empty = {name for name, (rows, _) in found.items() if not rows}
    assert empty & {*CORE_TABLES, *MAIN_RESULTS} <= {"conversion_alerts"}
    [(pairs,)] = query(
        sample_home, "SELECT count(DISTINCT (hotel_id, advertiser_id)) FROM raw_metrics"
    )
    assert query(
        sample_home, "SELECT forecast_date, count(max_cpc) FROM conversion_forecast GROUP BY 1"
    ) == [(dt.date(2023, 8, 11), pairs)]


def test_unchanged_input_builds_nothing_and_a_setting_only_what_it_affects(home):
    before = (home / "pricing.duckdb").resolve()
    done = pricing(home, "run")
    assert done.stderr.splitlines() == [f"{CITY}: up to date", f"{MARKET}: up to date"]
    assert f"city {CITY}" in done.stdout and "forecast for 2023-08-11" in done.stdout
    assert (home / "pricing.duckdb").resolve() == before

    settings = home / "pricing.toml"
    settings.write_text(settings.read_text().replace("45.0", "90.0"))
    assert "hurdle_models" not in pricing(home, "run").stderr
    [(value,)] = query(
        home, "SELECT round(avg(100 * max_cpc / c2b_pct), 6) FROM conversion_forecast"
    )
    assert value == 90


@pytest.mark.slow
def test_a_refusal_is_cleared_once_its_file_is_deleted(home):
    bad = home / "conversion" / MARKET / "metrics-2.csv"
    bad.write_text("ymd,hotel_id\n20230811,1\n")
    pricing(home, "run", succeeds=False)
    bad.unlink()
    assert f"{MARKET}: building" in pricing(home, "run").stderr
    assert f"{MARKET}: up to date" in pricing(home, "run").stderr


def test_the_webhook_hears_from_the_command_that_the_settings_are_broken(tmp_path):
    with webhook() as (url, accepted):
        (tmp_path / "pricing.toml").write_text(f'[automation]\nwebhook_url = "{url}"')
        pricing(tmp_path, "run")
        (tmp_path / "pricing.toml").write_text("[automation")
        pricing(tmp_path, "run", succeeds=False)
    [message] = accepted
    assert "not valid" in message["reason"]


@pytest.mark.slow
def test_a_bad_file_fails_its_own_partition_and_changes_none_of_its_tables(home):
    before = contents(home, "city")
    (home / "listings" / CITY / "2024-01-01.csv").write_text("id,latitude,room_type\n1,2,x\n")
    name = 'it\'s "São" <b>[x](y) 100%'
    small_market(home, name)
    message = pricing(home, "run", succeeds=False).stderr.partition("Error: ")[2]
    for part in (CITY, "2024-01-01.csv", "longitude", "Nothing was published"):
        assert part in message
    assert contents(home, "city") == before
    assert query(home, "SELECT DISTINCT market FROM conversion_forecast ORDER BY 1") == [
        (name,),
        (MARKET,),
    ]


@pytest.mark.slow
def test_a_failure_late_in_a_run_discards_its_earlier_steps(home):
    before = contents(home)
    [file] = (home / "listings" / CITY).glob("simulated-*.csv")
    shutil.copy(file, file.with_name("2024-01-01.csv"))
    (home / "pricing.toml").write_text(f'[cities.{CITY}]\nbin_area = "Atlantis"')
    done = pricing(home, "run", "--city", CITY, succeeds=False)
    assert "load_listings" in done.stderr and "Atlantis" in done.stderr
    assert contents(home) == before


@pytest.mark.slow
def test_the_same_input_gives_the_same_tables(home, monkeypatch):
    before = contents(home)
    monkeypatch.setenv("PRICING_THREADS", "3")
    assert "fit_price_model" in pricing(home, "run", "--force").stderr
    assert contents(home) == before


@pytest.mark.slow
def test_as_of_forecasts_from_an_earlier_day_and_keeps_the_later_forecast(home):
    assert "forecast for 2023-08-05" in pricing(home, "run", "--as-of", "2023-08-04").stdout
    days = query(home, "SELECT DISTINCT day(forecast_date) FROM conversion_forecast ORDER BY 1")
    assert days == [(5,), (11,)]


@pytest.mark.slow
def test_only_forget_removes_a_partition(home):
    before = contents(home)
    shutil.rmtree(home / "listings")
    assert "If you renamed the folder" in pricing(home, "run").stderr
    after = contents(home)
    assert {name for name in before if after[name] != before[name]} <= {"city_ledger"}
    pricing(home, "forget", "--city", CITY)
    assert {rows for rows, _ in contents(home, "city").values()} == {0}
    assert contents(home, "market").items() <= before.items()
