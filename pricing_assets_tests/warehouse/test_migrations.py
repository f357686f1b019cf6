import shutil
import subprocess
import threading
from dataclasses import replace

import pytest

from pricing_assets.errors import UserError
from pricing_assets.home import Home
from pricing_assets.warehouse import migrations, published
from pricing_assets.warehouse.schema import Column, Partition, Table
from pricing_assets.warehouse.store import Warehouse
from pricing_assets_tests import toy
from pricing_assets_tests.product import query

SECRET = "a title that must go"
A, B = Partition("city", "a"), Partition("city", "b")
TITLE = Column("title", "VARCHAR", "Text.")
TITLES = Table("titles", "Titles.", "title", (), (TITLE, Column("n", "BIGINT", "A count.")))
SHOUTED = Table(
    "shouted",
    "Upper case.",
    "title",
    (),
    (TITLE,),
    view="SELECT city, upper(title) AS title FROM titles",
    sources=(TITLES,),
)


def warehouse(root, *tables):
    return Warehouse(Home(root), {"city": [*toy.TOY.tables, *(tables or [TITLES])]})


def save(root, partition, title, wipe=False):
    for city in "ab":
        if not (root / "listings" / city).exists():
            toy.drop(root, city, 1)
            toy.run(root, city)
    store = warehouse(root)
    with store.draft(partition, root / "spill") as draft:
        with draft.limited_to([], [TITLES]):
            draft.write(TITLES, "SELECT $title AS title, 3 AS n", title=title)
        draft.leaves_no_trace = wipe
        store.commit(draft, {}, "run")


def has_secret(root):
    return any(SECRET.encode() in file.read_bytes() for file in root.rglob("*.duckdb*"))


@pytest.mark.parametrize("whole", [True, False])
def test_forgotten_text_leaves_the_bytes_of_every_file(tmp_path, whole):
    save(tmp_path, A, SECRET)
    save(tmp_path, B, "kept")
    assert has_secret(tmp_path)
    warehouse(tmp_path).forget(A) if whole else save(tmp_path, A, "other", wipe=True)
    assert not has_secret(tmp_path)
    assert query(tmp_path, "SELECT title FROM titles WHERE city = 'b'") == [("kept",)]


def test_a_wipe_that_was_cut_short_is_finished(tmp_path, monkeypatch):
    save(tmp_path, A, SECRET)
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(migrations, "write_anew", lambda *_: exit())
        warehouse(tmp_path).forget(A)
    warehouse(tmp_path).catch_up()
    assert not has_secret(tmp_path)


def test_changed_declarations_keep_every_value(tmp_path):
    save(tmp_path, A, "one")
    wider = replace(TITLES, columns=(Column("new", "DATE", "New."), Column("n", "DOUBLE", "Now.")))
    warehouse(tmp_path, wider).catch_up()
    assert query(tmp_path, "FROM titles") == [("a", None, 3.0, "one")]


def test_a_migration_cut_short_leaves_the_warehouse_as_it_was(tmp_path, monkeypatch):
    save(tmp_path, A, "one")
    before = (tmp_path / ".pricing" / "master.duckdb").read_bytes()
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(published, "flush", lambda _: exit())
        warehouse(tmp_path, TITLES, SHOUTED).catch_up()
    assert (tmp_path / ".pricing" / "master.duckdb").read_bytes() == before
    warehouse(tmp_path, TITLES, SHOUTED).catch_up()
    assert query(tmp_path, "FROM shouted") == [("a", "ONE")]


def test_a_view_shows_a_drafts_rows_of_one_partition(tmp_path):
    save(tmp_path, A, "one")
    save(tmp_path, B, "two")
    with (
        warehouse(tmp_path, TITLES, SHOUTED).draft(A, tmp_path / "spill") as draft,
        draft.limited_to([SHOUTED], [TITLES]),
    ):
        assert draft.rows("FROM shouted") == [("ONE",)]
        draft.write(TITLES, "SELECT 'new' AS title, 1 AS n")
        assert draft.rows("FROM shouted") == [("NEW",)]


def test_a_model_of_another_version_is_not_used(tmp_path):
    save(tmp_path, A, "one")
    with (
        published.reading(Home(tmp_path), A, [replace(TITLES, version=2)]) as tables,
        pytest.raises(UserError, match="`pricing run` builds it again"),
    ):
        tables.rows("FROM titles")


def test_a_copy_without_the_hidden_folder_is_not_taken_for_an_empty_home(tmp_path):
    save(tmp_path / "old", A, "one")
    (tmp_path / "new").mkdir()
    subprocess.run("cp -R -P old/* new/", shell=True, cwd=tmp_path, check=True)
    with pytest.raises(UserError, match=r"copy \.pricing too"):
        toy.run(tmp_path / "new", "a")
    assert not (tmp_path / "new" / ".pricing" / "master.duckdb").exists()


def test_a_lost_master_comes_back_from_the_published_copy(tmp_path):
    save(tmp_path, A, "one")
    (tmp_path / ".pricing" / "master.duckdb").unlink()
    save(tmp_path, B, "two")
    assert sorted(query(tmp_path, "SELECT title FROM titles")) == [("one",), ("two",)]


def test_other_runs_read_the_master_while_a_commit_copies_it(tmp_path, monkeypatch):
    save(tmp_path, A, "one")
    seen, copy = [], shutil.copyfile

    def read():
        with warehouse(tmp_path).reading() as connection:
            seen.extend(connection.sql("SELECT count(*) FROM store.titles").fetchall())

    def copy_after_a_read(source, target):
        reader = threading.Thread(target=read, daemon=True)
        reader.start()
        reader.join(30)
        assert seen == [(2,)]
        copy(source, target)

    monkeypatch.setattr(shutil, "copyfile", copy_after_a_read)
    save(tmp_path, B, "two")
    assert seen == [(2,)]


def test_a_run_that_has_read_stored_rows_does_not_hold_up_another_runs_commit(tmp_path):
    save(tmp_path, A, "one")
    with (
        warehouse(tmp_path).draft(A, tmp_path / "spill") as draft,
        draft.limited_to([TITLES], []),
    ):
        for count in (2, 3):
            assert draft.rows("SELECT title FROM titles") == [("one",)]
            toy.drop(tmp_path, "b", count)
            toy.run(tmp_path, "b")
    assert toy.published(tmp_path)["b"] == (3, 3)
