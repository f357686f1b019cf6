"""Warehouses that released versions wrote must open, whole, for ever. Never rewrite these files.

`format-1.duckdb.xz` is the published file of `pricing run` on `write_city(folder, 400)` as city
`small` and `small_market(home)`, with default settings. `format-1-history.duckdb.xz` has the raw
tables of the city and the market `old`, loaded from the files in history.py. `format-2.duckdb.xz`
has `write_download(folder, 150)` and `small_market(home)`, with a correction of two rows.
`format-2-history.duckdb.xz` has the raw tables of the other markets in history.py.
`format-2-tangled.duckdb.xz` has five runs in which five files were overwritten at random, with days
that mostly repeat: markets `a` and `b` as usual, `c` with `replace_days`, and `d` added up.
"""

import lzma
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import duckdb
import pytest

from pricing_assets.conversion.raw.steps import STEPS as MARKET_STEPS
from pricing_assets.errors import UserError
from pricing_assets.home import Home
from pricing_assets.inputs.files import input_files
from pricing_assets.listings.raw.steps import STEPS as CITY_STEPS
from pricing_assets.pipeline.step import Run
from pricing_assets.pipeline.update import run_step
from pricing_assets.subjects import CONVERSION, LISTINGS, SUBJECTS, open_project
from pricing_assets.warehouse.versions import FORMAT_VERSION
from pricing_assets_tests.inputs.samples import save
from pricing_assets_tests.product import csv_rows, pricing, query
from pricing_assets_tests.warehouse import history

RAW_TABLES = {
    "raw_listings": "*",
    "rejected_listings": "*",
    "listing_files": "city, snapshot_date, dated_by, source_file, digest, n_rows, n_usable",
    "raw_hotels": "market, hotel_id, stars, n_reviews, rating, city_id",
    "rejected_hotels": "*",
    "hotel_files": "market, source_file, digest, n_rows",
    "raw_metrics": "market, date, hotel_id, n_clickouts, n_bookings, source_file, source_row",
    "rejected_metrics": "market, source_file, source_row, reason, date, hotel_id, n_clickouts",
    "metric_files": "market, source_file, digest, n_rows, first_date, last_date",
    "metric_days": "market, date, n_rows",
}

# It dies when every row has moved, and nothing is committed.
KILLED_MIGRATION = """
import os, pathlib, signal, sys
from pricing_assets.home import Home
from pricing_assets.subjects import open_project
from pricing_assets.warehouse import versions
versions.renew_commit_id = lambda _: os.kill(os.getpid(), signal.SIGKILL)
open_project(Home(pathlib.Path(sys.argv[1]))).warehouse.catch_up()
"""


def unpack(name, home):
    packed = Path(__file__).with_name(f"{name}.duckdb.xz").read_bytes()
    (home / "pricing.duckdb").write_bytes(lzma.decompress(packed))
    return home


def raw_tables(home, columns=None):
    """Each table's rows, in the columns that an earlier call found."""
    found = {}
    for table, chosen in RAW_TABLES.items():
        described = query(home, f"DESCRIBE SELECT {chosen} FROM {table}")
        names = columns[table][0] if columns else ", ".join(f'"{row[0]}"' for row in described)
        found[table] = names, query(home, f"SELECT {names} FROM {table} ORDER BY ALL")
    return found


def load(home, subject, files, forgotten=(), name="old", **settings):
    """Run the loading steps of a partition, with these files added to its folder."""
    folder = home / subject.name / name
    for file, text in files.items():
        save(folder / file, text)
    found, warehouse = input_files(folder, home / "cache.json"), open_project(Home(home)).warehouse
    with warehouse.draft(subject.partition(name), home / "scratch") as draft:
        for step in CITY_STEPS if subject is LISTINGS else MARKET_STEPS:
            run = Run(draft, step.select(found), forced=True, forgotten=forgotten)
            own = {key: settings[key] for key in settings.keys() & step.settings.model_fields}
            outcomes = run_step(step, run, step.settings(**own))
            assert all(outcome.passed for outcome in outcomes if outcome.check.blocking)
        warehouse.commit(draft, {}, "")
    return {outcome.check.name: outcome for outcome in outcomes}


def clickouts(home, hotel="x"):
    select = f"SELECT day(date), n_clickouts FROM raw_metrics WHERE hotel_id = '{hotel}'"
    return dict(query(home, select))


