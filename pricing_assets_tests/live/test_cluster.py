import shutil

import pytest

from pricing_assets_tests.live.server import eventually, processes_of, serving
from pricing_assets_tests.product import contents, pricing, query, small_market

pytestmark = pytest.mark.slow


def test_two_workers_build_what_a_local_run_does_and_survive_a_kill(sample_home, tmp_path):
    pytest.importorskip("dagster_celery", reason="needs the cluster extra")
    if not shutil.which("redis-server"):
        pytest.skip("needs Redis and Postgres")
    home = tmp_path / "shared"
    pricing(home, "init")
    with serving(home, "--workers", "2") as server:
        eventually(lambda: [run["status"] for run in server.runs()] == ["SUCCESS"] * 2)
        assert all("dagster-celery/task_id" in run for run in server.runs())
        assert contents(home) == contents(sample_home)

        small_market(home)
        eventually(lambda: server.runs()[0]["status"] == "STARTED")
        workers = [p for p in processes_of(home) if "dagster_celery.app" in p.cmdline()]
        assert len(workers) == 4  # each with its pool process
        for worker in workers:
            worker.kill()
        assert contents(home) == contents(sample_home)

        eventually(lambda: [run["status"] for run in server.runs()[:2]] == ["SUCCESS", "FAILURE"])
        assert query(home, "SELECT count(DISTINCT market) FROM conversion_forecast") == [(2,)]
