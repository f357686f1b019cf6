"""Sparing Dagster's SQLite history a disk flush for every event.

Dagster opens a connection for each event. Closing the last connection to a file folds its
write-ahead log into it and flushes both, which takes longer than a small market's models.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any

from sqlalchemy import Engine, event


@contextmanager
def flushed_once(folder: Path) -> Iterator[None]:
    """Keep the databases under a folder open, and flush them when the block ends.

    A power cut can then lose the latest events but damage no file, and the next run reports what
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
