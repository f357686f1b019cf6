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
from pricing_assets.warehouse import builds, versions
from pricing_assets.warehouse.connection import Connection, connect
from pricing_assets.warehouse.reader import Reader
from pricing_assets.warehouse.schema import Partition, Table, literal


def publish(home: Home, master: Path, commit_id: str) -> None:
    """Make a copy of the closed master the file that analysts open."""
    # The copy being replaced outlives the swap: a reader may have just resolved the link.
    remove_old_copies(home)
    copy = home.private / "published" / commit_id / home.published.name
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


def remove_old_copies(home: Home) -> None:
    for folder in (home.private / "published").glob("*"):
        if folder.resolve() != home.published.resolve().parent:
            # A network file system may refuse while a reader has it; the next commit retries.
            shutil.rmtree(folder, ignore_errors=True)


def open_published(home: Home) -> Connection:
    """A connection on which the published tables are in `store`."""
    if home.published.is_symlink() and not home.published.exists():
        raise UserError(
            f"{home.published} is a link into the hidden folder .pricing, where its file is "
            "missing. If this home was copied, copy .pricing too: `cp -a OLD/. NEW/` takes "
            "everything. To go on without that file, delete the link."
        )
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
    versions.format_version(connection)
    return connection


@contextmanager
def reading(home: Home, partition: Partition, tables: Iterable[Table]) -> Iterator[Reader]:
    """One partition as published, the same from the first query to the last."""
    with open_published(home) as connection:
        if versions.format_version(connection) < versions.FORMAT_VERSION:
            raise UserError(
                "An earlier release wrote this warehouse. `pricing run` upgrades it, and keeps "
                "all of its history. `pricing sql` works meanwhile."
            )
        known = builds.partitions(connection, partition.column)
        if partition.name not in known:
            raise UserError(
                f"No {partition.column} named {partition.name!r} is published"
                + (
                    f". Choose from: {', '.join(known)}."
                    if known
                    else ". Start with `pricing run`."
                )
            )
        yield Reader(connection, partition, tables, versions.table_versions(connection, partition))
