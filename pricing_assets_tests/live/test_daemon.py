import dagster as dg
import pytest

from pricing_assets.defs.instance import open_instance
from pricing_assets.home import Home
from pricing_assets.subjects import CONVERSION
from pricing_assets_tests.inputs.samples import METRICS, save
from pricing_assets_tests.live.server import eventually, processes_of, serving
from pricing_assets_tests.product import MARKET, pricing, query, small_market

pytestmark = pytest.mark.slow


def markets(home):
    return {name for (name,) in query(home, "SELECT DISTINCT market FROM conversion_forecast")}


def test_dropped_files_and_schedule_ticks_start_runs(home):
    settings = home / "pricing.toml"
    settings.write_text(
        settings.read_text().replace("[automation]", '[automation]\ncron = "* * * * *"')
    )
    with serving(home) as server:
        (small_market(home, "bad") / "metrics.csv").write_text("a,b\n1,2\n")
        small_market(home, "São Paulo's")
        eventually(lambda: "São Paulo's" in markets(home))
        eventually(
            lambda: any(
                "dagster/schedule_name" in run and run["status"] == "SUCCESS"
                for run in server.runs()
            )
        )

        small_market(home, "by hand")
        pricing(home, "run", "--market", "by hand")
        assert markets(home) == {MARKET, "São Paulo's", "by hand"}
        assert [run["status"] for run in server.runs() if run["dagster/partition"] == "bad"] == [
            "FAILURE"
        ]
        assert "already running" in pricing(home, "up", succeeds=False).stderr


def test_killing_up_in_mid_run_leaves_no_process(home):
    with serving(home) as server:
        small_market(home)
        eventually(lambda: server.runs()[0]["status"] == "STARTED")
        assert len(processes_of(home)) >= 5
        server.process.kill()


def test_a_backfill_rebuilds_and_reports_each_partition(home, monkeypatch):
    small_market(home)
    backfill = """mutation {launchPartitionBackfill(backfillParams: {
        assetSelection: [{path: ["conversion_forecast"]}], partitionNames: ["small", "%s"]
    }) {__typename}}"""
    with serving(home) as server:
        server.ask(backfill % MARKET)
        eventually(
            lambda: (
                [r["status"] for r in server.runs() if "dagster/backfill" in r] == ["SUCCESS"] * 2
            )
        )
    monkeypatch.setattr("os.environ", {})
    with open_instance(Home(home)) as instance:
        events = instance.fetch_materializations(dg.AssetKey("conversion_forecast"), 2).records
    shown = {
        (e.partition_key, e.run_id, e.asset_materialization.metadata["dagster/row_count"].value)
        for e in events
    }
    published = """
        SELECT market, run_id, count(*) FROM conversion_forecast
        JOIN meta.builds ON partition_name = market AND step = 'conversion_forecast' GROUP BY ALL
    """
    assert shown == set(query(home, published))


def test_every_kind_of_run_can_be_re_executed_from_the_ui(tmp_path):
    folder = small_market(tmp_path)
    (tmp_path / "pricing.toml").write_text("[automation]\nsettle_seconds = 0")
    (tmp_path / "assets.py").write_text(
        "import dagster as dg\n@dg.asset\ndef mine(bid_plan):\n    print('my own words')"
    )
    again = """mutation {launchRunReexecution(
        reexecutionParams: {parentRunId: "%s", strategy: ALL_STEPS}) {__typename}}"""
    launch = """mutation {launchRun(executionParams: {
        selector: {repositoryLocationName: "pricing_assets.definitions",
                   repositoryName: "__repository__", jobName: "refresh_conversion",
                   assetSelection: [{path: ["bid_plan"]}]},
        runConfigData: {ops: {conversion: {config: {backtest_days: 1}}}},
        executionMetadata: {tags: [{key: "dagster/partition", value: "small"}]}}) {__typename}}"""
    built_by = "SELECT run_id FROM meta.builds WHERE step = 'bid_plan'"
    extra = "SELECT n_clickouts FROM raw_metrics WHERE hotel_id = 'extra'"

    def last_run_after(earlier):
        def finished():
            run = server.runs()[0]
            return run["id"] != earlier and run["status"] in ("SUCCESS", "FAILURE") and run

        run = eventually(finished)
        assert run["status"] == "SUCCESS"
        return run["id"]

    def re_execute(parent):
        answer = server.ask(again % parent)
        assert answer["launchRunReexecution"]["__typename"] == "LaunchRunSuccess"
        child = last_run_after(parent)
        assert query(tmp_path, built_by) == [(child,)]
        return child

    with serving(tmp_path) as server:
        last = re_execute(last_run_after(None))  # the one that `pricing up` starts with
        [printed] = (tmp_path / ".pricing/dagster/storage" / last).rglob("*.out")
        assert "my own words" in printed.read_text()

        for clicks in (7, 9):
            save(folder / "more.csv", [METRICS[0], ["2023-08-05", "extra", "1", clicks, 1]])
            last = last_run_after(last)
        last = re_execute(last)  # the sensor's

        pricing(tmp_path, "forget", "--market", "small", "--file", "more.csv")
        last = re_execute(last_run_after(last))
        assert query(tmp_path, extra) == [(7,)]

        server.ask(launch)
        re_execute(last_run_after(last))
        keys = ", ".join(f'{{path: ["{table.name}"]}}' for table in CONVERSION.tables)
        states = server.ask(
            f'{{assetNodes(assetKeys: [{keys}]) {{staleStatus(partition: "small")}}}}'
        )
        assert {node["staleStatus"] for node in states["assetNodes"]} == {"FRESH"}
