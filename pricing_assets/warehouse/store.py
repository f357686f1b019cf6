"""The private master database: opened briefly, under a lock, to read or to commit."""

import filecmp
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import duckdb
from filelock import FileLock

from pricing_assets.errors import UserError
from pricing_assets.home import Home
from pricing_assets.warehouse import published, versions
from pricing_assets.warehouse.connection import Connection, attached, connect
from pricing_assets.warehouse.draft import Draft
from pricing_assets.warehouse.schema import Partition, Table, create_statements, literal

# Past this, a run's uncommitted tables and its queries spill to its scratch folder.
_DRAFT_MEMORY = "3GB"


class Warehouse:
    def __init__(self, home: Home, tables: Mapping[str, Sequence[Table]]):
        """`tables` gives the tables under each partition column."""
        self.home = home
        self._tables = tables
        self._master = home.private / "master.duckdb"
        self._file_lock = FileLock(home.private / "master.lock")

    def fingerprints(self) -> dict[Partition, dict[str, str]]:
        with connect() as connection, self._open(connection):
            return versions.fingerprints(connection)

    @contextmanager
    def draft(self, partition: Partition, scratch: Path) -> Iterator[Draft]:
        """Start a run's writes. Nothing is kept unless the draft is committed."""
        with connect() as connection:
            connection.execute(
                f"SET temp_directory = {literal(scratch)}; SET memory_limit = '{_DRAFT_MEMORY}'"
            )
            self._add_missing_tables(connection)
            yield Draft(connection, partition, lambda: self._open(connection))

    def commit(self, draft: Draft, built: Mapping[str, str], run_id: str) -> None:
        """Store and publish a draft with the fingerprints of its steps, all or nothing."""
        with self._transaction(draft.connection):
            draft.apply()
            versions.record(draft.connection, draft.partition, built, run_id)

    def forget(self, partition: Partition) -> None:
        with connect() as connection:
            self._add_missing_tables(connection)
            with self._transaction(connection):
                for table in (t for t in self._tables[partition.column] if not t.view):
                    connection.execute(
                        f"DELETE FROM store.main.{table.name} WHERE {partition.column} = ?",
                        [partition.name],
                    )
                versions.erase(connection, partition)

    def catch_up(self) -> None:
        """Publish a commit that a crash or a full disk kept from being published."""
        with connect() as connection:
            with self._open(connection):
                behind = bool(versions.fingerprints(connection)) and not published.is_published(
                    self.home, versions.commit_id(connection)
                )
            if behind:
                with self._transaction(connection):
                    pass

    def _add_missing_tables(self, connection: Connection) -> None:
        """All of them in a new warehouse; in an older one, those declared since."""
        with self._lock():
            with self._open(connection):
                present = connection.execute("SHOW TABLES FROM store.main").fetchall()
            statements = [
                statement
                for column, tables in self._tables.items()
                for table in sorted(tables, key=lambda table: bool(table.view))
                if (table.name,) not in present
                for statement in create_statements(table, column)
            ]
            if statements:
                with attached(connection, self._master, writable=True):
                    connection.execute(";".join(["USE store", "BEGIN", *statements, "COMMIT"]))

    @contextmanager
    def _lock(self) -> Iterator[None]:
        with self._file_lock:
            if not self._master.exists():
                self._create()
            if self.home.published.is_file() and not self.home.published.is_symlink():
                self._restore_link()
            yield

    @contextmanager
    def _open(self, connection: Connection) -> Iterator[None]:
        with self._lock(), attached(connection, self._master):
            versions.require_known_format(connection)
            yield

    @contextmanager
    def _transaction(self, connection: Connection) -> Iterator[None]:
        """Change the master in one transaction, then publish it."""
        try:
            with self._lock():
                with attached(connection, self._master, writable=True):
                    versions.require_known_format(connection)
                    connection.begin()
                    try:
                        yield
                        versions.renew_commit_id(connection)
                        connection.commit()
                    except BaseException:
                        with suppress(duckdb.TransactionException):  # a failed commit has ended it
                            connection.rollback()
                        raise
                    # The copy is of the main file alone, so the log must be folded into it.
                    connection.execute("CHECKPOINT store")
                    commit_id = versions.commit_id(connection)
                published.publish(self.home, self._master, commit_id)
        except (OSError, duckdb.OperationalError, duckdb.FatalException) as error:
            raise UserError(
                f"Could not write the warehouse in {self.home.root}: {error}"
            ) from error

    def _create(self) -> None:
        """Start the master from `pricing.duckdb` if there is one, else empty."""
        partial = self._master.with_name("partial.duckdb")
        for leftover in (*partial.parent.glob("partial.*"), *partial.parent.glob("master.*.wal")):
            leftover.unlink()
        if self.home.published.exists():
            published.open_published(self.home).close()  # refuses what is not a warehouse
            shutil.copyfile(self.home.published, partial)
        else:
            with connect() as connection, attached(connection, partial, writable=True):
                versions.create(connection)
                connection.execute("CHECKPOINT store")
        published.flush(partial)
        partial.replace(self._master)

    def _restore_link(self) -> None:
        """A restored or copied home has a plain file. It may go only if the master is its twin."""
        if not filecmp.cmp(self.home.published, self._master, shallow=False):
            raise UserError(
                f"{self.home.published} is not the link that runs publish, and would be lost. "
                "If it is a backup to restore, move .pricing away. Otherwise move this file away."
            )
        with connect() as connection, attached(connection, self._master):
            commit_id = versions.commit_id(connection)
        published.publish(self.home, self._master, commit_id)
