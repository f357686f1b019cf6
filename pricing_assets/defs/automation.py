"""Jobs, schedules and the sensor that keep the tables current."""

import time
from collections.abc import Iterator, Sequence
from itertools import takewhile

import dagster as dg

from pricing_assets.defs import tags
from pricing_assets.defs.assets import asset_keys
from pricing_assets.defs.instance import Status, fail_dead_runs, sync_partitions
from pricing_assets.errors import UserError
from pricing_assets.home import Home
from pricing_assets.pipeline.configuration import Automation
from pricing_assets.pipeline.project import Plan, Project
from pricing_assets.pipeline.step import Step
from pricing_assets.pipeline.subject import Subject
from pricing_assets.pipeline.update import arrivals_step
from pricing_assets.subjects import SUBJECTS, open_project
from pricing_assets.warehouse.schema import Partition

# The sensor's waits between tries after a crash or a full disk. Later tries are the schedule's.
_RETRY_SECONDS = (10, 120, 1800)
_RUNS_LOOKED_AT = 30
_UNDER_WAY = [Status.QUEUED, Status.STARTING, Status.STARTED, Status.CANCELING]


def job_name(subject: Subject) -> str:
    return f"refresh_{subject.name}"


JOBS = [
    dg.define_asset_job(
        job_name(subject),
        selection=asset_keys(subject.steps),
        description=f"Builds one {subject.partition_column}'s tables and publishes all or none.",
    )
    for subject in SUBJECTS
]


@dg.sensor(
    jobs=JOBS,
    minimum_interval_seconds=5,
    default_status=dg.DefaultSensorStatus.RUNNING,
    description="Rebuilds what new files or settings affect, once they have stopped changing.",
)
def input_changes(context: dg.SensorEvaluationContext) -> Iterator[dg.RunRequest]:
    project = open_project(Home.find())
    fail_dead_runs(context.instance, project.home)
    project.warehouse.catch_up()
    sync_partitions(context.instance, project)
    for subject in SUBJECTS:
        for name in _ready(context.instance, project, subject):
            plan = project.plan(subject, name)
            if plan.stale and _is_due(_attempts(context.instance, subject.partition(name), plan)):
                yield _request(subject, name, plan.stale, plan.state)


def schedule_of(subject: Subject) -> dg.ScheduleDefinition:
    try:
        automation = open_project(Home.find()).configuration.automation
    except UserError:  # the UI must still load; every tick and run reports the mistake
        automation = Automation()

    @dg.schedule(
        name=f"{subject.name}_schedule",
        job=JOBS[SUBJECTS.index(subject)],
        cron_schedule=automation.cron,
        execution_timezone=automation.timezone,
        default_status=dg.DefaultScheduleStatus.RUNNING,
        description="Checks that new files keep arriving, and rebuilds what is stale.",
    )
    def refresh(context: dg.ScheduleEvaluationContext) -> Iterator[dg.RunRequest]:
        project = open_project(Home.find())
        sync_partitions(context.instance, project)
        for name in _ready(context.instance, project, subject):
            plan = project.plan(subject, name)
            if not _was_refused(_attempts(context.instance, subject.partition(name), plan)):
                # Loading reads no unchanged file, and it carries the freshness check.
                steps = [arrivals_step(subject), *plan.stale]
                yield _request(subject, name, steps, plan.state).with_replaced_attrs(run_key=name)

    return refresh


def _ready(instance: dg.DagsterInstance, project: Project, subject: Subject) -> list[str]:
    """The partitions that have settled and have no run under way."""
    busy = {
        run.tags.get(tags.LANE) for run in instance.get_runs(dg.RunsFilter(statuses=_UNDER_WAY))
    }
    return [
        name
        for name in subject.folders(project.home)
        if str(subject.partition(name)) not in busy and project.has_settled(subject, name)
    ]


def _attempts(instance: dg.DagsterInstance, partition: Partition, plan: Plan) -> list[dg.RunRecord]:
    """The runs that bear on a plan, newest first, back to when the inputs last changed.

    A run that left stale steps out says nothing about them, nor does one that failed on settings
    of its own.
    """

    def bears(run: dg.DagsterRun) -> bool:
        if tags.OVERRIDDEN in run.tags:
            return run.is_success
        return not run.asset_selection or run.asset_selection >= set(asset_keys(plan.stale))

    in_lane = dg.RunsFilter(tags={tags.LANE: str(partition)})
    records = instance.get_run_records(in_lane, limit=_RUNS_LOOKED_AT)
    since = takewhile(lambda record: record.dagster_run.tags.get(tags.STATE) == plan.state, records)
    return [record for record in since if bears(record.dagster_run)]


def _was_refused(attempts: Sequence[dg.RunRecord]) -> bool:
    return bool(attempts) and tags.REFUSED in attempts[0].dagster_run.tags


def _is_due(attempts: Sequence[dg.RunRecord]) -> bool:
    """Whether the sensor should run a stale partition, given the runs on the same inputs."""
    if not attempts:
        return True
    runs = [record.dagster_run for record in attempts]
    # Someone's choice to cancel, or to try other settings, stands until the schedule.
    is_chosen = runs[0].status == Status.CANCELED or any(tags.OVERRIDDEN in r.tags for r in runs)
    if is_chosen or _was_refused(attempts):
        return False
    # A success can leave the partition stale too, if it ran on a worker with another release.
    tries = len(list(takewhile(lambda run: tags.SENSOR in run.tags or not run.is_success, runs)))
    waited = time.time() - attempts[0].update_timestamp.timestamp()
    return tries <= len(_RETRY_SECONDS) and waited >= _RETRY_SECONDS[max(0, tries - 1)]


def _request(subject: Subject, name: str, steps: list[Step], state: str) -> dg.RunRequest:
    return dg.RunRequest(
        job_name=job_name(subject),
        partition_key=name,
        asset_selection=list(dict.fromkeys(asset_keys(steps))),
        tags={tags.LANE: str(subject.partition(name)), tags.STATE: state},
    )
