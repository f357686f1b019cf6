"""Opening DuckDB the same way everywhere."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import duckdb

from pricing_assets.algorithms import cores
from pricing_assets.warehouse.schema import literal

Connection = duckdb.DuckDBPyConnection

# DuckDB 1.x clients cannot open the format that 2.0 writes by default.
STORAGE_VERSION = "v1.4.0"
_MOST_BYTES_BEFORE_SPILLING = 1_200_000_000

_idle: list[Connection] = []


def connect(spill: Path | None = None) -> Connection:
    """An in-memory database that downloads and prints nothing. Large work overflows to `spill`."""
    connection = _quietened(
        duckdb.connect(config={"autoinstall_known_extensions": False, "threads": cores.total()})
    )
    if spill:
        connection.execute(f"SET temp_directory = {literal(spill)}")
        limit = min(_MOST_BYTES_BEFORE_SPILLING, cores.memory() // (2 * cores.concurrent_runs()))
        connection.execute(f"SET memory_limit = '{limit}B'")
    return connection


@contextmanager
def borrowed() -> Iterator[Connection]:
    """A session in an idle database, as starting one takes longer than a brief read."""
    try:
        database = _idle.pop()
    except IndexError:
        database = connect()
    with database.cursor() as session:
        yield _quietened(session)
    _idle.append(database)


def _quietened(session: Connection) -> Connection:
    return session.execute(
        "SET enable_progress_bar = false; SET python_enable_replacements = false"
    )


@contextmanager
def attached(connection: Connection, file: Path, *, writable: bool = False) -> Iterator[None]:
    """Make a warehouse file visible as `store`."""
    options = f"STORAGE_VERSION {literal(STORAGE_VERSION)}" if writable else "READ_ONLY"
    connection.execute(f"ATTACH {literal(file)} AS store ({options})")
    try:
        yield
    except BaseException:
        if writable:
            with suppress(duckdb.TransactionException):  # a failed commit has ended it
                connection.rollback()
        raise
    finally:
        connection.execute("USE memory; DETACH store")
