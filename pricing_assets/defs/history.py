"""Our runs in Dagster's history: what they have reported, and clearing out dead and old ones."""

import time
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

import dagster as dg

from pricing_assets.defs import sqlite, tags
from pricing_assets.defs.instance import open_instance
from pricing_assets.pipeline import scratch
from pricing_assets.pipeline.fingerprints import tables_digest
from pricing_assets.pipeline.project import Project
from pricing_assets.pipeline.subject import Subject
from pricing_assets.warehouse.builds import Build
from pricing_assets.warehouse.schema import Table

Status = dg.DagsterRunStatus
Event = dg.DagsterEventType

UNDER_WAY = [Status.QUEUED, Status.STARTING, Status.STARTED, Status.CANCELING]
_SILENCE_OF_A_DEAD_RUN_SECONDS = 300
_PAGE = 5


def asset_keys(tables: Iterable[Table]) -> list[dg.AssetKey]:
    return [dg.AssetKey(table.name) for table in tables]


def subject_of(run: dg.DagsterRun, subjects: Sequence[Subject]) -> Subject | None:
    """None for another code location's run. One launched in the UI is untagged until it starts."""
    return next(
        (
            subject
            for subject in subjects
            if run.tags.get(tags.SUBJECT) == subject.name
            or (run.asset_selection and _selected(run, subject))
        ),
        None,
    )


def runs_of(instance: dg.DagsterInstance, subject: Subject, name: str) -> Iterator[dg.DagsterRun]:
    """A partition's runs, newest first."""
    filters, cursor = dg.RunsFilter(tags={tags.PARTITION: name}), None
    while page := instance.get_runs(filters, cursor, _PAGE):
        yield from (run for run in page if subject_of(run, [subject]))
        cursor = page[-1].run_id


def state_tags(project: Project, subject: Subject, name: str) -> dict[str, str]:
    """What a run would find now. The sensor starts no run whose tags equal the last one's."""
    return {
        tags.SUBJECT: subject.name,
        tags.QUEUE_KEY: str(subject.partition(name)),
        tags.INPUTS: project.inputs_digest(subject, name),
        tags.TABLES: tables_digest(project.builds(subject, name)),
    }


@dataclass(frozen=True)
class Backlog:
    """What Dagster may show wrongly for a partition."""

    failed: set[Table]
    """Selected by a run that failed. Dagster shows them as failed until they are reported again."""
    is_behind: bool
    """Whether tables were published that it has not heard of, as when a run dies in between."""

    def __bool__(self) -> bool:
        return bool(self.failed) or self.is_behind


def backlog(
    instance: dg.DagsterInstance, subject: Subject, name: str, builds: Mapping[str, Build]
) -> Backlog:
    """Every run that reports clears the backlog, so only the runs since the last of them count."""
    failed: set[Table] = set()
    for run in runs_of(instance, subject, name):
        if run.is_failure:
            failed |= _selected(run, subject)
        if run.tags.get(tags.REPORTED) == run.run_id:
            return Backlog(failed, run.tags[tags.TABLES] != tables_digest(builds))
    return Backlog(failed, is_behind=bool(builds))


def outstanding(
    instance: dg.DagsterInstance,
    project: Project,
    subject: Subject,
    name: str,
    overrides: Mapping[str, Any] | None = None,
) -> list[Table]:
    """The tables that a refresh should select: those that are stale or wrongly shown."""
    shown = backlog(instance, subject, name, project.builds(subject, name))
    stale = {t for step in project.stale_steps(subject, name, overrides) for t in step.writes}
    return [t for t in subject.tables if shown.is_behind or t in shown.failed or t in stale]


