import errno
import os
import random
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager

import duckdb
import pytest

from pricing_assets.errors import UserError
from pricing_assets.pipeline.scratch import clear_dead_runs, live_runs
from pricing_assets_tests import toy
from pricing_assets_tests.product import query
from pricing_assets_tests.support import REPOSITORY


def refresh(root, city, count):
    toy.drop(root, city, count)
    toy.run(root, city)


def python(*arguments, **options):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    return subprocess.Popen(
        [sys.executable, *map(str, arguments)], cwd=REPOSITORY, **pipes, **options
    )


def runs(root, city, first, last):
    return python("-m", "pricing_assets_tests.toy", root, city, first, last)


@contextmanager
def holding(file, read_only, **options):
    """Another process with the file open. Yields a function that runs a query there."""
    script = (
        f"import duckdb, sys; c = duckdb.connect(sys.argv[1], read_only={read_only})\n"
        "for line in sys.stdin: print(c.execute(line).fetchall(), flush=True)"
    )
    with python("-c", script, file, **options) as reader:

        def ask(query):
            print(query, file=reader.stdin, flush=True)
            return reader.stdout.readline().strip()

        yield ask
        reader.kill()  # leaves its write-ahead log behind


def test_partitions_never_mix_and_names_stay_text(tmp_path):
    root, odd = tmp_path / 'it\'s a "home"', "São'; DROP TABLE total; --"
    refresh(root, "a", 3)
    refresh(root, odd, 5)
    refresh(root, "a", 4)
    assert toy.published(root) == {"a": (4, 4), odd: (5, 5)}
    toy.project(root).warehouse.forget(toy.TOY.partition(odd))
    assert toy.published(root) == {"a": (4, 4)}
    assert toy.stale(root, odd) == ["load", "add_up"]


def test_the_published_file_is_read_only_and_carries_the_descriptions(tmp_path):
    refresh(tmp_path, "a", 3)
    assert (tmp_path / "pricing.duckdb").stat().st_mode & 0o777 == 0o444
    with duckdb.connect(tmp_path / "pricing.duckdb", read_only=True) as connection:
        comments = connection.sql(
            "SELECT t.comment, c.comment FROM duckdb_tables() t JOIN duckdb_columns() c "
            "USING (table_oid) WHERE t.table_name = 'total' AND column_name = 'n'"
        )
        assert comments.fetchall() == [("Their count. One row per city.", "The count.")]


@pytest.mark.parametrize("read_only", [True, False])
def test_a_reader_that_stays_through_three_runs_harms_nothing(tmp_path, read_only):
    refresh(tmp_path, "a", 1)
    (tmp_path / "pricing.duckdb").chmod(0o644)  # as root would find it
    with holding(tmp_path / "pricing.duckdb", read_only) as ask:
        assert ask("SELECT n FROM total") == "[(1,)]"
        for count in (2, 3, 4):
            if not read_only:
                ask("DELETE FROM raw_numbers")
            refresh(tmp_path, "a", count)
            with holding(tmp_path / "pricing.duckdb", read_only=True) as ask_anew:
                assert ask_anew("SELECT count(*) FROM raw_numbers") == f"[({count},)]"
        assert ask("SELECT n FROM total") == "[(1,)]"
    assert toy.published(tmp_path) == {"a": (4, 4)}


@pytest.mark.parametrize("read_only", [True, False])
def test_a_duckdb_1_4_client_opens_the_published_file(tmp_path, read_only):
    if not (client := os.environ.get("PRICING_TEST_OLD_DUCKDB")):
        pytest.skip("set PRICING_TEST_OLD_DUCKDB to a folder made by pip install --target")
    refresh(tmp_path, "a", 2)
    refresh(tmp_path, "a", 3)
    (tmp_path / "pricing.duckdb").chmod(0o644)
    with holding(tmp_path / "pricing.duckdb", read_only, env={"PYTHONPATH": client}) as ask:
        assert ask("SELECT version()[:4], n FROM total") == "[('v1.4', 3)]"
        if not read_only:
            ask("DELETE FROM raw_numbers")
        refresh(tmp_path, "a", 4)
    with holding(tmp_path / "pricing.duckdb", True, env={"PYTHONPATH": client}) as ask:
        assert ask("SELECT count(*) FROM raw_numbers") == "[(4,)]"


