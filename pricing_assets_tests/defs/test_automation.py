import datetime as dt
import json
import os
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from uuid import uuid4

import dagster as dg
import pytest

from pricing_assets.definitions import defs
from pricing_assets.defs import tags
from pricing_assets.defs.automation import input_changes, schedule_of
from pricing_assets.defs.instance import Status, open_instance
from pricing_assets.defs.launch import run_steps
from pricing_assets.defs.webhook import report_failures
from pricing_assets.home import Home
from pricing_assets.pipeline import execution
from pricing_assets.pipeline.scratch import scratch_folder
from pricing_assets.subjects import CONVERSION, open_project
from pricing_assets_tests.product import MARKET, pricing, small_market


@pytest.fixture
def instance(home, monkeypatch):
    monkeypatch.setattr("os.environ", dict(os.environ))
    with open_instance(Home(home)) as opened:
        yield opened


@pytest.fixture
def wait(monkeypatch):
    """Moves the clock on."""

    def move(seconds):
        before = time.time
        monkeypatch.setattr(time, "time", lambda: before() + seconds)

    return move


def sense(instance):
    context = dg.build_sensor_context(instance_ref=instance.get_ref(), definitions=defs)
    return input_changes.evaluate_tick(context).run_requests


def tick(instance):
    context = dg.build_schedule_context(
        instance, dt.datetime(2030, 1, 1, 5), repository_def=defs.get_repository_def()
    )
    return schedule_of(CONVERSION).evaluate_tick(context).run_requests


def assets(request):
    return {key.path[0] for key in request.asset_selection}


def record(instance, request, status, **more_tags):
    run = dg.DagsterRun(
        request.job_name, str(uuid4()), tags=request.tags | more_tags, status=status
    )
    return instance.add_run(run)


def change_booking_value(home, value):
    settings = home / "pricing.toml"
    settings.write_text(
        settings.read_text().replace("booking_value = ", f"booking_value = {value} #")
    )


def test_a_new_folder_runs_once_it_has_stopped_changing(home, instance, wait):
    small_market(home, "new")
    assert sense(instance) == []
    assert set(instance.get_dynamic_partitions("market")) == {"new", MARKET}
    wait(11)
    [request] = sense(instance)
    assert (request.partition_key, assets(request)) == ("new", {t.name for t in CONVERSION.tables})


def test_a_setting_runs_only_what_it_affects(home, instance, wait):
    change_booking_value(home, 50)
    wait(11)
    [request] = sense(instance)
    assert assets(request) == {"conversion_forecast", "forecast_terms", "forecast_outcomes"}


def test_the_schedule_follows_the_settings_and_fits_nothing_when_current(home, instance, wait):
    settings = home / "pricing.toml"
    settings.write_text(
        settings.read_text().replace(
            "[automation]", '[automation]\ncron = "30 4 * * 1"\ntimezone = "Asia/Tokyo"'
        )
    )
    schedule = schedule_of(CONVERSION)
    assert (schedule.cron_schedule, schedule.execution_timezone) == ("30 4 * * 1", "Asia/Tokyo")
    wait(11)
    [request] = tick(instance)
    assert assets(request) == {"raw_metrics", "rejected_metrics", "metric_files", "metric_days"}


@pytest.mark.parametrize("status", [Status.FAILURE, Status.SUCCESS])
def test_a_run_that_leaves_the_partition_stale_is_retried_three_times(home, instance, wait, status):
    change_booking_value(home, 50)
    for _ in range(4):
        wait(2000)
        [request] = sense(instance)
        record(instance, request, status)
    wait(100_000)
    assert sense(instance) == []
    assert len(tick(instance)) == 1


def test_a_dead_run_is_failed_and_a_live_one_is_waited_for(home, instance, wait):
    change_booking_value(home, 50)
    wait(60)
    run = record(instance, *sense(instance), Status.STARTED)
    with scratch_folder(Home(home), run.run_id):
        assert sense(instance) == []
        assert not instance.get_run_by_id(run.run_id).is_failure
    sense(instance)
    assert instance.get_run_by_id(run.run_id).is_failure
    wait(11)
    assert len(sense(instance)) == 1


def test_a_refused_run_of_one_asset_does_not_hold_back_the_rest(home, instance, wait):
    small_market(home, "new")
    wait(60)
    [request] = sense(instance)
    only = frozenset([dg.AssetKey("conversion_forecast")])
    refused = request.tags | {tags.REFUSED: "true"}
    instance.add_run(
        dg.DagsterRun(
            "job", str(uuid4()), tags=refused, status=Status.FAILURE, asset_selection=only
        )
    )
    assert [request.partition_key for request in sense(instance)] == ["new"]


def test_a_canceled_run_publishes_nothing_even_if_the_interrupt_is_lost(
    home, instance, monkeypatch
):
    def cancel_and_build(*arguments):
        [run] = instance.get_runs(limit=1)
        instance.report_run_canceling(run)
        return build(*arguments)

    build, before = execution.build, (home / "pricing.duckdb").resolve()
    monkeypatch.setattr(execution, "build", cancel_and_build)
    run_steps(open_project(Home(home)), CONVERSION, MARKET, CONVERSION.steps[:1], {}, forced=False)
    assert instance.get_runs(limit=1)[0].status == Status.CANCELED
    assert (home / "pricing.duckdb").resolve() == before


def test_launchpad_settings_stand_until_the_schedule(home, instance, wait):
    change_booking_value(home, 50)
    wait(60)
    [request] = sense(instance)
    record(instance, request, Status.SUCCESS, **{tags.OVERRIDDEN: "true"})
    record(instance, request, Status.SUCCESS)  # such as an asset further down
    wait(60)
    assert sense(instance) == []
    assert "conversion_forecast" in assets(*tick(instance))


def test_a_bad_file_is_reported_and_not_retried_until_it_changes(home, instance, wait):
    received = []

    class Hook(BaseHTTPRequestHandler):
        def do_POST(self):
            received.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(204)
            self.end_headers()

    bad = home / "conversion" / MARKET / "metrics-<!here>.csv"
    bad.write_text("ymd,hotel_id\n20230811,1\n")
    with HTTPServer(("127.0.0.1", 0), Hook) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        (home / "pricing.toml").write_text(f'[automation]\nwebhook_url = "{url}"')
        pricing(home, "run", "--market", MARKET, succeeds=False)
        [run] = instance.get_runs(limit=1)
        [failure] = instance.all_logs(run.run_id, dg.DagsterEventType.RUN_FAILURE)
        context = dg.build_run_status_sensor_context(
            "report_failures", failure.dagster_event, instance, run
        )
        report_failures(context.for_run_failure())
    [message] = received
    assert message["partition"] == MARKET and "metrics-&lt;!here&gt;.csv" in message["text"]
    assert message["reason"].startswith(bad.name) and message["reason"].endswith(
        "Nothing was published."
    )

    wait(100_000)
    assert MARKET not in [request.partition_key for request in sense(instance) + tick(instance)]
    bad.write_text("ymd,hotel_id,advertiser_id,n_clickouts,n_bookings\n20230811,1,1,5,0\n")
    assert MARKET in [request.partition_key for request in sense(instance)]
