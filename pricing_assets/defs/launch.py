"""Running a partition's job in this process, as the commands do."""

from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any
from uuid import uuid4

import dagster as dg

# The UI re-executes only a run that names its code location, and `execute_job` names none.
from dagster._core.execution.api import execute_run
from dagster._core.remote_origin import (
    RegisteredCodeLocationOrigin,
    RemoteJobOrigin,
    RemoteRepositoryOrigin,
)

from pricing_assets.defs import automation, erasing, history, location, tags
from pricing_assets.defs.instance import event_log_open, open_instance, sync_partitions
from pricing_assets.defs.reporting import progress
from pricing_assets.errors import UserError
from pricing_assets.home import Home
from pricing_assets.pipeline.subject import Subject
from pricing_assets.subjects import SUBJECTS, open_project
from pricing_assets.warehouse.schema import Table

LOCATION = "pricing_assets.definitions"
"""Dagster names a code location for its module."""


class RefusedError(UserError):
    """The run failed on its files or settings, and published nothing."""


def refresh(
    home: Home, subject: Subject, name: str, overrides: Mapping[str, Any], forced: bool = False
) -> None:
    """Bring a partition up to date, with a run if that takes one."""
    project = open_project(home)
    automation.automation_settings(project)
    overrides = subject.own(overrides)
    with open_instance(home) as instance:
        history.fail_dead_runs(instance, project)
        sync_partitions(instance, project)
        erasing.prune(instance, project, subject, name)
        if forced:
            tables = [table for step in subject.steps_for(overrides) for table in step.writes]
        else:
            tables = history.outstanding(instance, project, subject, name, overrides)
        if not tables:
            progress.info("%s: up to date", name)
            return
        progress.info("%s: building", name)
        result = _execute(instance, home, subject, name, tables, overrides, forced)
        errors = [event.step_failure_data.error for event in result.get_step_failure_events()]
        if any(error and error.cls_name == "DagsterExecutionInterruptedError" for error in errors):
            raise KeyboardInterrupt  # Dagster has caught Ctrl-C to record it
        if not result.success:
            failure = RefusedError if automation.was_refused(result.dagster_run) else UserError
            raise failure(history.failure_reason(instance, result.run_id))


def _execute(
    instance: dg.DagsterInstance,
    home: Home,
    subject: Subject,
    name: str,
    tables: Sequence[Table],
    overrides: Mapping[str, Any],
    forced: bool,
) -> dg.JobExecutionResult:
    which = {"home": str(home.root), "name": automation.job_name(subject)}
    job = dg.build_reconstructable_job(__name__, "job_named", reconstructable_kwargs=which)
    definition, run_id = job_named(**which), str(uuid4())
    selection = automation.selection(subject, tables, definition.asset_layer.asset_graph)
    repository = RemoteRepositoryOrigin(RegisteredCodeLocationOrigin(LOCATION), "__repository__")
    run_tags = {tags.PARTITION: name, tags.TRIGGER: tags.COMMAND, tags.SUBJECT: subject.name}
    with event_log_open(instance, run_id):
        run = instance.create_run_for_job(
            definition,
            run_id=run_id,
            run_config={
                "ops": {subject.name: {"config": overrides}},
                "loggers": {"console": {"config": {"log_level": "CRITICAL"}}},
            },
            tags=run_tags | ({tags.FORCED: "true"} if forced else {}),
            asset_selection=frozenset(selection),
            remote_job_origin=RemoteJobOrigin(repository, definition.name),
            job_code_origin=job.get_python_origin(),
        )
        return execute_run(job, run, instance)


def erase(home: Home, subject: Subject, name: str) -> None:
    """Remove all trace of a partition from Dagster's history."""
    graph = location_of(str(home.root)).definitions.resolve_asset_graph()
    with open_instance(home) as instance:
        dependants = automation.selection(subject, subject.tables, graph)
        erasing.erase(instance, open_project(home), subject, name, dependants)


@cache
def location_of(home: str) -> location.Location:
    """Each home has definitions of its own."""
    return location.load(Home.find(Path(home)), SUBJECTS)


@cache
def job_named(home: str, name: str) -> dg.JobDefinition:
    """Dagster finds a job by a function and its arguments."""
    return location_of(home).definitions.resolve_job_def(name)