def test_runs_at_once_for_different_partitions_all_land(tmp_path):
    workers = [runs(tmp_path, city, 1, 5) for city in "ab"]
    assert [worker.communicate()[0].split()[-1] for worker in workers] == ["5", "5"]
    assert toy.published(tmp_path) == {"a": (5, 5), "b": (5, 5)}


def test_runs_at_once_for_one_partition_take_turns(tmp_path):
    toy.drop(tmp_path, "a", 1000)
    script = "import sys, pricing_assets_tests.toy as t\nfor _ in range(4): t.run(sys.argv[1], 'a')"
    workers = [python("-c", script, tmp_path) for _ in range(2)]
    for worker in workers:
        worker.communicate()
    assert [worker.returncode for worker in workers] == [0, 0]
    assert toy.published(tmp_path) == {"a": (1000, 1000)}


def test_a_full_disk_while_publishing_keeps_the_old_file_and_is_repaired(tmp_path, monkeypatch):
    def copy_until_full(source, target):
        target.write_bytes(source.read_bytes()[:5000])
        raise OSError(errno.ENOSPC, "No space left on device")

    refresh(tmp_path, "a", 1)
    with monkeypatch.context() as patch:
        patch.setattr(shutil, "copyfile", copy_until_full)
        with pytest.raises(UserError, match="The disk is full"):
            refresh(tmp_path, "a", 2)
    assert toy.published(tmp_path) == {"a": (1, 1)}
    assert len(list(tmp_path.glob(".pricing/published/*"))) == 1
    toy.project(tmp_path).warehouse.catch_up()
    assert toy.published(tmp_path) == {"a": (2, 2)}


def test_forgetting_that_is_published_late_leaves_no_earlier_copy(tmp_path, monkeypatch):
    for city in "ab":
        refresh(tmp_path, city, 1)
    with monkeypatch.context() as patched, pytest.raises(ZeroDivisionError):
        patched.setattr("pricing_assets.warehouse.published.publish", lambda *_: 1 / 0)
        toy.project(tmp_path).warehouse.forget(toy.TOY.partition("b"))
    toy.project(tmp_path).warehouse.catch_up()
    assert toy.published(tmp_path) == {"a": (1, 1)}
    assert len(list(tmp_path.glob(".pricing/published/*"))) == 1


@pytest.mark.parametrize("megabytes", [2, 6, 10])
def test_a_real_full_disk_loses_nothing(tmp_path, megabytes):
    mount = ["mount", "-t", "tmpfs", "-o", "size=64m", "tmpfs", tmp_path]
    if (
        not sys.platform.startswith("linux")
        or subprocess.run(mount, capture_output=True).returncode
    ):
        pytest.skip("needs the right to mount a small file system")
    try:
        refresh(tmp_path, "a", 1)
        toy.drop(tmp_path, "a", 800_000)  # 6.4 MB, needed twice
        filler = tmp_path / "filler"
        filler.write_bytes(bytes(shutil.disk_usage(tmp_path).free - megabytes * 2**20))
        with pytest.raises(UserError, match="The disk is full"):
            toy.run(tmp_path, "a")
        assert toy.published(tmp_path) == {"a": (1, 1)}
        filler.unlink()
        toy.run(tmp_path, "a")
        assert toy.published(tmp_path) == {"a": (800_000, 800_000)}
    finally:
        subprocess.run(["umount", "--lazy", tmp_path], check=True)


def test_a_newer_format_is_refused_and_left_alone(tmp_path):
    refresh(tmp_path, "a", 1)
    master = tmp_path / ".pricing" / "master.duckdb"
    with duckdb.connect(master) as connection:
        connection.execute("UPDATE meta.warehouse SET format_version = 99")
    before = master.read_bytes()
    with pytest.raises(UserError, match=r"format version 99.*Upgrade"):
        refresh(tmp_path, "a", 2)
    assert master.read_bytes() == before


