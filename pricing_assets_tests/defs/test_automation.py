import shutil
import time
from uuid import uuid4

import dagster as dg
import pytest

from pricing_assets.defs import erasing, tags
from pricing_assets.errors import StorageError, UserError
from pricing_assets.pipeline.scratch import scratch_folder
from pricing_assets.pipeline.update import Update
from pricing_assets_tests.defs.shop import CITIES, MARKETS, NAMES, hooks, reported
from pricing_assets_tests.inputs.samples import save

Status = dg.DagsterRunStatus


def assets(request):
    return {key.path[0] for key in request.asset_selection}


def add_run(shop, status, run_tags):
    return shop.instance.add_run(dg.DagsterRun("job", str(uuid4()), tags=run_tags, status=status))


def test_a_new_folder_runs_once_it_has_stopped_changing(shop, monkeypatch):
    (shop.root / "pricing.toml").write_text("")
    shop.drop("b", 1)
    assert shop.sense() == []
    assert set(shop.instance.get_dynamic_partitions("city")) == {"a", "b"}
    monkeypatch.setattr(time, "time", lambda now=time.time: now() + 11)
    [request] = shop.sense()
    assert (request.partition_key, assets(request)) == ("b", NAMES)


def test_a_setting_runs_only_what_it_affects(shop):
    shop.settings("[cities.a]\nscale = 2")
    [request] = shop.sense()
    assert assets(request) == reported(shop.follow(request)) == {"summary", "alerts"}
    assert shop.sense() == []


def test_a_tick_keys_each_partition_and_only_checks_a_current_one(shop):
    shop.drop("b", 1)
    current, new = shop.tick()
    assert (current.run_key, new.run_key) == ("a", "b")
    result = shop.follow(current)
    assert not reported(result)
    assert "fresh" in {check.check_name for check in result.get_asset_check_evaluations()}


def test_a_schedule_can_be_called_with_only_an_instance(shop):
    shop.drop("b", 1)
    schedule = shop.defs.resolve_schedule_def("listings_schedule")
    requests = schedule(dg.build_schedule_context(shop.instance))
    assert [request.partition_key for request in requests] == ["a", "b"]


def test_dagster_judges_the_cron(shop):
    shop.settings('cron = "@daily"\ntimezone = "Asia/Tokyo"')
    shop.reload()
    schedule = shop.defs.resolve_schedule_def("listings_schedule")
    assert (schedule.cron_schedule, schedule.execution_timezone) == ("@daily", "Asia/Tokyo")
    for cron in ("0 5 * * 5L", "0 25 * * *", "daily"):
        shop.settings(f'cron = "{cron}"')
        shop.reload()
        with pytest.raises(UserError, match="`cron` cannot be"):
            shop.sense()


def test_each_subject_is_overdue_after_its_own_days(shop):
    shop.settings("listings_overdue_days = 7\nconversion_overdue_days = 3")
    shop.reload()
    graph = shop.defs.resolve_asset_graph()
    policies = [graph.get(dg.AssetKey(s.arrivals.name)).freshness_policy for s in (CITIES, MARKETS)]
    assert [policy.warn_window.days for policy in policies] == [7, 3]
    [fresh] = (e for e in shop.run().get_asset_check_evaluations() if e.check_name == "fresh")
    assert fresh.metadata["at_most"].value == 7


def test_launchpad_settings_stand_until_the_schedule(shop):
    shop.run(select=["summary"], scale=3)
    assert (shop.rows("summary"), shop.sense()) == ([(27,)], [])
    shop.follow(*shop.tick())
    assert shop.rows("summary") == [(9,)]


def test_a_refused_trial_leaves_the_standing_one(shop):
    shop.run(select=["summary"], scale=3)
    assert not shop.run(select=["summary"], scale=0).success
    shop.refresh()
    assert (shop.rows("summary"), shop.status("summary")) == ([(27,)], "MATERIALIZED")
    assert shop.sense() == []


def test_the_schedule_fills_a_wiped_asset(shop):
    shop.instance.wipe_assets([dg.AssetKey("bins")])
    shop.follow(*shop.tick())
    assert (shop.status("bins"), shop.unsynced()) == ("MATERIALIZED", set())
    shop.assert_truthful()


def test_bad_launchpad_settings_do_not_hold_back_new_files(shop):
    shop.drop("a", 7)
    shop.run(scale=0)
    shop.refresh()
    assert len(shop.rows("raw_numbers")) == 7


def test_a_bug_is_left_to_the_schedule_and_a_full_disk_is_retried(shop, monkeypatch):
    def commit(update, run_id, commit=Update.commit):
        if faults:
            raise StorageError(faults.pop())
        commit(update, run_id)

    hooks["summarise"] = lambda: 1 / 0
    shop.drop("a", 7)
    shop.refresh()
    assert shop.sense() == []

    hooks.clear()
    faults = ["No space left on device"] * 2
    monkeypatch.setattr(Update, "commit", commit)
    monkeypatch.setattr("pricing_assets.defs.materializing._RETRY_SECONDS", (0, 0))
    assert shop.follow(*shop.tick()).success and not faults
    shop.assert_truthful()


