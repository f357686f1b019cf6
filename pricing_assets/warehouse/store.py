"""The private master database: opened briefly, under a lock, to read or to commit.

Writers take turns under the commit lock, which they keep while they copy the master for
publication. They shut readers of the master out only while they change it.
"""

import fcntl
import filecmp
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import duckdb
from filelock import FileLock

from pricing_assets.errors import StorageError, UserError, in_words
from pricing_assets.home import Home
from pricing_assets.warehouse import builds, migrations, published, versions
from pricing_assets.warehouse.connection import Connection, attached, borrowed, connect
from pricing_assets.warehouse.draft import Draft
from pricing_assets.warehouse.lease import Lease
from pricing_assets.warehouse.schema import Partition


class Warehouse:
    def __init__(self, home: Home, tables: migrations.Declared):
        self.home = home
        self._tables = tables
        self._master = home.private / "master.duckdb"
        self._commit_lock = FileLock(home.private / "commit.lock")
        self._is_prepared = False

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """A connection with the master attached as `store`. Commits wait for it, so be brief."""
        self._prepare()
        with self._glance() as connection:
            yield connection

    def fingerprints(self) -> dict[Partition, dict[str, str]]:
        with self.reading() as connection:
            return builds.fingerprints(connection)

    @contextmanager
    def draft(self, partition: Partition, scratch: Path) -> Iterator[Draft]:
        """Start a run's writes. Nothing is kept unless the draft is committed."""
        self._prepare()
        with connect(scratch) as connection, connection.cursor() as attaching:
            lease = Lease(lambda: self._open(attaching))
            try:
                yield Draft(connection, partition, lease)
            finally:
                lease.release()

    def commit(self, draft: Draft, built: Mapping[str, builds.Build], run_id: str) -> None:
        """Store and publish a draft with the fingerprints of its steps, all or nothing."""
        draft.lease.release()
        with self._transaction(draft.connection, wipe=draft.leaves_no_trace):
            draft.apply()
            builds.record(draft.connection, draft.partition, built, run_id)

    def forget(self, partition: Partition) -> None:
        self._prepare()
        with connect() as connection, self._transaction(connection, wipe=True):
            for table in (t for t in self._tables[partition.column] if not t.view):
                connection.execute(
                    f"DELETE FROM store.main.{table.name} WHERE {partition.column} = ?",
                    [partition.name],
                )
            builds.erase(connection, partition)
            versions.set_table_versions(connection, partition, {})

    def catch_up(self) -> None:
        """Publish a commit that a crash or a full disk kept from being published."""
        self._prepare()
        with self._writing():
            self._publish()

    def _prepare(self) -> None:
        """Have a master in this release's format, adopting a restored backup if there is one."""
        if self._is_prepared:
            return
        if self._is_restored() or not self._is_current():
            with self._writing():
                if self._is_restored():
                    self._adopt()
                if not self._is_current():
                    self._write_anew()
        self._is_prepared = True

    def _is_current(self) -> bool:
        if not self._master.exists():
            return False
        with self._glance() as connection:
            return versions.is_current(connection, self._tables)

    def _is_restored(self) -> bool:
        """A restored or copied home has a plain file in place of the link."""
        return self.home.published.is_file() and not self.home.published.is_symlink()

    def _adopt(self) -> None:
        """Turn the plain file back into a link. It may go only if the master is its twin."""
        if not self._master.exists():
            published.open_published(self.home).close()  # refuses what is not a warehouse
            with self._replacing_master() as file:
                shutil.copyfile(self.home.published, file)
        if not filecmp.cmp(self.home.published, self._master, shallow=False):
            raise UserError(
                f"{self.home.published} is not the link that runs publish, and would be lost. "
                "If it is a backup to restore, move .pricing away. Otherwise move this file away."
            )
        self._publish()

    def _write_anew(self) -> None:
        """From the master, else from the copy that outlived it, else empty."""
        if not self._master.exists() and self.home.published.is_symlink():
            published.open_published(self.home).close()  # refuses a link that leads nowhere
        previous = next(filter(Path.exists, [self._master, self.home.published.resolve()]), None)
        with self._replacing_master() as file:
            migrations.write_anew(file, self._tables, previous)
        self._publish()

    @contextmanager
    def _replacing_master(self) -> Iterator[Path]:
        """Yields the file to write, which then takes the master's place in one step."""
        partial = self._master.with_name("partial.duckdb")
        for leftover in partial.parent.glob("partial.duckdb*"):
            leftover.unlink()
        self._fold_log()
        yield partial
        published.flush(partial)
        with self._master_lock(fcntl.LOCK_EX):
            partial.replace(self._master)

    def _fold_log(self) -> None:
        """After a crash the last commit may be in the write-ahead log alone.

        A copy would lack it, and a new master would have it replayed into it.
        """
        log = Path(f"{self._master}.wal")
        if log.exists() and self._master.exists():
            with connect() as connection, self._open(connection, writable=True):
                connection.execute("CHECKPOINT store")
        log.unlink(missing_ok=True)

    def _publish(self) -> None:
        """Unlike after a plain commit, no earlier copy stays: it may have forgotten rows."""
        self._fold_log()
        with self._glance() as connection:
            commit_id, has_rows = versions.commit_id(connection), builds.fingerprints(connection)
        is_wanted = has_rows or self.home.published.exists()
        if is_wanted and not published.is_published(self.home, commit_id):
            published.publish(self.home, self._master, commit_id)
            published.remove_old_copies(self.home)

    @contextmanager
    def _master_lock(self, mode: int) -> Iterator[None]:
        """`flock` itself, as filelock has no shared mode that works between machines."""
        with (self.home.private / "master.lock").open("a+") as file:
            fcntl.flock(file, mode)
            yield

    @contextmanager
    def _open(self, connection: Connection, *, writable: bool = False) -> Iterator[None]:
        mode = fcntl.LOCK_EX if writable else fcntl.LOCK_SH
        with self._master_lock(mode), attached(connection, self._master, writable=writable):
            yield

    @contextmanager
    def _glance(self) -> Iterator[Connection]:
        with borrowed() as connection, self._open(connection):
            yield connection

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            with self._commit_lock:
                yield
        except (OSError, duckdb.OperationalError, duckdb.FatalException) as error:
            raise StorageError(
                f"Could not write the warehouse in {self.home.root}. {in_words(error)}"
            ) from error

    @contextmanager
    def _transaction(self, connection: Connection, *, wipe: bool) -> Iterator[None]:
        """Change the master in one transaction, then publish it."""
        with self._writing():
            if self._is_restored():
                self._adopt()
            with self._open(connection, writable=True):
                versions.format_version(connection)
                connection.begin()
                yield
                versions.renew_commit_id(connection)
                if wipe:
                    versions.ask_for_wipe(connection)
                connection.commit()
                # The copy is of the main file alone, so the log must be folded into it.
                connection.execute("CHECKPOINT store")
                commit_id = versions.commit_id(connection)
            if wipe:
                self._write_anew()
            else:
                published.publish(self.home, self._master, commit_id)
