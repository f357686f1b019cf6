"""Jobs, schedules and the sensor that keep the tables current."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

import dagster as dg

from pricing_assets.defs import erasing, history, tags
from pricing_assets.defs.instance import sync_partitions
from pricing_assets.errors import UserError
from pricing_assets.home import Home
from pricing_assets.pipeline.configuration import Automation
from pricing_assets.pipeline.project import Project
from pricing_assets.pipeline.subject import Subject
from pricing_assets.warehouse.builds import on_trial
from pricing_assets.warehouse.schema import Table

_RETRIES_AFTER_A_CRASH = "3"

Context = dg.SensorEvaluationContext | dg.ScheduleEvaluationContext


def job_name(subject: Subject) -> str:
    return f"refresh_{subject.name}"


def with_dependants(tables: Sequence[Table]) -> dg.AssetSelection:
    """Takes in users' own assets, which are thereby refreshed with ours."""
    return dg.AssetSelection.assets(*history.asset_keys(tables)).downstream()


def selection(subject: Subject, tables: Sequence[Table], graph: Any) -> list[dg.AssetKey]:
    """The tables, and the users' own assets that follow them."""
    following = with_dependants(tables).resolve(graph) - set(history.asset_keys(subject.tables))
    return [*history.asset_keys(tables), *following]


def job_of(subject: Subject) -> Any:
    return dg.define_asset_job(
        job_name(subject),
        selection=with_dependants(subject.tables),
        description=f"Builds one {subject.partition_column}'s tables and publishes all or none.",
        run_tags={tags.SUBJECT: subject.name},
    )


def automation_settings(project: Project) -> Automation:
    """`[automation]`, with its cron judged by Dagster, which has to follow it."""
    automation = project.configuration.automation
    try:
        dg.ScheduleDefinition(name="trial", job_name="trial", cron_schedule=automation.cron)
    except dg.DagsterInvalidDefinitionError as error:
        raise UserError(
            f"pricing.toml, [automation]: `cron` cannot be {automation.cron!r}: "
            "expected five cron fields such as 0 5 * * *, or a name such as @daily."
        ) from error
    return automation


def sensor_of(subjects: Sequence[Subject], jobs: Sequence[Any]) -> dg.SensorDefinition:
    @dg.sensor(
        jobs=jobs,
        minimum_interval_seconds=5,
        default_status=dg.DefaultSensorStatus.RUNNING,
        description="Rebuilds what new files or settings affect, once they have stopped changing.",
    )
    def input_changes(context: dg.SensorEvaluationContext) -> Iterator[dg.RunRequest]:
        project = _open(context, subjects)
        for subject in subjects:
            for name in _ready(context, project, subject):
                state = history.state_tags(project, subject, name)
                last = _last_run_on(context, subject, name, state)
                if last is None or _deserves_another_try(last):
                    trial = _standing_trial(project, subject, name)
                    if tables := history.outstanding(
                        context.instance, project, subject, name, trial
                    ):
                        yield _request(context, subject, name, tables, state, trial)

    return input_changes


def schedule_of(
    subject: Subject, subjects: Sequence[Subject], job: Any, automation: Automation
) -> dg.ScheduleDefinition:
    @dg.schedule(
        name=f"{subject.name}_schedule",
        job=job,
        cron_schedule=automation.cron,
        execution_timezone=automation.timezone,
        default_status=dg.DefaultScheduleStatus.RUNNING,
        description="Checks that new files keep arriving, and rebuilds what is stale.",
    )
    def refresh(context: dg.ScheduleEvaluationContext) -> Iterator[dg.RunRequest]:
        project = _open(context, subjects)
        folders = subject.folders(project.home)
        for name in _ready(context, project, subject):
            erasing.prune(context.instance, project, subject, name)
            state = history.state_tags(project, subject, name)
            last = _last_run_on(context, subject, name, state)
            tables = history.outstanding(context.instance, project, subject, name)
            if (tables or name in folders) and not (last and was_refused(last)):
                # The table of arrivals carries the `fresh` check. It is rewritten only if stale.
                tables = list(dict.fromkeys([subject.arrivals, *tables]))
                yield _request(context, subject, name, tables, state, {}, run_key=name)

    return refresh


def _open(context: Context, subjects: Sequence[Subject]) -> Project:
    project = Project(Home.find(), subjects)
    history.fail_dead_runs(context.instance, project)
    automation_settings(project)
    project.warehouse.catch_up()
    sync_partitions(context.instance, project)
    return project


def _ready(context: Context, project: Project, subject: Subject) -> list[str]:
    """The partitions that have settled and have no run under way."""
    runs = context.instance.get_runs(dg.RunsFilter(statuses=history.UNDER_WAY))
    busy = {run.tags.get(tags.PARTITION) for run in runs if history.subject_of(run, [subject])}
    return [n for n in project.names(subject) if n not in busy and project.has_settled(subject, n)]


def _last_run_on(
    context: Context, subject: Subject, name: str, state: dict[str, str]
) -> dg.DagsterRun | None:
    """The partition's last run, if nothing has changed since.

    Its outcome then stands, be it a refusal, someone's cancelling or a trial of other settings.
    """
    last = next(history.runs_of(context.instance, subject, name), None)
    return last if last and state.items() <= last.tags.items() else None


def _standing_trial(project: Project, subject: Subject, name: str) -> dict[str, Any]:
    """The settings on trial, unless files or settings have changed since and so end it."""
    trial = on_trial(project.builds(subject, name))
    return {} if project.stale_steps(subject, name, trial) else trial


def was_refused(run: dg.DagsterRun) -> bool:
    return run.tags.get(tags.REFUSED) == run.run_id


def _deserves_another_try(run: dg.DagsterRun) -> bool:
    """Dagster retries the runs that we request. Others may have crashed, or had bad overrides."""
    is_ours = run.tags.get(tags.TRIGGER) == tags.AUTOMATION
    return run.is_failure and not is_ours and not was_refused(run)


def _request(
    context: Context,
    subject: Subject,
    name: str,
    tables: Sequence[Table],
    state: dict[str, str],
    overrides: dict[str, Any],
    run_key: str | None = None,
) -> dg.RunRequest:
    keys = history.asset_keys(tables)
    with suppress(dg.DagsterInvariantViolationError):  # a context built for a test may have none
        if context.repository_def:
            keys = selection(subject, tables, context.repository_def.asset_graph)
    return dg.RunRequest(
        run_key=run_key,
        job_name=job_name(subject),
        partition_key=name,
        asset_selection=keys,
        run_config={"ops": {subject.name: {"config": overrides}}} if overrides else None,
        tags=state | {tags.TRIGGER: tags.AUTOMATION, "dagster/max_retries": _RETRIES_AFTER_A_CRASH},
    )
