"""Dagster shows what is published, whatever becomes of a run."""

import os
import random
import re
import signal

import dagster as dg
import pytest

from pricing_assets.algorithms import cores
from pricing_assets.defs import erasing, materializing, tags
from pricing_assets.pipeline.scratch import scratch_folder
from pricing_assets.pipeline.summary import as_text
from pricing_assets.pipeline.update import Update
from pricing_assets_tests.defs.shop import CITIES, NAMES, hooks, reported

BINS_ONWARDS = {"bins", "bin_sizes", "labels", "summary", "alerts"}


def checks(shop, result):
    events = shop.instance.all_logs(result.run_id, dg.DagsterEventType.ASSET_CHECK_EVALUATION)
    return {e.check_name: e for e in (entry.dagster_event.event_specific_data for entry in events)}


def test_one_asset_with_its_own_settings_rebuilds_and_reports_what_follows(shop):
    assert reported(shop.run(select=["bins"], width=5)) == BINS_ONWARDS
    assert shop.rows("summary") == [(25,)]
    shop.assert_truthful()
    assert shop.shown("summary")["overrides"] == "width = 5"
    assert shop.shown("raw_numbers")["overrides"].startswith("none")


def test_tables_that_were_not_selected_show_as_synced_and_checked(shop):
    result = shop.run(select=["labels"], width=5)  # its sources change too, and are not selected
    assert checks(shop, result)["small"].passed
    assert shop.unsynced() == set()
    shop.run(select=["raw_extras"])  # the same rows again, after a table that has no provenance
    assert shop.unsynced() == set()


def test_a_refresh_selects_all_that_it_reports_and_dagster_records_the_provenance(shop):
    shop.drop("a", 7)
    [request] = shop.sense()
    result = shop.follow(request)
    assert reported(result) == {key.path[0] for key in request.asset_selection}
    for event in result.get_asset_materialization_events():
        assert "dagster/code_version" in event.materialization.tags
    assert shop.unsynced() == set()


def test_looking_back_leaves_alone_what_is_about_today(shop):
    assert reported(shop.run(as_of=1)) == NAMES - {"summary", "alerts"}
    assert (shop.rows("bins"), shop.rows("summary")) == ([(0, 0), (1, 0)], [(9,)])
    assert shop.sense() == []
    shop.follow(*shop.tick())
    assert (len(shop.rows("bins")), shop.unsynced()) == (5, set())


def test_each_event_names_its_partition_and_a_partial_preview_says_so(shop):
    shop.drop("a", 25)
    shop.refresh()
    assert next(iter(shop.shown("raw_numbers").items())) == ("city", "a")
    assert shop.shown("raw_numbers")["preview"].endswith(
        "10 of 25 rows. `pricing sql` has them all."
    )
    assert " rows." not in shop.shown("bin_sizes")["preview"]


def test_a_run_of_one_asset_mends_the_checks_of_all_that_failed(shop):
    assert not shop.run(scale=0).success
    assert checks(shop, shop.run(select=["raw_numbers"]))["small"].passed
    assert {shop.status(table) for table in NAMES} == {"MATERIALIZED"}


def test_a_table_that_is_rebuilt_the_same_rebuilds_nothing_else(shop):
    assert reported(shop.run(select=["raw_numbers"])) == {"raw_numbers"}


