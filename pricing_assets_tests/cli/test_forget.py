import os
import shutil

import pytest

from pricing_assets.cli.commands import forget
from pricing_assets.conversion.simulate import Scenario, simulate_market
from pricing_assets.errors import UserError
from pricing_assets.listings.simulation.city import simulate_city
from pricing_assets_tests.inputs.samples import METRICS, save
from pricing_assets_tests.product import pricing, query, small_market

FIGURES = "SELECT date, hotel_id, advertiser_id, n_clickouts FROM raw_metrics ORDER BY ALL"
FORECAST = "SELECT max(forecast_date) FROM conversion_forecast"


@pytest.mark.slow
def test_files_are_taken_back_down_to_the_last(tmp_path):
    folder = small_market(tmp_path)
    wrong = save(folder / "metrics-wrong.csv", [METRICS[0], ["2023-08-06", "s3cret", "1", 9, 1]])
    pricing(tmp_path, "run")
    figures, [(day,)] = query(tmp_path, FIGURES), query(tmp_path, FORECAST)

    with pytest.raises(UserError, match=r"never loaded.*metrics-wrong\.csv, hotels\.csv"):
        forget(market="small", files=["wrong.csv"], home=tmp_path)
    with pytest.raises(UserError, match="no version 2"):
        forget(market="small", files=[wrong.name], version="2", home=tmp_path)
    done = pricing(tmp_path, "forget", "--market", "small", "--file", wrong)

    assert "still in the folder" in done.stderr
    assert query(tmp_path, FIGURES) == [row for row in figures if row[1] != "s3cret"]
    assert (day - query(tmp_path, FORECAST)[0][0]).days == 1
    files = [path for path in tmp_path.rglob("*") if path.is_file() and path != wrong]
    assert [path for path in files if b"s3cret" in path.read_bytes()] == []

    pricing(tmp_path, "forget", "--market", "small", "--file", "metrics.csv")
    assert (query(tmp_path, FIGURES), query(tmp_path, FORECAST)) == ([], [(None,)])
    assert query(tmp_path, "SELECT count(*) FROM raw_hotels") == [(12,)]


@pytest.mark.slow
def test_issued_forecasts_go_with_the_last_file(tmp_path):
    folder = small_market(tmp_path)
    (folder / "hotels.csv").unlink()
    pricing(tmp_path, "run")
    everything = "FROM conversion_forecast WHERE forecast_date = '2023-08-06' ORDER BY ALL"
    issued = query(tmp_path, everything)
    path = folder / "metrics.csv"
    lines = path.read_text().splitlines(keepends=True)
    next_day = [f"20230806{line[8:]}" for line in lines if line.startswith("20230805")]
    assert next_day
    text = "".join(lines + next_day)
    save(path, text)
    copy = save(folder / "metrics (1).csv", text)
    pricing(tmp_path, "run")

    path.unlink()
    copy.unlink()
    done = pricing(tmp_path, "forget", "--market", "small", "--file", copy.name)
    assert "Version 2 of metrics.csv has the same rows" in done.stderr
    pricing(tmp_path, "forget", "--market", "small", "--file", path.name, "--version", "all")
    assert query(tmp_path, FIGURES) == []
    assert issued and query(tmp_path, "FROM conversion_forecast") == []


@pytest.mark.slow
@pytest.mark.parametrize("stop", ["erasing.erase", "materializing.report"])
def test_an_interrupted_command_can_be_repeated_and_takes_back_no_other_version(tmp_path, stop):
    folder = small_market(tmp_path)
    for hotel in ("kept", "s3cret"):
        file = save(folder / "more.csv", [METRICS[0], ["2023-08-05", hotel, "1", 9, 1]])
        pricing(tmp_path, "run")
    file.unlink()
    with pytest.MonkeyPatch.context() as patched, pytest.raises(UserError, match="ZeroDivision"):
        patched.setattr("os.environ", dict(os.environ))
        patched.setattr(f"pricing_assets.defs.{stop}", lambda *_: 1 / 0)
        forget(market="small", files=[file.name], home=tmp_path)

    done = pricing(tmp_path, "forget", "--market", "small", "--file", file.name)

    assert "had left unfinished" in done.stdout
    assert {"kept", "s3cret"} & {row[1] for row in query(tmp_path, FIGURES)} == {"kept"}
    assert traces(tmp_path, "s3cret") == []
    pricing(tmp_path, "forget", "--market", "small", "--file", file.name)
    assert "kept" not in {row[1] for row in query(tmp_path, FIGURES)}


