"""Running a partition's job in this process, as the commands do."""

import json
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

import dagster as dg

from pricing_assets.defs import automation, history, tags
from pricing_assets.defs.instance import open_instance, sync_partitions
from pricing_assets.defs.location import definitions_of
from pricing_assets.defs.reporting import progress
from pricing_assets.defs.sqlite import flushed_once
from pricing_assets.errors import UserError
from pricing_assets.home import Home
from pricing_assets.inputs.files import replace_text
from pricing_assets.pipeline.fingerprints import tables_digest
from pricing_assets.pipeline.project import Project
from pricing_assets.pipeline.subject import Subject
from pricing_assets.subjects import SUBJECTS, open_project
from pricing_assets.warehouse.schema import Partition


def refresh(
    home: Home,
    subject: Subject,
    name: str,
    overrides: Mapping[str, Any],
    forced: bool = False,
    forgotten: Sequence[str] = (),
) -> str | None:
    """Bring a partition up to date. Returns the run's id, or None if no run was needed."""
    project = open_project(home)
    automation.automation_settings(project)
    overrides = subject.own(overrides)
    run_tags = {tags.PARTITION: name, tags.TRIGGER: tags.COMMAND}
    run_tags |= {tags.FORCED: "true"} if forced else {}
    run_tags |= {tags.FORGOTTEN: json.dumps(list(forgotten))} if forgotten else {}
    with flushed_once(home.private), open_instance(home) as instance:
        history.fail_dead_runs(instance, project)
        sync_partitions(instance, project)
        history.prune(instance, project, subject)
        tables = subject.tables
        if not (forced or forgotten):
            tables = history.outstanding(instance, project, subject, name, overrides)
        if not tables:
            progress.info("%s: up to date", name)
            return None
        progress.info("%s: building", name)
        project.shown_file(subject.partition(name)).unlink(missing_ok=True)
        job = {"home": str(home.root), "name": automation.job_name(subject)}
        # A run reports each table that it rewrites, and Dagster takes three times as long over a
        # selected one. Only users' own assets and checks need theirs selected, to follow them.
        selection = history.asset_keys([subject.arrivals])
        if home.own_assets.exists():
            graph = job_named(**job).asset_layer.asset_graph
            selection = automation.selection(subject, tables, graph)
        result = dg.execute_job(
            dg.build_reconstructable_job(__name__, "job_named", reconstructable_kwargs=job),
            instance,
            run_config={
                "ops": {subject.name: {"config": overrides}},
                "loggers": {"console": {"config": {"log_level": "CRITICAL"}}},
            },
            tags=run_tags,
            asset_selection=selection,
        )
        errors = [event.step_failure_data.error for event in result.get_step_failure_events()]
        if any(error and error.cls_name == "DagsterExecutionInterruptedError" for error in errors):
            raise KeyboardInterrupt  # Dagster has caught Ctrl-C to record it
        if not result.success:
            raise UserError(history.failure_reason(instance, result.run_id))
        _is_shown_rightly(instance, open_project(home), subject, name)
        return result.run_id


def shown_wrongly(project: Project, chosen: Sequence[tuple[Subject, str]]) -> list[Partition]:
    """Of partitions whose tables are current, those that Dagster shows as failed or out of date."""
    automation.automation_settings(project)
    with open_instance(project.home) as instance:
        history.fail_dead_runs(instance, project)
        sync_partitions(instance, project)
        return [
            subject.partition(name)
            for subject, name in chosen
            if not _is_shown_rightly(instance, project, subject, name)
        ]


def _is_shown_rightly(
    instance: dg.DagsterInstance, project: Project, subject: Subject, name: str
) -> bool:
    """Also notes it for the next command, unless a run that could yet fail is under way."""
    builds = project.builds(subject, name)
    if history.backlog(instance, subject, name, builds):
        return False
    last = next(history.runs_of(instance, subject, name), None)
    if last and last.is_finished:
        replace_text(project.shown_file(subject.partition(name)), tables_digest(builds))
    return True


@cache
def job_named(home: str, name: str) -> dg.JobDefinition:
    """Dagster finds a job by a function and its arguments. Each home has definitions of its own."""
    return definitions_of(SUBJECTS).resolve_job_def(name)
