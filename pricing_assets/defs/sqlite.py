"""Upkeep of Dagster's SQLite history, for which Dagster has no API."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from sqlalchemy import Dialect, Engine, event


@contextmanager
def flushed_once(folder: Path) -> Iterator[None]:
    """Reuse the connections to the databases under a folder, and flush them when the block ends.

    Dagster opens several connections for each event, and closing the last one to a file flushes it,
    which in all takes longer than a small market's models.

    A power cut can now lose the latest events but damage no file, and the next run reports what
    Dagster has not heard of.
    """
    idle = defaultdict[str, list[sqlite3.Connection]](list)

    class Reusable(sqlite3.Connection):
        file = ""

        def close(self) -> None:
            idle[self.file].append(self)

    def connect(dialect: Dialect, _: Any, arguments: Any, options: Any) -> Any:
        if dialect.name != "sqlite" or not Path(file := arguments[0]).is_relative_to(folder):
            return None
        with suppress(IndexError):
            return idle[file].pop()
        connection = sqlite3.connect(file, **options, factory=Reusable)
        stack.callback(sqlite3.Connection.close, connection)
        connection.file = file
        connection.execute("PRAGMA synchronous = NORMAL")
        return connection

    with ExitStack() as stack:
        event.listen(Engine, "do_connect", connect)
        stack.callback(event.remove, Engine, "do_connect", connect)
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