def failure_reason(instance: dg.DagsterInstance, run_id: str) -> str:
    events = _events(instance, run_id, {Event.STEP_FAILURE, Event.RUN_FAILURE})
    if not events:
        return "The run did not finish."
    if not events[0].is_step_failure:
        error = getattr(events[0].event_specific_data, "error", None)  # a killed run has none
        return f"{events[0].message} {error.message if error else ''}".strip()
    failure = events[0].step_failure_data
    if failure.user_failure_data and failure.user_failure_data.description:
        return failure.user_failure_data.description
    error = failure.error and (failure.error.cause or failure.error)
    return f"{events[0].step_key} failed: {error.message.strip() if error else 'no reason given'}"


def fail_dead_runs(instance: dg.DagsterInstance, project: Project) -> None:
    """A killed run cannot say so, and Dagster's run monitoring cannot see a local process die."""
    killed = scratch.clear_dead_runs(project.home)
    for run in instance.get_runs(dg.RunsFilter(statuses=[Status.STARTED, Status.CANCELING])):
        if subject_of(run, project.subjects) and (
            run.run_id in killed or _has_gone_silent(instance, project, run)
        ):
            latest = instance.get_run_by_id(run.run_id)
            if latest and latest.status == Status.CANCELING:
                instance.report_run_canceled(latest)
            elif latest and not latest.is_finished:
                instance.report_run_failed(
                    latest, "The run's process is gone. The tables hold all of its work or none."
                )


def prune(instance: dg.DagsterInstance, project: Project, subject: Subject) -> None:
    """Delete old runs, but none that holds the materialization of a published table."""
    days = project.configuration.automation.keep_runs_days
    stored = (build for builds in project.stored.values() for build in builds.values())
    kept = {run_id for build in stored for run_id in build.written_by.values()}
    before = datetime.now(UTC) - timedelta(days=days)
    for run in instance.get_runs(dg.RunsFilter(updated_before=before)):
        if run.is_finished and run.run_id not in kept and subject_of(run, [subject]):
            latest = next(runs_of(instance, subject, run.tags.get(tags.PARTITION, "")), None)
            if latest is None or latest.run_id != run.run_id:
                _delete(instance, run)


def erase(project: Project, subject: Subject, name: str, keep: Collection[str] = ()) -> None:
    """Delete a partition's finished runs, whose previews and plots show what was forgotten."""
    with open_instance(project.home) as instance:
        fail_dead_runs(instance, project)  # their scratch folders may hold rows too
        for run in list(runs_of(instance, subject, name)):
            if run.is_finished and run.run_id not in keep:
                _delete(instance, run)
    sqlite.wipe_free_space(project.home.private / "dagster")


def _delete(instance: dg.DagsterInstance, run: dg.DagsterRun) -> None:
    instance.delete_run(run.run_id)
    sqlite.remove_remains(Path(instance.root_directory), run.run_id)


def _selected(run: dg.DagsterRun, subject: Subject) -> set[Table]:
    if not (run.asset_selection or run.asset_check_selection):  # a whole job: None, or empty
        return set(subject.tables)
    return {t for t in subject.tables if dg.AssetKey(t.name) in (run.asset_selection or ())}


def _has_gone_silent(instance: dg.DagsterInstance, project: Project, run: dg.DagsterRun) -> bool:
    """For a run that died with no scratch folder: just before it made one, or just after."""
    if run.run_id in scratch.live_runs(project.home):
        return False
    last = instance.get_records_for_run(run.run_id, limit=1, ascending=False).records
    if last and time.time() - last[0].timestamp < _SILENCE_OF_A_DEAD_RUN_SECONDS:
        return False
    # Under the multiprocess executor, a user's own asset runs with no scratch folder.
    started = _events(instance, run.run_id, {Event.STEP_START})
    ended = _events(instance, run.run_id, {Event.STEP_SUCCESS, Event.STEP_FAILURE})
    running = {event.step_key for event in started} - {event.step_key for event in ended}
    return running <= {subject.name for subject in project.subjects}


def _events(instance: dg.DagsterInstance, run_id: str, kinds: set[Event]) -> list[dg.DagsterEvent]:
    records = instance.get_records_for_run(run_id, of_type=kinds).records
    return [record.event_log_entry.get_dagster_event() for record in records]
