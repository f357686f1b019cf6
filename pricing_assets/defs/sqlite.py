"""Upkeep of Dagster's SQLite history, for which Dagster has no API."""

import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any

from sqlalchemy import Engine, event


@contextmanager
def flushed_once(folder: Path) -> Iterator[None]:
    """Keep the databases under a folder open, and flush them when the block ends.

    Dagster opens a connection for each event, and closing the last connection to a file flushes it,
    which in all takes longer than a small market's models.

    A power cut can now lose the latest events but damage no file, and the next run reports what
    Dagster has not heard of.
    """
    kept: set[str] = set()

    def keep_open(connection: Any, _: Any) -> None:
        if not isinstance(connection, sqlite3.Connection):
            return
        _, _, file = connection.execute("PRAGMA database_list").fetchone()
        if Path(file).is_relative_to(folder):
            connection.execute("PRAGMA synchronous = NORMAL")
            if file not in kept:
                idle = stack.enter_context(
                    closing(sqlite3.connect(file, 60, check_same_thread=False))
                )
                # A new file has no log to hold on to until Dagster has set it up.
                if idle.execute("PRAGMA journal_mode").fetchone() == ("wal",):
                    kept.add(file)

    with ExitStack() as stack:
        event.listen(Engine, "connect", keep_open)
        stack.callback(event.remove, Engine, "connect", keep_open)
        yield


def remove_remains(folder: Path, run_id: str) -> None:
    """What deleting a run leaves: its own file, its checks' results and copies of its events."""
    runs = folder / "history" / "runs"
    for file in runs.glob(f"{run_id}.db*"):
        file.unlink(missing_ok=True)
    if (runs / "index.db").exists():
        with closing(sqlite3.connect(runs / "index.db", 60)) as index, index:
            index.execute("DELETE FROM asset_check_executions WHERE run_id = ?", [run_id])
            # Dagster works both of these out again from the events that are left.
            index.execute(
                "UPDATE asset_keys SET last_materialization = NULL, cached_status_data = NULL "
                "WHERE instr(last_materialization, ?)",
                [run_id],
            )


def wipe_free_space(folder: Path) -> None:
    """Deleted rows stay in a file's bytes until it is written anew."""
    for file in (folder / "history" / "runs.db", folder / "history" / "runs" / "index.db"):
        if file.exists():
            with closing(sqlite3.connect(file, 60)) as connection:
                connection.executescript("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)")
