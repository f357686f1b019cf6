import pytest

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
