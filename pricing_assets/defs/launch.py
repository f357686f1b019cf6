"""Running a job in this process, as `pricing run` does."""

from collections.abc import Mapping, Sequence
from typing import Any

import dagster as dg

from pricing_assets.defs import tags
from pricing_assets.defs.assets import asset_keys
from pricing_assets.defs.automation import job_name
from pricing_assets.defs.instance import fail_dead_runs, open_instance, sync_partitions
from pricing_assets.defs.webhook import failure_reason
from pricing_assets.pipeline.project import Project
from pricing_assets.pipeline.step import Step
from pricing_assets.pipeline.subject import Subject


def run_steps(
    project: Project,
    subject: Subject,
    name: str,
    steps: Sequence[Step],
    overrides: Mapping[str, Any],
    forced: bool,
) -> str | None:
    """Build and publish steps of one partition. Returns the reason if the run fails."""
    ops = {
        step.name: {
            "config": {k: v for k, v in overrides.items() if k in step.settings.model_fields}
        }
        for step in steps
    }
    with open_instance(project.home) as instance:
        fail_dead_runs(instance, project.home)
        sync_partitions(instance, project)
        result = dg.execute_job(
            dg.build_reconstructable_job(
                "pricing_assets.definitions", "job_named", (job_name(subject),)
            ),
            instance,
            run_config={"ops": ops, "loggers": {"console": {"config": {"log_level": "CRITICAL"}}}},
            tags={tags.PARTITION: name} | ({tags.FORCED: "true"} if forced else {}),
            asset_selection=asset_keys(steps),
        )
    if result.success:
        return None
    failures = [event for event in result.all_events if event.is_run_failure]
    return failure_reason(failures[-1]) if failures else "The run was canceled."
