"""Driving the product from outside, as users do."""

import csv
import io
import os
import subprocess
from pathlib import Path

import duckdb

from benchmarks.commands import PRICING
from pricing_assets.conversion.simulate import Scenario, write_market

CITY, MARKET = "austin-simulated", "simulated"


def pricing(home, *arguments, succeeds=True, **options):
    done = subprocess.run(
        [*PRICING, *map(str, arguments)],
        env=os.environ | {"PRICING_HOME": str(home)},
        capture_output=True,
        text=True,
        **options,
    )
    assert "Traceback" not in done.stderr, done.stderr
    assert (done.returncode == 0) == succeeds, done.stderr
    return done


def csv_rows(done):
    return list(csv.DictReader(io.StringIO(done.stdout)))


def query(home, sql):
    with duckdb.connect(Path(home, "pricing.duckdb").resolve(), read_only=True) as connection:
        return connection.execute(sql).fetchall()


def contents(home, column=None, name=None):
    """Each published table's row count and a checksum that ignores row order."""
    only = f"AND column_name = '{column}'" if column else ""
    tables = query(
        home,
        "SELECT table_name FROM duckdb_columns() "
        f"WHERE NOT internal AND schema_name = 'main' AND column_index = 1 {only}",
    )
    where = f"WHERE {column} = '{name}'" if name else ""
    sums = (f"SELECT '{t}', count(*), sum(hash(t)) FROM {t} AS t {where}" for (t,) in tables)
    return {table: tuple(rest) for table, *rest in query(home, " UNION ALL ".join(sums))}


def small_market(home, name="small", seed=1):
    """The cheapest real partition."""
    write_market(Path(home, "conversion", name), seed, Scenario(n_hotels=12, n_days=5))
    return Path(home, "conversion", name)
