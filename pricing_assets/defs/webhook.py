"""Telling someone that a run failed."""

import html
import json
from urllib.request import Request, urlopen

import dagster as dg

from pricing_assets.defs import tags
from pricing_assets.home import Home
from pricing_assets.subjects import open_project

_TIMEOUT_SECONDS = 10


def failure_reason(event: dg.DagsterEvent) -> str:
    """Why a run failed, from its failure event."""
    error = event.job_failure_data.error
    if error and error.cls_name == "Failure":
        return error.message.partition(": ")[2].strip()
    return f"{event.message} {error.message if error else ''}".strip()


@dg.run_failure_sensor(
    monitor_all_code_locations=True,  # runs of `pricing run` belong to none
    minimum_interval_seconds=10,
    default_status=dg.DefaultSensorStatus.RUNNING,
    description="Reports each failed run to `webhook_url`, if pricing.toml sets one.",
)
def report_failures(context: dg.RunFailureSensorContext) -> None:
    url = open_project(Home.find()).configuration.automation.webhook_url
    if url is None:
        return
    run, reason = context.dagster_run, failure_reason(context.failure_event)
    message = {
        # Chat services read angle brackets in `text` as links and mentions.
        "text": html.escape(f"{run.tags.get(tags.LANE, run.job_name)} failed: {reason}", False),
        "partition": run.tags.get(tags.PARTITION),
        "reason": reason,
        "run_id": run.run_id,
    }
    request = Request(url, json.dumps(message).encode(), {"Content-Type": "application/json"})
    urlopen(request, timeout=_TIMEOUT_SECONDS).close()