def test_a_copy_of_the_published_file_is_a_whole_backup(tmp_path):
    refresh(tmp_path / "old", "a", 3)
    toy.drop(tmp_path / "new", "b", 4)
    shutil.copy(tmp_path / "old" / "pricing.duckdb", tmp_path / "new")
    toy.run(tmp_path / "new", "b")
    assert toy.published(tmp_path / "new") == {"a": (3, 3), "b": (4, 4)}


def test_a_backup_put_beside_a_live_master_is_not_overwritten(tmp_path):
    refresh(tmp_path / "home", "a", 3)
    shutil.copy(tmp_path / "home" / "pricing.duckdb", tmp_path / "backup")
    refresh(tmp_path / "home", "a", 4)
    shutil.copytree(tmp_path / "home", tmp_path / "copy")  # turns the link into a file
    refresh(tmp_path / "copy", "a", 5)
    assert toy.published(tmp_path / "copy") == {"a": (5, 5)}
    (tmp_path / "backup").replace(tmp_path / "home" / "pricing.duckdb")
    with pytest.raises(UserError, match="would be lost"):
        refresh(tmp_path / "home", "a", 5)
    assert toy.published(tmp_path / "home") == {"a": (3, 3)}


def test_a_deleted_link_is_put_back_and_a_moved_home_still_works(tmp_path):
    refresh(tmp_path / "old", "a", 3)
    home = (tmp_path / "old").rename(tmp_path / "new")
    assert toy.published(home) == {"a": (3, 3)}
    (home / "pricing.duckdb").unlink()
    toy.project(home).warehouse.catch_up()
    assert toy.published(home) == {"a": (3, 3)}
    assert toy.stale(home, "a") == []


def test_old_copies_are_removed_and_the_master_does_not_keep_growing(tmp_path):
    refresh(tmp_path, "other", 1000)
    sizes = []
    for count in range(50_000, 50_020):
        refresh(tmp_path, "a", count)
        sizes.append((tmp_path / "pricing.duckdb").stat().st_size)
    assert len(list(tmp_path.glob(".pricing/published/*"))) == 2
    assert not list(tmp_path.glob(".pricing/scratch/*/*"))
    assert max(sizes[10:]) <= 1.25 * max(sizes[:10])


@pytest.mark.parametrize("kills", [3, pytest.param(100, marks=pytest.mark.slow)])
def test_kills_in_mid_commit_leave_whole_runs(tmp_path, kills):
    """These runs do little but commit, so nearly every kill strikes the storage code."""
    moments = random.Random(0)
    for first in range(100_000, 100_000 + 1000 * kills, 1000):
        with runs(tmp_path, "a", first, first + 999) as worker:
            announced = [worker.stdout.readline()]  # so the run after a kill has succeeded
            time.sleep(moments.uniform(0, 0.3))
            worker.kill()
            announced += worker.stdout.readlines()
        rows, total = toy.published(tmp_path)["a"]
        assert rows == total >= int(announced[-1])
    refresh(tmp_path, "a", 1)
    clear_dead_runs(toy.project(tmp_path).home)
    assert live_runs(toy.project(tmp_path).home) == set()
    assert not list(tmp_path.glob(".pricing/scratch/*/*"))
    assert len(list(tmp_path.glob(".pricing/published/*"))) <= 2


def test_a_duckdb_1_4_client_reads_every_table_and_view(sample_home):
    if not (client := os.environ.get("PRICING_TEST_OLD_DUCKDB")):
        pytest.skip("set PRICING_TEST_OLD_DUCKDB to a folder made by pip install --target")
    with holding(sample_home / "pricing.duckdb", True, env={"PYTHONPATH": client}) as ask:
        ask("SET enable_progress_bar = false")
        for (name,) in query(sample_home, "SHOW TABLES"):
            counting = f"SELECT count(hash(t)) FROM {name} AS t"
            assert ask(counting) == str(query(sample_home, counting)), name