def test_any_selection_and_settings_give_the_tables_of_a_full_build(shop):
    choose = random.Random(0)
    for _ in range(8):
        count, extras, width, scale = (choose.randint(1, 4) for _ in range(4))
        shop.drop("a", count)
        shop.drop("a", extras, "extra.txt")
        shop.settings(f"[cities.a]\nwidth = {width}\nscale = {scale}")
        own = choose.choice([{}, {"width": 3}, {"scale": 7}])
        assert shop.run(select=choose.sample(sorted(NAMES), 2), **own).success
        width, scale = own.get("width", width), own.get("scale", scale)
        bins = [n // width for n in range(count)]
        assert shop.rows("labels") == [(n, bins.count(b)) for n, b in enumerate(bins)]
        assert shop.rows("summary") == [(sum(map(bins.count, bins)) * scale + extras,)]
        shop.assert_truthful()
        assert shop.unsynced() == set()


def test_a_late_failure_reports_nothing(shop):
    hooks["summarise"] = lambda: 1 / 0
    shop.drop("a", 7)
    result = shop.run()
    assert not result.success and not reported(result)
    assert len(shop.rows("raw_numbers")) == 5
    shop.assert_truthful()


def test_a_blocking_check_is_recorded_and_nothing_else(shop):
    result = shop.run(select=["bins"], width=1, scale=5000)
    assert not reported(result) and not checks(shop, result)["small"].passed
    assert "summary failed its check" in shop.reason(result)
    shop.assert_truthful()


def test_a_blocking_check_of_a_table_that_was_not_selected_turns_green_again(shop):
    shop.run(select=["raw_numbers"], scale=5000)
    assert checks(shop, shop.run(select=["raw_numbers"]))["small"].passed


def test_dg_materialize_needs_no_resources_and_a_plain_dependant_sees_the_new_rows(shop):
    seen = []

    @dg.asset(deps=["summary"])
    def plain():
        seen.append(len(shop.rows("raw_numbers")))

    shop.drop("a", 7)
    with dg.DagsterInstance.ephemeral() as instance:
        instance.add_dynamic_partitions("city", ["a"])
        assets, selection = [*shop.defs.assets, plain], ["summary", "plain"]
        dg.materialize(assets, instance=instance, partition_key="a", selection=selection)
    assert seen == [7]


def test_settings_are_checked_before_the_first_step(shop, monkeypatch):
    monkeypatch.setattr(Update, "build", lambda *_: pytest.fail("a step ran"))
    assert "The run's settings: `scale` cannot be 0" in shop.reason(shop.run(scale=0))


def test_a_refusal_is_on_the_assets_page_and_goes_with_the_file(shop):
    bad = shop.drop("a", "five", "count2.txt")
    [result] = shop.refresh()
    assert (
        "listings/a: count2.txt is not a number"
        in checks(shop, result)["input_accepted"].description
    )
    assert (shop.status("summary"), shop.sense(), shop.tick()) == ("FAILED", [], [])

    bad.unlink()
    hooks["summarise"] = lambda: pytest.fail("nothing has changed")
    [result] = shop.refresh()
    assert checks(shop, result)["input_accepted"].passed and checks(shop, result)["small"].passed
    assert {shop.status(table) for table in NAMES} == {"MATERIALIZED"}
    assert shop.sense() == []
    shop.assert_truthful()


def test_a_canceled_run_publishes_nothing_even_if_the_interrupt_is_lost(shop):
    hooks["summarise"] = lambda: shop.instance.report_run_canceling(shop.instance.get_runs()[0])
    shop.drop("a", 7)
    assert not reported(shop.run())
    assert len(shop.rows("raw_numbers")) == 5
    shop.assert_truthful()


def test_an_interrupt_during_the_commit_comes_too_late(shop, monkeypatch):
    commit = Update.commit
    monkeypatch.setattr(
        Update, "commit", lambda *given: (os.kill(os.getpid(), signal.SIGINT), commit(*given))
    )
    shop.drop("a", 7)
    assert shop.run().success
    shop.assert_truthful()


def test_an_interrupt_after_the_commit_still_reports_every_table(shop, monkeypatch):
    def interrupt(*_, **__):
        raise dg.DagsterExecutionInterruptedError

    monkeypatch.setattr(dg.AssetExecutionContext, "log_event", interrupt)
    shop.drop("a", 7)
    assert not shop.run(select=["raw_numbers"]).success
    assert len(shop.rows("raw_numbers")) == 7
    shop.assert_truthful()


def test_a_death_between_commit_and_report_is_mended_by_the_sensor(shop, monkeypatch):
    shop.drop("a", 7)
    with monkeypatch.context() as patched:
        patched.setattr(materializing, "report", lambda *_, **__: 1 / 0)
        shop.refresh()
    assert shop.shown("raw_numbers")["dagster/row_count"] == 5
    shop.refresh()
    shop.assert_truthful()
    assert shop.sense() == []


def test_taking_back_the_last_file_clears_the_tables_until_another_comes(shop):
    shop.drop("a", 2, "extra.txt")
    shop.run()
    shop.project.start_forgetting(CITIES.partition("a"), ["count.txt@1"])
    [result] = shop.refresh()
    assert reported(result) == NAMES
    assert set(filter(shop.rows, NAMES)) == {"raw_extras"}
    assert [run.run_id for run in shop.instance.get_runs()] == [result.run_id]
    shop.drop("a", 1)
    shop.refresh()
    assert shop.rows("summary") == [(3,)]


def test_forgetting_finishes_after_a_crash_and_is_applied_once(shop, monkeypatch):
    asked = []
    hooks["count"] = lambda run: asked.extend(run.forgotten)
    shop.project.start_forgetting(CITIES.partition("a"), ["gone.txt@1"])
    shop.drop("a", 1, "gone.txt")
    shop.drop("a", 6)
    with monkeypatch.context() as patched:
        patched.setattr(erasing, "erase", lambda *_: 1 / 0)
        assert not shop.run().success
    assert set(asked) == {"gone.txt@1"}
    asked.clear()

    [result] = shop.refresh()
    assert [run.run_id for run in shop.instance.get_runs()] == [result.run_id]
    assert asked == []
    assert (shop.project.forgetting(CITIES.partition("a")), shop.sense()) == (None, [])
    shop.assert_truthful()


def test_a_trial_waits_for_an_unfinished_forget(shop):
    shop.project.start_forgetting(CITIES.partition("a"), ["gone.txt@1"])
    assert "unfinished `pricing forget`" in shop.reason(shop.run(scale=2))
    [result] = shop.refresh()
    assert result.success and shop.project.forgetting(CITIES.partition("a")) is None


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("import dagster\nimport no_such_thing", "line 2, cannot be loaded.*No module named"),
        ("def (:", "SyntaxError"),
        ("raise SystemExit(3)", "SystemExit"),
        ("import dagster as dg\n@dg.asset\ndef mine(no_such_table): ...", "no_such_table"),
    ],
)
def test_a_broken_assets_file_stops_none_of_our_tables(shop, source, words):
    (shop.root / "assets.py").write_text(source)
    shop.reload()
    assert re.search(words, shop.location.fault)
    assert dg.AssetKey("summary") in shop.defs.resolve_all_asset_keys()


