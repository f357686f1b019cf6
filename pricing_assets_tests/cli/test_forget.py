import os

import pytest

from pricing_assets.cli.commands import forget
from pricing_assets.errors import UserError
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
def test_an_interrupted_command_can_be_repeated_and_takes_back_no_other_version(tmp_path):
    folder = small_market(tmp_path)
    for hotel in ("kept", "s3cret"):
        file = save(folder / "more.csv", [METRICS[0], ["2023-08-05", hotel, "1", 9, 1]])
        pricing(tmp_path, "run")
    file.unlink()
    with pytest.MonkeyPatch.context() as patched, pytest.raises(UserError, match="ZeroDivision"):
        patched.setattr("os.environ", dict(os.environ))
        patched.setattr("pricing_assets.defs.erasing.erase", lambda *_: 1 / 0)
        forget(market="small", files=[file.name], home=tmp_path)

    done = pricing(tmp_path, "forget", "--market", "small", "--file", file.name)

    assert "had left unfinished" in done.stdout
    assert {"kept", "s3cret"} & {row[1] for row in query(tmp_path, FIGURES)} == {"kept"}
    assert not [p for p in tmp_path.rglob("*") if p.is_file() and b"s3cret" in p.read_bytes()]