def test_history_survives_the_migration_and_the_first_run(tmp_path):
    home = unpack("format-1-history", tmp_path)
    before = raw_tables(home)
    assert len(before["listing_files"][1]) == 3
    assert sum(row[3] == "superseded" for row in before["rejected_metrics"][1]) == 4

    open_project(Home(home)).warehouse.catch_up()
    assert raw_tables(home, before) == before

    load(home, LISTINGS, history.CITY[-1])
    load(home, CONVERSION, history.MARKET[-1])
    assert raw_tables(home, before) == before
    for ledger in ("city_ledger", "hotel_ledger", "metric_ledger"):
        assert query(home, f"SELECT max(batch) FROM {ledger}") == [(0,)]


def test_migrated_files_can_be_corrected_and_taken_back(tmp_path):
    home = unpack("format-1-history", tmp_path)
    before = clickouts(home)
    load(home, CONVERSION, history.MARKET[-1] | {"metrics-late.csv": history.metrics([6], 99, "x")})
    assert clickouts(home) == before | {6: 99}

    # The next routine export repeats day 6 as it was, which does not undo the correction.
    load(home, CONVERSION, {"metrics.csv": history.metrics([6, 7, 8, 17], 11)})
    assert clickouts(home) == before | {6: 99, 17: 11}

    load(home, CONVERSION, {}, forgotten=["metrics_gone.csv", "metrics-late.csv"])
    del before[9]
    assert clickouts(home) == before | {3: 10, 17: 11}

    load(home, LISTINGS, history.CITY[-1], forgotten=["listings.csv"])
    assert query(home, "SELECT DISTINCT max(price) FROM modelled_listings") == [(50,)]


@pytest.mark.slow
def test_a_home_with_no_files_left_is_built_again_and_quotes(tmp_path):
    home = unpack("format-1", tmp_path)
    before = raw_tables(home)
    assert len(before["raw_listings"][1]) == 400
    place = ["--city", "small", "--lat", "30.27", "--lon", "-97.74"]
    place += ["--room-type", "Entire home/apt", "--csv"]
    assert "pricing run" in pricing(home, "quote", *place, succeeds=False).stderr
    counted = pricing(home, "sql", "SELECT count(*) AS n FROM raw_listings", "--csv")
    assert csv_rows(counted) == [{"n": "400"}]

    pricing(home, "run")

    assert raw_tables(home, before) == before
    for table in (table for subject in SUBJECTS for table in subject.tables):
        stored = {row[:2] for row in query(home, f"DESCRIBE {table.name}")}
        assert stored >= {(column.name, column.type) for column in table.columns}, table.name
    # The models are fitted anew, so they only come near what that release quoted.
    [quote] = csv_rows(pricing(home, "quote", *place))
    assert float(quote["recommended_price"]) == pytest.approx(257.24, rel=0.25)
    pair = ["--hotel", "1", "--advertiser", "new"]
    [forecast] = csv_rows(pricing(home, "quote", "--market", "small", *pair, "--csv"))
    assert float(forecast["c2b_pct"]) == pytest.approx(2.3354, rel=0.25)


def test_the_migration_makes_final_the_forecasts_whose_day_has_metrics(tmp_path):
    path = unpack("format-1", tmp_path) / "pricing.duckdb"
    with duckdb.connect(path) as old:
        old.execute(
            "INSERT INTO forecast_terms "
            "SELECT * REPLACE (forecast_date - 1 AS forecast_date) FROM forecast_terms"
        )
    open_project(Home(tmp_path)).warehouse.catch_up()
    finals = query(tmp_path, "SELECT is_final FROM forecast_terms ORDER BY forecast_date")
    assert finals == [(True,), (False,)]


def test_format_2_opens_whole(tmp_path):
    home = unpack("format-2", tmp_path)
    reshaped = ("metric_pages", "metric_entries", "metric_day_states")
    columns = query(
        home,
        "SELECT table_name, string_agg('\"' || column_name || '\"', ', ') FROM duckdb_columns() "
        "SEMI JOIN duckdb_tables() USING (schema_name, table_name) WHERE schema_name = 'main' "
        f"AND table_name NOT IN {reshaped} AND column_name <> 'series' GROUP BY table_name",
    )
    sums = " UNION ALL ".join(
        f"SELECT '{table}', count(*), sum(hash({names})) FROM {table}" for table, names in columns
    )
    before, raw = set(query(home, sums)), raw_tables(home)
    assert len(before) > 50

    open_project(Home(home)).warehouse.catch_up()
    assert set(query(home, sums)) == before
    assert raw_tables(home, raw) == raw