def test_an_own_asset_is_refreshed_when_either_of_its_inputs_is(shop):
    (shop.root / "assets.py").write_text(
        "import dagster as dg\n"
        "@dg.asset\n"
        "def both(raw_numbers, raw_extras):\n"
        "    return len(raw_numbers), len(raw_extras)\n"
    )
    shop.reload()
    shop.drop("a", 2, "extra.txt")
    shop.drop("a", 5, "count.txt")
    [request] = shop.sense()
    assert dg.AssetKey("both") in request.asset_selection
    result = shop.run(tags=request.tags)  # every table is selected, and only some change
    assert result.output_for_node("both") == (5, 2)
    assert "bins" not in reported(result)


def toy_job(executor):
    from pricing_assets.defs.location import load
    from pricing_assets.home import Home
    from pricing_assets_tests.defs.shop import SUBJECTS

    ours = load(Home.find(), SUBJECTS).definitions
    executor = dg.in_process_executor if executor == "in_process" else None
    return dg.Definitions(ours.assets, jobs=ours.jobs, executor=executor).resolve_job_def(
        "refresh_listings"
    )


def test_re_executing_a_failure_builds_on_todays_files_under_the_default_executor(shop):
    def execute(executor, **options):
        job = dg.build_reconstructable_job(__name__, "toy_job", (executor,))
        return dg.execute_job(job, shop.instance, tags={tags.PARTITION: "a"}, **options)

    shop.drop("a", 7)
    hooks["summarise"] = lambda: 1 / 0
    failed = execute("in_process")
    again = dg.ReexecutionOptions.from_failure(failed.run_id, shop.instance)
    second = execute("default", reexecution_options=again)
    assert not failed.success and second.success, shop.reason(second)
    assert len(shop.rows("raw_numbers")) == 7
    shop.assert_truthful()


@pytest.mark.parametrize(
    ("text", "markdown"),
    [
        ("Entire home/apt, 1.5 baths.", "Entire home/apt, 1.5 baths."),
        ("![x](http://a.example/x.png)", "` ![x](http://a.example/x.png) `"),
        ("www.example.com", "` www.example.com `"),
        ("<b>`a`</b>\n# b", "`` <b>`a`</b> # b ``"),
        ("_a_ *b*", "` _a_ *b* `"),
    ],
)
def test_users_text_stays_text_in_markdown(text, markdown):
    assert as_text(text) == markdown


def test_runs_on_one_machine_share_its_cores(shop, monkeypatch):
    monkeypatch.setenv(cores.THREADS_VARIABLE, "8")
    shares = {}

    def measure():
        with scratch_folder(shop.project.home, "another"):
            shares["beside another"] = cores.available()
        shares["alone"] = cores.available()
        shares["in workers"] = cores.in_parallel(lambda _: cores.available(), range(3))

    hooks["summarise"] = measure
    assert shop.run(select=["summary"]).success
    assert shares == {"beside another": 4, "alone": 8, "in workers": [1, 1, 1]}
