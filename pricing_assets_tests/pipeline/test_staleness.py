import ast
import dataclasses
import io
import os
import re
import tokenize
from pathlib import Path

import pytest
import xgboost

from pricing_assets.algorithms import cores
from pricing_assets.errors import UserError
from pricing_assets.inputs import files
from pricing_assets.pipeline import fingerprints
from pricing_assets.subjects import LISTINGS, SUBJECTS
from pricing_assets_tests import toy
from pricing_assets_tests.support import REPOSITORY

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


def test_new_code_makes_its_step_stale(root, monkeypatch):
    version = fingerprints.code_version
    monkeypatch.setattr(fingerprints, "code_version", lambda s: version(s) + "!" * bool(s.reads))
    assert toy.stale(root, "a") == ["add_up"]


def test_a_steps_code_is_its_logic_and_sql_without_plots_or_later_topics():
    def files(table):
        step = next(s for s in LISTINGS.steps if table in [t.name for t in s.writes])
        found = fingerprints.logic_files(Path(step.function.__code__.co_filename))
        return {path.relative_to(REPOSITORY / "pricing_assets").as_posix() for path in found}

    bins, loading = files("price_bins"), files("raw_listings")
    assert {"listings/bins/sql/forest_scores.sql", "algorithms/forest/growing.py"} <= bins
    assert not [name for name in bins if name.endswith("plots.py") or "conversion/" in name]
    assert not [name for name in loading if "recommender/" in name or "bins/" in name]


def test_every_data_file_is_part_of_some_steps_code():
    modules = {Path(step.function.__code__.co_filename) for s in SUBJECTS for step in s.steps}
    package = REPOSITORY / "pricing_assets"
    data = {*package.rglob("*.json"), *package.rglob("*.toml")}
    assert data and data <= set().union(*map(fingerprints.logic_files, modules))


def test_only_comments_and_docstrings_are_left_out_of_a_code_version():
    """Python's own parser says what those are."""
    for path in (REPOSITORY / "pricing_assets").rglob("*.py"):
        source = path.read_text()
        nodes = (node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Expr))
        docstrings = {node.lineno for node in nodes if isinstance(node.value, ast.Constant)}
        code = [
            token.string
            for token in tokenize.generate_tokens(io.StringIO(source).readline)
            if token.type != tokenize.COMMENT
            and not (token.string.startswith('"""') and token.start[0] in docstrings)
        ]
        kept = fingerprints.without_remarks(source)
        assert "".join(kept.split()) == "".join("".join(code).split()), path


def test_a_new_release_of_a_library_makes_the_steps_that_use_it_stale(monkeypatch):
    def versions():
        fingerprints._version.cache_clear()
        return {step.name: fingerprints.code_version(step) for step in LISTINGS.steps}

    before, release = versions(), fingerprints._release
    with monkeypatch.context() as patched:
        patched.setattr(fingerprints, "_release", lambda n: release(n) + ["new"] * (n == "xgboost"))
        changed = {name for name, version in versions().items() if version != before[name]}
    assert "fit_price_model" in changed and "load_listings" not in changed
    assert versions() == before and release("xgboost") == ["xgboost", xgboost.__version__]


def test_every_import_of_the_package_is_of_the_form_that_code_versions_follow():
    for path in (REPOSITORY / "pricing_assets").rglob("*.py"):
        assert not re.search(r"^ *(import pricing_assets|from \.)", path.read_text(), re.M), path


def test_a_file_that_gives_the_same_rows_rebuilds_nothing_further(root):
    toy.drop(root, "a", "03")
    assert toy.run(root, "a", []).built == [toy.load]
    assert toy.stale(root, "a") == []


def test_a_runs_own_settings_last_until_the_next_refresh(root):
    toy.run(root, "a", [toy.add_up], scale=10)
    assert toy.published(root)["a"] == (3, 30)
    assert toy.stale(root, "a") == ["add_up"]


def test_a_file_that_grows_while_it_is_read_publishes_nothing(root):
    def load_while_saving(run, settings):
        toy.load.function(run, settings)
        toy.drop(root, "a", 50)

    toy.drop(root, "a", 5)
    steps = (dataclasses.replace(toy.load, function=load_while_saving), toy.add_up)
    with pytest.raises(UserError, match=r"count\.txt changed while it was read"):
        toy.run(root, "a", subject=dataclasses.replace(toy.TOY, steps=steps))
    assert toy.published(root)["a"] == (3, 3)


def test_folder_checks_report_overdue_and_unused_files(root):
    file = toy.drop(root, "a", 4)
    os.utime(file, (0, file.stat().st_mtime - 200 * 86_400))
    toy.drop(root, "a", 1, "notes.txt")
    toy.stale(root, "a")
    toy.drop(root, "a", 4)  # the same export again is no arrival
    _, used, fresh = toy.run(root, "a").folder_outcomes()
    assert (
        str(fresh) == "Days since a new file arrived: 200 (limit 120). No new numbers have arrived."
    )
    assert (used.passed, used.detail) == (False, "notes.txt")


@pytest.mark.parametrize(
    "limits",
    [
        {"a/cpu.max": "150000 100000", "a/b/cpu.max": "max 100000", "memory.max": "2000000000"},
        {
            "cpu/cpu.cfs_quota_us": "150000",
            "cpu/cpu.cfs_period_us": "100000",
            "memory/memory.limit_in_bytes": "2000000000",
        },
        {  # a systemd service under cgroup v1
            "cpu/cpu.cfs_quota_us": "-1",
            "cpu/cpu.cfs_period_us": "100000",
            "cpu/slice/x.service/cpu.cfs_quota_us": "15000",
            "cpu/slice/x.service/cpu.cfs_period_us": "10000",
            "memory/slice/memory.limit_in_bytes": "2000000000",
        },
    ],
)
def test_a_containers_limits_hold(tmp_path, monkeypatch, limits):
    own = "4:memory:/slice/x.service\n3:cpu,cpuacct:/slice/x.service\n0::/a/b\n"
    for name, text in (limits | {"own": own}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.delenv(cores.THREADS_VARIABLE, raising=False)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    monkeypatch.setattr(cores, "_CONTROL_GROUPS", tmp_path)
    monkeypatch.setattr(cores, "_OWN_GROUPS", tmp_path / "own")
    monkeypatch.setattr(cores, "_groups", cores._groups.__wrapped__)
    assert (cores.total(), cores.memory(), cores.concurrent_runs()) == (2, 2_000_000_000, 1)
