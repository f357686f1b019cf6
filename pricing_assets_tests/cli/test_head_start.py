"""A command with one partition to build does so in a fork, while it loads Dagster itself."""

import os
import shutil
import signal
import subprocess
import sys

import dagster as dg
import psutil
import pytest

from benchmarks.commands import PRICING
from pricing_assets.defs.instance import open_instance
from pricing_assets.home import Home
from pricing_assets_tests.live.server import eventually, processes_of
from pricing_assets_tests.product import contents, pricing, query, small_market

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    home = tmp_path_factory.mktemp("built")
    small_market(home)
    with pytest.MonkeyPatch.context() as patched:
        patched.setenv("PRICING_THREADS", "2")
        pricing(home, "run")
    return home


@pytest.fixture
def home(built, tmp_path, monkeypatch):
    monkeypatch.setattr("os.environ", os.environ | {"PRICING_THREADS": "2"})
    return shutil.copytree(built, tmp_path / "home", symlinks=True)


def rebuilding(home):
    """A forced run, once its first step is done."""
    command, named = [*PRICING, "run", "--force"], os.environ | {"PRICING_HOME": str(home)}
    run = subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=named, process_group=0)
    assert any("load_hotels" in line for line in run.stderr)
    return run


def test_the_tables_and_plots_belong_to_dagsters_run(home):
    with open_instance(Home(home)) as instance:
        [run] = instance.get_runs()
        events = instance.all_logs(run.run_id, dg.DagsterEventType.ASSET_MATERIALIZATION)
    assert query(home, "SELECT DISTINCT run_id FROM meta.builds") == [(run.run_id,)]
    shown = [event.asset_materialization.metadata.get("plots") for event in events]
    plots = [plot for each in shown if each for plot in each.value.split("\n\n")]
    assert len(plots) >= 10
    assert all(plot.startswith("![plot](data:image/png;base64,iVBOR") for plot in plots)


def test_a_refusal_comes_back_as_the_runs_reason(home):
    before = contents(home)
    (home / "conversion" / "small" / "metrics-2.csv").write_text("ymd,hotel_id\n20230811,1\n")
    message = pricing(home, "run", succeeds=False).stderr
    assert "metrics-2.csv" in message and "Nothing was published." in message
    assert contents(home) == before


def test_a_file_that_arrives_while_dagster_loads_is_in_the_run(home):
    """The run is tagged with the files that it finds, and the sensor takes those as loaded."""
    folder = home / "conversion" / "small"
    late = "ymd,hotel_id,advertiser_id,n_clickouts,n_bookings\n20230806,late,1,9,1\n"
    (home / "assets.py").write_text(  # which Dagster loads after the fork
        f"import pathlib, time\ntime.sleep(0.5)\n"
        f"pathlib.Path({str(folder / 'metrics-2.csv')!r}).write_text({late!r})"
    )
    pricing(home, "run", "--force")
    assert query(home, "SELECT n_clickouts FROM raw_metrics WHERE hotel_id = 'late'") == [(9,)]


@pytest.mark.parametrize("victim", ["the fork", "the command", "Ctrl-C"])
def test_an_end_before_the_commit_leaves_no_change_and_no_process(home, victim):
    before = (home / "pricing.duckdb").resolve()
    with rebuilding(home) as run:
        [fork] = [c for c in psutil.Process(run.pid).children() if "--force" in c.cmdline()]
        if victim == "Ctrl-C":
            os.killpg(run.pid, signal.SIGINT)
        else:
            (fork if victim == "the fork" else run).kill()
        message = run.stderr.read()
    assert run.returncode and "Traceback" not in message
    assert ("perhaps for lack of memory" in message) == (victim == "the fork")
    eventually(lambda: not processes_of(home), seconds=10)
    assert (home / "pricing.duckdb").resolve() == before
