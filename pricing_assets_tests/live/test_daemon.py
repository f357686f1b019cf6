import dagster as dg
import pytest

from pricing_assets.defs.instance import open_instance
from pricing_assets.home import Home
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