def traces(home, name):
    """The tables and files that have a name. DuckDB compresses text, so both are searched."""
    tables = [
        table
        for (table,) in query(
            home, "SELECT table_schema || '.' || table_name FROM information_schema.tables"
        )
        if query(home, f"FROM {table} AS t WHERE contains(t::VARCHAR, '{name}') LIMIT 1")
    ]
    files = [path for path in home.rglob("*") if path.is_file()]
    return tables + [path.name for path in files if name.encode() in path.read_bytes()]


@pytest.mark.slow
def test_a_source_that_was_followed_for_days_leaves_no_name_and_no_effect(tmp_path):
    metrics = simulate_market(1, Scenario(n_hotels=12, n_days=8)).metrics
    homes = {name: tmp_path / name for name in ("followed", "never")}
    for home in homes.values():
        save(home / "pricing.toml", "[markets.small]\nbacktest_days = 2")
        (home / "conversion" / "small").mkdir(parents=True)
    wrong = homes["followed"] / "conversion/small/sources/wrong"
    wrong.mkdir(parents=True)
    for day in (20230806, 20230807, 20230808):
        known = metrics[metrics["ymd"] <= day]
        for home in homes.values():
            known.to_csv(home / "conversion/small/metrics.csv", index=False)
        extra = known.astype({"hotel_id": str}).groupby("ymd").head(3)
        extra = extra.assign(n_clickouts=900, n_bookings=400)
        extra.loc[extra.groupby("ymd").head(1).index, "hotel_id"] = "s3cret"
        extra.to_csv(wrong / "export.csv", index=False)
        pricing(homes["followed"], "run")
    assert {"main.bid_history", "main.conversion_forecast"} < {*traces(homes["followed"], "s3cret")}
    shutil.rmtree(wrong)

    pricing(homes["followed"], "forget", "--market=small", "--file=sources/wrong", "--version=all")

    assert traces(homes["followed"], "s3cret") == []
    pricing(homes["never"], "run")
    for table in ("lag_features", "conversion_backtest", "bid_plan"):
        followed, never = (query(home, f"FROM {table} ORDER BY ALL") for home in homes.values())
        assert followed == never, table


@pytest.mark.slow
def test_a_snapshot_and_reservations_leave_no_name(tmp_path):
    folder, listings = tmp_path / "listings" / "town", simulate_city(n_listings=120)
    folder.mkdir(parents=True)
    listings.to_csv(folder / "2023-03-10.csv", index=False)
    wrong = listings.astype({"id": str, "host_id": str})
    wrong.loc[0, ["id", "host_id", "name", "neighbourhood"]] = "s3cret"
    wrong.to_csv(folder / "2023-06-10.csv", index=False)
    header = ["reservation_id", "unit", "booked_on", "check_in", "check_out", "status", "revenue"]
    stays = (
        [f"s3cret{n}", "s3cret", f"2023-0{n}-01", f"2023-0{n}-11", f"2023-0{n}-14", "confirmed", 99]
        for n in range(1, 7)
    )
    save(folder / "stays.csv", [header, *stays])
    pricing(tmp_path, "run")
    listings.to_csv(folder / "2023-09-10.csv", index=False)
    pricing(tmp_path, "run")
    assert {"main.advice_history", "main.units"} < {*traces(tmp_path, "s3cret")}
    for name in ("2023-06-10.csv", "stays.csv"):
        (folder / name).unlink()

    pricing(tmp_path, "forget", "--city=town", "--file=2023-06-10.csv", "--file=stays.csv")

    assert traces(tmp_path, "s3cret") == []
