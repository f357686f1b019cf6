import dataclasses
import os

import pytest

from pricing_assets.algorithms import cores
from pricing_assets.errors import UserError
from pricing_assets.inputs import files
from pricing_assets.pipeline import fingerprints
from pricing_assets.pipeline.scratch import scratch_folder
from pricing_assets.pipeline.update import updating
from pricing_assets_tests import toy

BOTH = ["load", "add_up"]


@pytest.fixture
def root(tmp_path):
    for city in "ab":
        toy.drop(tmp_path, city, 3)
        toy.run(tmp_path, city)
    return tmp_path


def test_saving_the_same_content_or_a_lock_file_changes_nothing(root):
    toy.drop(root, "a", 3)
    for name in ("~$count.txt", ".count.txt", "count.txt.part", "notes.txt"):
        toy.drop(root, "a", 9, name)
    assert toy.stale(root, "a") == []


def test_new_content_is_noticed_even_with_the_old_size_and_time(root):
    before = (root / "listings/a/count.txt").stat()
    os.utime(toy.drop(root, "a", 4), ns=(before.st_atime_ns, before.st_mtime_ns))
    assert (toy.stale(root, "a"), toy.stale(root, "b")) == (BOTH, [])


def test_unchanged_files_are_not_hashed_again(root, monkeypatch):
    hashed = []
    monkeypatch.setattr(files, "_digest", lambda path: hashed.append(path.name) or "new")
    toy.drop(root, "a", 1, "count2.txt")
    assert toy.stale(root, "a") == BOTH
    assert hashed == ["count2.txt"]


def test_a_setting_makes_only_its_step_and_partition_stale(root):
    (root / "pricing.toml").write_text("[cities.a]\nscale = 2\n[cities.b]\nscale = 1")
    assert (toy.stale(root, "a"), toy.stale(root, "b")) == (["add_up"], [])
    toy.run(root, "a", [toy.add_up])
    assert toy.published(root) == {"a": (3, 6), "b": (3, 3)}


def test_new_code_makes_everything_stale(root, monkeypatch):
    monkeypatch.setattr(fingerprints, "code_version", lambda subject: "other")
    assert toy.stale(root, "a") == BOTH


def test_building_one_step_leaves_what_follows_it_stale(root):
    toy.drop(root, "a", 5)
    toy.run(root, "a", [toy.add_up])  # on the old rows
    assert toy.stale(root, "a") == BOTH
    toy.run(root, "a", [toy.load])
    assert toy.stale(root, "a") == ["add_up"]


def test_a_runs_own_settings_last_until_the_next_refresh(root):
    toy.run(root, "a", [toy.add_up], scale=10)
    assert toy.published(root)["a"] == (3, 30)
    assert toy.stale(root, "a") == ["add_up"]


def test_a_step_whose_upstream_was_never_built_says_so(root):
    toy.drop(root, "c", 1)
    with pytest.raises(UserError, match="total needs raw_numbers"):
        toy.run(root, "c", [toy.add_up])


def test_a_file_that_grows_while_it_is_read_publishes_nothing(root):
    def load_while_saving(run, settings):
        toy.load.function(run, settings)
        toy.drop(root, "a", 50)

    toy.drop(root, "a", 5)
    with pytest.raises(UserError, match=r"count\.txt changed while it was read"):
        toy.run(root, "a", [dataclasses.replace(toy.load, function=load_while_saving)])
    assert toy.published(root)["a"] == (3, 3)


def test_folder_checks_report_overdue_and_unused_files(root):
    file = toy.drop(root, "a", 4)
    os.utime(file, (0, file.stat().st_mtime - 200 * 86_400))
    toy.drop(root, "a", 1, "notes.txt")
    toy.stale(root, "a")
    toy.drop(root, "a", 4)  # the same export again is no news
    with updating(toy.project(root), toy.TOY, "a", root, forced=False) as update:
        *_, fresh, used = update.build(toy.load, {}).outcomes
    assert (
        str(fresh) == "Days since a new file arrived: 200 (limit 120). No new numbers have arrived."
    )
    assert (used.passed, used.detail) == (False, "notes.txt")


def test_runs_on_one_machine_share_its_cores(root, monkeypatch):
    monkeypatch.setenv(cores.THREADS_VARIABLE, "8")
    project = toy.project(root)
    with (
        scratch_folder(project.home, "ours") as scratch,
        updating(project, toy.TOY, "a", scratch, forced=False),
    ):
        with scratch_folder(project.home, "another"):
            assert cores.available() == 4
        assert cores.available() == 8
        assert cores.in_parallel(lambda _: cores.available(), range(3)) == [1, 1, 1]
