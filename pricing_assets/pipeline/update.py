"""One run's work on one partition: build steps on a draft, then commit all of it or none."""

import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pricing_assets.algorithms import cores
from pricing_assets.errors import UserError
from pricing_assets.pipeline import execution, fingerprints, scratch
from pricing_assets.pipeline.checks import Outcome
from pricing_assets.pipeline.project import Project, unused_entries
from pricing_assets.pipeline.step import Check, Step
from pricing_assets.pipeline.subject import Subject
from pricing_assets.warehouse.draft import Draft

_SECONDS_A_DAY = 86_400


class Update:
    def __init__(self, project: Project, subject: Subject, draft: Draft, forced: bool):
        self.subject = subject
        self.draft = draft
        self._project = project
        self._forced = forced
        self._name = draft.partition.name
        self._files = project.files(subject, self._name)
        self._stored = project.warehouse.fingerprints().get(draft.partition, {})
        self.built: dict[str, str] = {}
        """The fingerprint of each step built so far."""

    def build(self, step: Step, overrides: Mapping[str, Any]) -> execution.Built:
        """Run a step on what this run has built and, for the rest, on what is stored."""
        earlier = self._stored | self.built
        for upstream in self.subject.upstream(step):
            if upstream.name not in earlier:
                raise UserError(
                    f"{step.writes[0].name} needs {upstream.writes[0].name}, which {self._name} "
                    "does not have yet. Materialize its upstream assets too."
                )
        settings = self._project.configuration.settings(
            self.subject, self._name, step.settings, overrides
        )
        code = self._project.code_versions[self.subject.name]
        # New code may read the same file differently.
        read_again = self._forced or not self._stored.get(step.name, code).startswith(code)
        built = execution.build(step, self.draft, settings, self._files, read_again)
        if step.files:
            self._require_unchanged(step)
        if step == arrivals_step(self.subject):
            built.outcomes.extend(self._folder_outcomes(step))
        self.built[step.name] = fingerprints.fingerprint(
            self.subject, step, code, settings, self._files, earlier
        )
        return built

    def commit(self, run_id: str) -> None:
        self._project.warehouse.commit(self.draft, self.built, run_id)

    def _require_unchanged(self, step: Step) -> None:
        now = {file.name: file.digest for file in self._project.files(self.subject, self._name)}
        for file in execution.files_of(step, self._files):
            if now.get(file.name) != file.digest:
                raise UserError(
                    f"{file.name} changed while it was read. Run again once it is saved."
                )

    def _folder_outcomes(self, step: Step) -> list[Outcome]:
        overdue_days = self._project.configuration.automation.overdue_days(self.subject)
        fresh, all_used = folder_checks(step, overdue_days)
        arrivals = [file.arrived for file in execution.files_of(step, self._files)]
        days = round(max(0, time.time() - max(arrivals, default=0)) / _SECONDS_A_DAY, 2)
        what = step.writes[0].name.removeprefix("raw_")
        folder = self.subject.folder(self._project.home, self._name)
        unused = unused_entries(self.subject, folder, self._files)
        return [
            Outcome(fresh, days, f"No new {what} have arrived." if days > overdue_days else ""),
            Outcome(all_used, float(len(unused)), ", ".join(unused[:10])),
        ]


def arrivals_step(subject: Subject) -> Step:
    """The step that loads the files that keep arriving: the last of those that load any."""
    return [step for step in subject.steps if step.files][-1]


def folder_checks(step: Step, overdue_days: float = 0) -> list[Check]:
    """Checks on the input folder itself, which no SQL can see."""
    table = step.writes[0]
    return [
        Check("fresh", table, "Days since a new file arrived", "", overdue_days),
        Check("all_files_used", table, "Files and subfolders that no step loads", ""),
    ]


@contextmanager
def updating(
    project: Project, subject: Subject, name: str, scratch_folder: Path, forced: bool
) -> Iterator[Update]:
    """Runs for one partition take turns, so the stored rows that a run reads stay as they are."""
    partition = subject.partition(name)
    with (
        project.lock(partition),
        cores.shared_between(lambda: len(scratch.live_runs(project.home, this_machine=True))),
        project.warehouse.draft(partition, scratch_folder / "spill") as draft,
    ):
        yield Update(project, subject, draft, forced)
