"""The read-only copies behind `pricing.duckdb`.

Each commit is published as a new file in a folder of its own, and the link is then swapped. A
reader keeps the file that it opened, so neither side ever waits for the other.
"""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb

from pricing_assets.errors import UserError
from pricing_assets.home import Home
from pricing_assets.warehouse import versions
from pricing_assets.warehouse.connection import Connection, connect
from pricing_assets.warehouse.reader import Reader
from pricing_assets.warehouse.schema import Partition, Table, literal


def publish(home: Home, master: Path, commit_id: str) -> None:
    """Make a copy of the closed master the file that analysts open."""
    copies = home.private / "published"
    # The copy being replaced outlives the swap: a reader may have just resolved the link.
    _remove_copies(copies, keep=home.published.resolve().parent)
    copy = copies / commit_id / home.published.name
    link = copy.with_name("link")
    copy.parent.mkdir(parents=True)
    try:
        shutil.copyfile(master, copy)
        copy.chmod(0o444)
        flush(copy)
        flush(copy.parent)
        link.symlink_to(copy.relative_to(home.root))
        # Some clients keep their log beside the link, where it would be replayed into this copy.
        home.published.with_suffix(".duckdb.wal").unlink(missing_ok=True)
        link.replace(home.published)
    except OSError:
        shutil.rmtree(copy.parent)
        raise
    flush(home.root)


def is_published(home: Home, commit_id: str) -> bool:
    return home.published.exists() and home.published.resolve().parent.name == commit_id


def flush(path: Path) -> None:
    """Have a file or folder survive a power cut."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _remove_copies(copies: Path, keep: Path) -> None:
    for folder in copies.glob("*"):
        if folder != keep.resolve():
            # A network file system may refuse while a reader has it; the next commit retries.
            shutil.rmtree(folder, ignore_errors=True)


def open_published(home: Home) -> Connection:
    """A connection on which the published tables are in `store`."""
    if not home.published.exists():
        raise UserError(f"Nothing is published in {home.root} yet. Start with `pricing run`.")
    connection = connect()
    try:
        connection.execute(f"ATTACH {literal(home.published.resolve())} AS store (READ_ONLY)")
    except duckdb.IOException as error:
        raise UserError(
            f"Cannot open {home.published}. If another program has it open for writing, open it "
            f"there read-only. DuckDB says: {error}"
        ) from error
    versions.require_known_format(connection)
    return connection


@contextmanager
def reading(home: Home, partition: Partition, tables: Iterable[Table]) -> Iterator[Reader]:
    """One partition as published, the same from the first query to the last."""
    with open_published(home) as connection:
        known = versions.partitions(connection, partition.column)
        if partition.name not in known:
            raise UserError(
                f"No {partition.column} named {partition.name!r} is published"
                + (
                    f". Choose from: {', '.join(known)}."
                    if known
                    else ". Start with `pricing run`."
                )
            )
        yield Reader(connection, partition, tables)
