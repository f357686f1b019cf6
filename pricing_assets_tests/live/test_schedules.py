"""The real daemon, with only its schedules and the webhook switched on."""

import os
import sys
from collections import Counter

import dagster as dg
import pytest

from pricing_assets.cli.services import Services
from pricing_assets.conversion.simulate import Scenario, write_market
from pricing_assets.defs.instance import open_instance
from pricing_assets.home import Home
from pricing_assets.listings.simulation.city import write_city
from pricing_assets_tests.live.server import eventually
from pricing_assets_tests.product import query
from pricing_assets_tests.webhook import webhook

# The module that the daemon loads. A sensor that is left out cannot do the schedules' work.
LOCATION = """
import dagster as dg
from pricing_assets.defs.location import load
from pricing_assets.home import Home
from {} import SUBJECTS

def without_the_sensor(ours):
    sensors = [sensor for sensor in ours.sensors if sensor.name != "input_changes"]
    return dg.Definitions(ours.assets, ours.schedules, sensors, ours.jobs, executor=ours.executor)

defs = without_the_sensor(load(Home.find(), SUBJECTS).definitions)
"""


def toy_files(home):
    for folder in ("listings", "conversion"):
        for name, count in {"a": "3", "b": "4", "broken": "x"}.items():
            (home / folder / name).mkdir(parents=True)
            (home / folder / name / "count.txt").write_text(count)
    return "pricing_assets_tests.defs.shop", "summary", "market_summary"


def real_files(home):
    for seed, name in enumerate(("a", "b", "broken")):
        city = write_city(home / "listings" / name, 300, seed)
        write_market(home / "conversion" / name, seed, Scenario(n_hotels=12, n_days=5))
    city.write_text("id,latitude,room_type\n1,2,x\n")
    (home / "conversion/broken/metrics.csv").write_text("ymd,hotel_id\n20230811,1\n")
    return "pricing_assets.subjects", "price_recommendations", "conversion_forecast"


@pytest.mark.slow
@pytest.mark.parametrize("write", [toy_files, real_files])
def test_schedules_refresh_all_and_each_failure_is_sent_once(tmp_path, monkeypatch, write):
    monkeypatch.setattr("os.environ", dict(os.environ))
    module, cities, markets = write(tmp_path)
    (tmp_path / "location.py").write_text(LOCATION.format(module))
    with (
        webhook(500, 302) as (url, accepted),
        open_instance(Home(tmp_path)) as instance,
        Services(tmp_path / "logs") as services,
    ):
        settings = f'cron = "* * * * *"\nsettle_seconds = 0\nwebhook_url = "{url}"'
        (tmp_path / "pricing.toml").write_text(f"[automation]\n{settings}")
        daemon = [sys.executable, "-m", "dagster._daemon", "run", "-f", tmp_path / "location.py"]
        services.start("daemon", daemon, env=os.environ)

        def finished():
            runs = [run for run in instance.get_runs() if run.is_finished]
            return {(run.tags["pricing/partition"], run.is_success) for run in runs}

        eventually(lambda: len(finished()) >= 6 and len(accepted) >= 2, seconds=400)
        failed = instance.get_runs(dg.RunsFilter(statuses=[dg.DagsterRunStatus.FAILURE]))
        assert finished() == {
            (f"{column} {name}", name != "broken")
            for column in ("city", "market")
            for name in ("a", "b", "broken")
        }
    assert Counter(m["run_id"] for m in accepted) == {run.run_id: 1 for run in failed}
    assert len(failed) == 2
    for column, table in (("city", cities), ("market", markets)):
        names = query(tmp_path, f"SELECT DISTINCT {column} FROM {table} ORDER BY 1")
        assert names == [("a",), ("b",)]
