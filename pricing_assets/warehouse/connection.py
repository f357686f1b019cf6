"""Opening DuckDB the same way everywhere."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb

from pricing_assets.warehouse.schema import literal

Connection = duckdb.DuckDBPyConnection

# DuckDB 1.x clients cannot open the format that 2.0 writes by default.
STORAGE_VERSION = "v1.4.0"


def connect() -> Connection:
    """An in-memory database that downloads nothing and prints nothing."""
    connection = duckdb.connect(config={"autoinstall_known_extensions": False})
    connection.execute("SET enable_progress_bar = false; SET python_enable_replacements = false")
    return connection


@contextmanager
def attached(connection: Connection, file: Path, *, writable: bool = False) -> Iterator[None]:
    """Make a warehouse file visible as `store`."""
    options = f"STORAGE_VERSION {literal(STORAGE_VERSION)}" if writable else "READ_ONLY"
    connection.execute(f"ATTACH {literal(file)} AS store ({options})")
    try:
        yield
    finally:
        connection.execute("USE memory; DETACH store")
