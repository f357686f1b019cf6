"""What Dagster loads."""

import dagster as dg

from pricing_assets.defs.assets import assets_of
from pricing_assets.defs.automation import JOBS, input_changes, schedule_of
from pricing_assets.defs.executor import publishing_executor
from pricing_assets.defs.webhook import report_failures
from pricing_assets.subjects import SUBJECTS

defs = dg.Definitions(
    assets=[assets_of(subject, step) for subject in SUBJECTS for step in subject.steps],
    jobs=JOBS,
    schedules=[schedule_of(subject) for subject in SUBJECTS],
    sensors=[input_changes, report_failures],
    executor=publishing_executor,
)


def job_named(name: str) -> dg.JobDefinition:
    """For `pricing run`: Dagster rebuilds a job from the name of a module-level function."""
    return defs.resolve_job_def(name)
