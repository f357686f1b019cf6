"""One run's work on one partition: build what is stale on a draft, then commit all or none."""

import json
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any
from uuid import uuid4

from pricing_assets.errors import UserError
from pricing_assets.pipeline import checks, fingerprints
from pricing_assets.pipeline.checks import Outcome
from pricing_assets.pipeline.project import Forgetting, Project
from pricing_assets.pipeline.settings import Settings
from pricing_assets.pipeline.step import Check, Report, Run, Step
from pricing_assets.pipeline.subject import Subject
from pricing_assets.warehouse.builds import Build
from pricing_assets.warehouse.draft import Draft
from pricing_assets.warehouse.schema import Table

_SECONDS_A_DAY = 86_400
_LARGEST_VIEW_HASHED = 500_000  # rows; a larger one takes its version from its sources


@dataclass(frozen=True)
class Request:
    """What a run is asked for, beyond bringing its partition up to date."""

    overrides: Mapping[str, Any] = field(default_factory=dict)
    forced: bool = False
    """Read every file and build every step again."""
    forgetting: Forgetting | None = None
    wanted: frozenset[Table] = frozenset()
    """Tables that count as rewritten, even if their steps are current or leave them as they are."""


@dataclass(frozen=True)
class Rewrite:
    """A table that the run has written."""

    step: Step
    report: Report
    n_rows: int
    seconds: float
    is_asked_for: bool
    """Whether it is to be described anew, even if its rows are the same."""


class CheckFailedError(UserError):
    def __init__(self, outcome: Outcome):
        super().__init__(outcome)
        self.outcome = outcome

    def __str__(self) -> str:
        return f"{self.outcome.check.table.name} failed its check. {self.outcome}"