def test_a_partition_whose_folder_is_gone_is_rebuilt_after_an_upgrade(shop):
    shutil.rmtree(shop.root / "listings")
    assert [request.partition_key for request in shop.sense()] == ["a"]
    [warning] = shop.project.overlooked(CITIES)
    assert "If you renamed the folder" in warning


def test_only_our_dead_runs_are_failed(shop):
    ours = {tags.SUBJECT: "listings", tags.PARTITION: "a"}
    live, killed = (add_run(shop, Status.STARTED, ours) for _ in range(2))
    done, foreign = add_run(shop, Status.SUCCESS, ours), add_run(shop, Status.STARTED, {})
    for run in (killed, done):
        (shop.root / ".pricing/scratch/machine" / run.run_id).mkdir(parents=True)
    shop.drop("a", 7)
    with scratch_folder(shop.project.home, live.run_id):
        assert shop.sense() == []
    after = [
        shop.instance.get_run_by_id(run.run_id).status for run in (live, killed, done, foreign)
    ]
    assert after == [Status.STARTED, Status.FAILURE, Status.SUCCESS, Status.STARTED]


def test_only_our_partition_keys_are_removed(shop):
    shop.instance.add_dynamic_partitions("city", ["theirs", "shared"])
    folders = [shop.drop(name, 1).parent for name in ("ours", "shared")]
    shop.sense()
    for folder in folders:
        shutil.rmtree(folder)
    shop.sense()
    assert set(shop.instance.get_dynamic_partitions("city")) == {"a", "theirs", "shared"}


def test_erasing_a_partitions_history_leaves_no_trace_and_the_others_whole(shop):
    shop.drop("b", 1)
    shop.drop("b", 1, "s3cret.txt")  # a check names it
    shop.run("b")
    spilled = shop.root / ".pricing" / "scratch" / "host" / "killed" / "spill"
    spilled.mkdir(parents=True)
    erasing.erase(shop.instance, shop.project, CITIES, "b")
    assert not spilled.exists()
    files = [path for path in (shop.root / ".pricing/dagster").rglob("*") if path.is_file()]
    assert not [path for path in files if b"s3cret" in path.read_bytes()]
    latest = shop.instance.get_latest_materialization_event(dg.AssetKey("summary"))
    assert latest.asset_materialization.partition == "a"


def test_erasing_removes_what_a_terminated_run_reported_last(shop):
    for city, preview in (("a", "kept"), ("b", "s3cret")):
        event = dg.AssetMaterialization("summary", None, {"preview": preview}, city)
        shop.instance.report_runless_asset_event(event)
    erasing.erase(shop.instance, shop.project, CITIES, "b")
    files = [path for path in (shop.root / ".pricing/dagster").rglob("*") if path.is_file()]
    assert not [path for path in files if b"s3cret" in path.read_bytes()]
    assert shop.shown("summary") == {"preview": "kept"}


def test_erasing_removes_what_users_assets_stored_and_printed(shop):
    (shop.root / "assets.py").write_text(
        "import dagster as dg\n"
        "@dg.asset(partitions_def=dg.DynamicPartitionsDefinition(name='city'))\n"
        "def each(context, summary):\n"
        "    print(name := 's3cret' * (context.partition_key == 'b'))\n"
        "    return name\n"
        "@dg.asset\n"
        "def whole(summary):\n"
        "    print('s3cret')\n"
        "    return 's3cret'\n"
    )
    shop.reload()
    shop.drop("b", 1)
    assert shop.follow(*shop.sense()).success
    assert shop.run("a", select=["summary", "each", "whole"]).success
    save(shop.root / ".pricing/logs/daemon.log", "s3cret")
    erasing.erase(shop.instance, shop.project, CITIES, "b")
    files = [path for path in (shop.root / ".pricing").rglob("*") if path.is_file()]
    assert not [path for path in files if b"s3cret" in path.read_bytes()]
    assert shop.root / ".pricing/dagster/storage/each/a" in files


def test_old_runs_go_but_not_those_that_describe_published_tables(shop):
    [first], foreign = shop.instance.get_runs(), add_run(shop, Status.SUCCESS, {})
    _, last = (shop.run(select=["summary"]) for _ in range(2))
    shop.settings("keep_runs_days = 1e-9")
    erasing.prune(shop.instance, shop.project, CITIES, "a")
    assert {run.run_id for run in shop.instance.get_runs()} == {
        run.run_id for run in (first, foreign, last)
    }
    shop.assert_truthful()
