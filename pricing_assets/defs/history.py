"""Our runs in Dagster's history: what they have reported, why they failed, and dead ones."""

import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime, timedelta
from functools import cached_property
from itertools import takewhile
from typing import Any

import dagster as dg

from pricing_assets.defs import metadata, tags
from pricing_assets.pipeline import scratch
from pricing_assets.pipeline.fingerprints import table_versions, tables_digest
from pricing_assets.pipeline.project import Project
from pricing_assets.pipeline.subject import Subject
from pricing_assets.warehouse.builds import Build
from pricing_assets.warehouse.schema import Table

Status = dg.DagsterRunStatus
Event = dg.DagsterEventType

UNDER_WAY = [Status.QUEUED, Status.STARTING, Status.STARTED, Status.CANCELING]
_SILENCE_OF_A_DEAD_RUN_SECONDS = 300
_RUNS_AT_A_TIME = 5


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


def runs_of(
    instance: dg.DagsterInstance, subject: Subject, name: str, days_ago: float | None = None
) -> Iterator[dg.DagsterRun]:
    """A partition's runs, newest first; with `days_ago`, only those that ended before then."""
    before = None if days_ago is None else datetime.now(UTC) - timedelta(days=days_ago)
    filters, cursor = dg.RunsFilter(tags={tags.PARTITION: name}, updated_before=before), None
    while runs := instance.get_runs(filters, cursor, _RUNS_AT_A_TIME):
        yield from (run for run in runs if subject_of(run, [subject]))
        cursor = runs[-1].run_id


def state_tags(project: Project, subject: Subject, name: str) -> dict[str, str]:
    """What a run would find now. The sensor starts no run whose tags equal the last one's."""
    return {
        tags.SUBJECT: subject.name,
        tags.QUEUE_KEY: str(subject.partition(name)),
        tags.INPUTS: project.inputs_digest(subject, name),
        tags.TABLES: tables_digest(project.builds(subject, name)),
    }


class Reported:
    """What Dagster has heard of a partition's tables. Each answer is fetched once."""

    def __init__(self, instance: dg.DagsterInstance, subject: Subject, name: str):
        self._instance, self._subject, self._name = instance, subject, name
        self._latest: dict[Table, dg.EventLogRecord | None] = {}

    def latest(self, table: Table) -> dg.EventLogRecord | None:
        if table not in self._latest:
            only = dg.AssetRecordsFilter(dg.AssetKey(table.name), [self._name])
            records = self._instance.fetch_materializations(only, limit=1).records
            self._latest[table] = records[0] if records else None
        return self._latest[table]

    def describing(self, table: Table, version: str) -> dg.AssetMaterialization | None:
        """The table's latest materialization, if it is of these rows."""
        if (record := self.latest(table)) and self._tags(table)[metadata.DATA_VERSION] == version:
            return record.asset_materialization
        return None

    def missing(self, tables: Iterable[Table], builds: Mapping[str, Build]) -> set[Table]:
        """Those whose stored rows have no event: it was wiped, or a run died before sending it."""
        versions = table_versions(builds)
        return {
            t for t in tables if t.name in versions and not self.describing(t, versions[t.name])
        }

    def is_plain(self, table: Table) -> bool:
        """Whether its latest event has no provenance, as it was not selected."""
        return bool(self._tags(table)[metadata.UNSELECTED])

    @property
    def follows_a_failure(self) -> bool:
        return any(run.is_failure for run in self._since_the_last_success)

    @cached_property
    def failed(self) -> set[Table]:
        """Selected by a run that failed. Dagster shows that until they are reported again."""
        failed, newer = set[Table](), set[str]()
        for run in self._since_the_last_success:
            newer.add(run.run_id)
            for table in _selected(run, self._subject) if run.is_failure else ():
                if not ((record := self.latest(table)) and record.run_id in newer):
                    failed.add(table)
        return failed

    @cached_property
    def _since_the_last_success(self) -> list[dg.DagsterRun]:
        """A run that succeeds leaves nothing red."""
        runs = runs_of(self._instance, self._subject, self._name)
        return list(takewhile(lambda run: not run.is_success, runs))

    def _tags(self, table: Table) -> defaultdict[str, str]:
        event = record.asset_materialization if (record := self.latest(table)) else None
        return defaultdict(str, (event and event.tags) or {})


def outstanding(
    instance: dg.DagsterInstance,
    project: Project,
    subject: Subject,
    name: str,
    overrides: Mapping[str, Any] | None = None,
) -> list[Table]:
    """The tables that a refresh should select: all that it may build or must report again."""
    known, builds = Reported(instance, subject, name), project.builds(subject, name)
    stale = project.stale_steps(subject, name, overrides)
    current = [step for step in subject.steps_for(overrides) if step not in stale]
    unreported = [step for step in current if known.missing(step.writes, builds)]
    due = {table for step in (*stale, *unreported) for table in step.writes}
    due |= {table for table in known.failed if table.name in table_versions(builds)}
    return [table for table in subject.tables if table in due]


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