class Update:
    """Building every step that `needs` says, in order, gives the same tables as a full build."""

    def __init__(self, project: Project, subject: Subject, draft: Draft, request: Request):
        if request.forgetting and request.overrides:  # a trial leaves the records as they are
            raise UserError(
                "An unfinished `pricing forget` comes before any trial. `pricing run` finishes it."
            )
        self.subject = subject
        self.draft = draft
        draft.show(subject.tables)  # between steps, for their counts, previews and dates
        self._project = project
        self._request = request
        self._name = name = draft.partition.name
        self.settings = project.configuration.of_steps(subject, name, request.overrides)
        self._files = project.files(subject, name)
        self.builds = dict(project.builds(subject, name))
        """Each step's build as it will be after the commit."""
        self.steps = subject.steps_for(request.overrides)
        self.built: list[Step] = []
        self.rewrites: dict[Table, Rewrite] = {}

    def needs(self, step: Step) -> bool:
        request = self._request
        if request.forced or request.forgetting or request.wanted & {*step.writes}:
            return True
        return self.builds.get(step.name, Build()).fingerprint != self._fingerprint(step)

    def build(self, step: Step) -> float:
        """Returns the seconds that it took."""
        start, request, code = time.perf_counter(), self._request, fingerprints.code_version(step)
        before, forgetting = self.builds.get(step.name, Build(code=code)), request.forgetting
        # After a crash the versions may be gone already, and their numbers be those of others.
        forgotten = forgetting.versions if forgetting and forgetting.id != before.forgetting else ()
        # New code may read the same file differently, and a model may remember a forgotten one.
        forced = request.forced or before.code != code or bool(forgotten and not step.files)
        overrides = fingerprints.inherited_overrides(step, self.builds) | self._own_overrides(step)
        run = Run(self.draft, step.select(self._files), forced, forgotten, bool(overrides))
        if fingerprints.is_cleared(step, self.builds):
            step_to_run = replace(step, function=lambda *_: self._clear(step), checks=())
        else:
            step_to_run = step
        outcomes = run_step(step_to_run, run, self.settings[step])
        self._require_unchanged(run)
        for outcome in outcomes:
            if outcome.check.blocking and not outcome.passed:
                raise CheckFailedError(outcome)

        versions, seconds = dict(before.versions), time.perf_counter() - start
        checksums = {} if forced else dict(before.checksums)
        for table in sorted(step.writes, key=lambda table: bool(table.view)):
            is_asked_for = forced or bool(forgetting) or table in request.wanted
            is_asked_for |= table.name not in versions or overrides != before.overrides
            sources_changed = any(source in self.rewrites for source in table.sources)
            if is_asked_for or sources_changed or self.draft.has_written(table):
                n_rows, versions[table.name] = self._measure(table, versions, checksums)
                report = run.reports.get(table, Report())
                self.rewrites[table] = Rewrite(step, report, n_rows, seconds, is_asked_for)
        self.built.append(step)
        self.builds[step.name] = Build(
            fingerprint=self._fingerprint(step),
            code=code,
            versions={table.name: versions[table.name] for table in step.writes},
            checksums=checksums,
            overrides=overrides,
            used_files=[file.name for file in run.files] if run.used is None else list(run.used),
            is_empty=run.is_empty,
            checks={outcome.check.key: (outcome.value, outcome.detail) for outcome in outcomes},
            forgetting=forgetting.id if forgetting else "",
        )
        return seconds

    def commit(self, run_id: str) -> None:
        if self.built:
            self.draft.leaves_no_trace |= bool(self._request.forgetting)
            built = {step.name: self.builds[step.name] for step in self.built}
            self._project.warehouse.commit(self.draft, built, run_id)

    def outcomes(self, step: Step) -> list[Outcome]:
        """How a step's checks came out when it was last built."""
        results = self.builds.get(step.name, Build()).checks
        return [Outcome(c, *results[c.key]) for c in checks.checks_of(step) if c.key in results]

    def folder_outcomes(self) -> list[Outcome]:
        overdue_days = self._project.configuration.automation.overdue_days(self.subject)
        fresh, all_used, accepted = folder_checks(self.subject, overdue_days)
        own = self.builds[self.subject.writer(fresh.table).name].used_files
        arrivals = [file.arrived for file in self._files if file.name in own]
        used = {name for build in self.builds.values() for name in build.used_files}
        unused = [file.name for file in self._files if file.name not in used]
        outcomes = [
            Outcome(accepted, 0.0),
            Outcome(all_used, float(len(unused)), ", ".join(unused[:10])),
        ]
        if arrivals:
            days = round(max(0, time.time() - max(arrivals)) / _SECONDS_A_DAY, 2)
            overdue = f"No new {fresh.table.name.removeprefix('raw_')} have arrived."
            outcomes.append(Outcome(fresh, days, overdue if days > overdue_days else ""))
        return outcomes

    def _clear(self, step: Step) -> None:
        for table in (table for table in step.writes if not table.view):
            self.draft.clear(table)

    def _fingerprint(self, step: Step) -> str:
        return fingerprints.fingerprint(step, self.settings[step], self._files, self.builds)

    def _measure(
        self, table: Table, own_versions: Mapping[str, str], checksums: dict[str, str]
    ) -> tuple[int, str]:
        """A table's row count and a version that ignores row order. Updates `checksums`."""
        stored = json.loads(checksums.pop(table.name, "null"))
        read = {read for step in self.subject.steps for read in step.reads}
        # A loading step's tables hold all of history, which is worth a scan only to spare a refit.
        is_history = bool(self.subject.writer(table).files) and table not in read
        count = f"SELECT count(*) FROM {table.name}"
        n_rows = self.draft.value(count) if table.view or is_history else 0
        if is_history:
            content: object = uuid4().hex
        elif n_rows > _LARGEST_VIEW_HASHED:
            versions = fingerprints.table_versions(self.builds) | dict(own_versions)
            content = [table.view, *(versions[source.name] for source in table.sources)]
        else:
            n_rows, content = self.draft.checksum(table, stored)
            checksums[table.name] = json.dumps([n_rows, content])
        return n_rows, fingerprints.digest(table.names, table.version, n_rows, content)

    def _own_overrides(self, step: Step) -> dict[str, Any]:
        used = self.settings[step].model_dump(mode="json", by_alias=True)
        names = [name for name in self._request.overrides if name in used]
        try:
            usual = self._project.configuration.settings(self.subject, self._name, step.settings)
        except UserError:  # the override stands in for a mistake in the file
            return {name: used[name] for name in names}
        return {n: used[n] for n in names if getattr(usual, n) != getattr(self.settings[step], n)}

    def _require_unchanged(self, run: Run) -> None:
        now = self._project.files(self.subject, self._name) if run.files else []
        digests = {file.name: file.digest for file in now}
        for file in run.files:
            if digests.get(file.name) != file.digest:
                raise UserError(
                    f"{file.name} changed while it was read. Run again once it is saved."
                )


def run_step(step: Step, run: Run, settings: Settings) -> list[Outcome]:
    """Run a step, which sees only the tables that it declares, and evaluate its checks."""
    import pyarrow as pa

    with run.tables.limited_to([*step.reads, *step.recalls], step.writes):
        step.function(run, settings)
        pa.default_memory_pool().release_unused()  # or Arrow would keep it from the next step
        return [checks.evaluate(check, run.tables, settings) for check in checks.checks_of(step)]


def folder_checks(subject: Subject, overdue_days: float = 0) -> list[Check]:
    """Checks on the input folder itself, which no SQL can see."""
    return [
        Check("fresh", subject.arrivals, "Days since a new file arrived", "", overdue_days),
        Check("all_files_used", subject.arrivals, "Files that no step loads", ""),
        Check("input_accepted", subject.arrivals, "Refusals of the files or settings", ""),
    ]


@contextmanager
def updating(
    project: Project, subject: Subject, name: str, request: Request, scratch_folder: Path
) -> Iterator[Update]:
    """The caller holds `project.lock`, from before `project.stored` was first read."""
    with project.warehouse.draft(subject.partition(name), scratch_folder / "spill") as draft:
        yield Update(project, subject, draft, request)