def test_format_2_keeps_its_figures_and_its_backups_stay_unused(tmp_path):
    home = unpack("format-2-history", tmp_path)
    before, files = raw_tables(home), history.MARKETS_OF_FORMAT_2["old"][1][-1]
    assert clickouts(home) == {1: 10, 2: 20, 3: 11, 4: 11, 5: 11}
    for _ in range(2):
        outcomes = load(home, CONVERSION, files)
        assert raw_tables(home, before)["raw_metrics"] == before["raw_metrics"]
        assert 'trusted_files = ["backup.csv"]' in outcomes["days_set_aside"].detail

    # The first export is known again, and the fix outlasts the next one.
    load(home, CONVERSION, {"restored.csv": history.metrics([3, 2, 1], 10)})
    load(home, CONVERSION, {"next.csv": history.metrics([2, 6], 10)})
    assert clickouts(home) == {1: 10, 2: 20, 3: 11, 4: 11, 5: 11, 6: 10}


def test_every_figure_of_a_tangled_history_stays(tmp_path):
    home = unpack("format-2-tangled", tmp_path)
    columns = "market, date, hotel_id, n_clickouts, cost"
    selects = [
        f"SELECT {columns} FROM raw_metrics ORDER BY ALL",
        f"SELECT {columns}, arrival FROM metric_figures WHERE market <> 'd' ORDER BY ALL",
    ]
    before = [query(home, select) for select in selects]
    assert len(before[0]) == 2335
    for name in "acd":
        load(home, CONVERSION, {}, name=name, replace_days=name == "c")
    assert [query(home, select) for select in selects] == before


def test_only_files_that_the_release_saw_are_held_back_and_they_are_not_read(tmp_path):
    home = unpack("format-2-history", tmp_path)
    files = history.MARKETS_OF_FORMAT_2["old"][1][-1]
    for name, text in (files | {"weeks.csv": "Week,Clicks,Conversions\n2023-08-07,5,1\n"}).items():
        save(home / "conversion" / "old" / name, text)
    with duckdb.connect(home / "pricing.duckdb") as old:
        old.execute("UPDATE meta.builds SET built_at_utc = make_timestamp(epoch_us(now()))")
    load(home, CONVERSION, {"next.csv": history.metrics([6], 12)})
    assert clickouts(home) == {1: 10, 2: 20, 3: 11, 4: 11, 5: 11, 6: 12}

    load(home, CONVERSION, {}, trusted_files=["backup.csv"])
    assert clickouts(home) == {1: 5, 2: 5, 3: 11, 4: 11, 5: 11, 6: 12, 9: 5}


def test_the_parts_of_format_2_become_sources(tmp_path):
    home = unpack("format-2-history", tmp_path)
    files = history.MARKETS_OF_FORMAT_2["summed"][1][-1]
    load(home, CONVERSION, files, name="summed")
    assert clickouts(home, "s") == {1: 17, 2: 18, 3: 18}
    later = history.metrics([1, 4], 12, "s")
    with pytest.raises(UserError, match="sources/<name>/"):
        load(home, CONVERSION, {"desktop-3.csv": later}, name="summed")

    shutil.rmtree(home / "conversion" / "summed")
    moved = {f"sources/{name[0]}/{name}": text for name, text in files.items()}
    load(home, CONVERSION, moved | {"sources/d/new.csv": later}, name="summed")
    assert clickouts(home, "s") == {1: 19, 2: 18, 3: 18, 4: 12}


@pytest.mark.parametrize(
    "name", [pytest.param("format-1-history", marks=pytest.mark.slow), "format-2-history"]
)
def test_a_kill_in_mid_migration_loses_nothing(tmp_path, name):
    home = unpack(name, tmp_path)
    before = raw_tables(home)
    killed = subprocess.run([sys.executable, "-c", KILLED_MIGRATION, home], check=False)
    assert killed.returncode == -signal.SIGKILL
    assert raw_tables(home, before) == before

    open_project(Home(home)).warehouse.catch_up()
    assert query(home, "SELECT format_version FROM meta.warehouse") == [(FORMAT_VERSION,)]
    assert raw_tables(home, before) == before
