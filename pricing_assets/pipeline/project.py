"""A home with its subjects: which partitions it has, and what is out of date in each."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from filelock import FileLock

from pricing_assets.errors import UserError
from pricing_assets.home import Home
from pricing_assets.inputs.files import InputFile, input_files, stamps, visible_entries
from pricing_assets.pipeline import fingerprints
from pricing_assets.pipeline.configuration import Configuration
from pricing_assets.pipeline.execution import files_of
from pricing_assets.pipeline.step import Step
from pricing_assets.pipeline.subject import Subject
from pricing_assets.warehouse.schema import Partition
from pricing_assets.warehouse.store import Warehouse


@dataclass(frozen=True)
class Plan:
    stale: list[Step]
    state: str
    """Stands for the partition's files, settings and code: equal states give equal results."""


class Project:
    """Reads the settings and the stored fingerprints once, so make a new one for each decision."""

    def __init__(self, home: Home, subjects: Sequence[Subject]):
        if not home.root.is_dir():
            raise UserError(
                f"There is no home folder at {home.root}. Name one with --home or PRICING_HOME, "
                "or make one with `pricing init`."
            )
        self.home = home
        self.subjects = subjects
        self.warehouse = Warehouse(home, {s.partition_column: s.tables for s in subjects})

    @cached_property
    def configuration(self) -> Configuration:
        return Configuration(self.home, self.subjects)

    @cached_property
    def stored(self) -> dict[Partition, dict[str, str]]:
        return self.warehouse.fingerprints()

    @cached_property
    def code_versions(self) -> dict[str, str]:
        return {subject.name: fingerprints.code_version(subject) for subject in self.subjects}

    def names(self, subject: Subject) -> list[str]:
        """Partitions with a folder, and those whose rows outlive theirs."""
        stored = {p.name for p in self.stored if p.column == subject.partition_column}
        return sorted(stored.union(subject.folders(self.home)))

    def _private_file(self, partition: Partition, suffix: str) -> Path:
        # A digest, because a folder's name may be too long to take a suffix.
        name = f"{partition.column}-{fingerprints.digest(partition.name)}{suffix}"
        return self.home.private / "partitions" / name

    def lock(self, partition: Partition) -> FileLock:
        """Held by whatever changes the partition's rows."""
        return FileLock(self._private_file(partition, ".lock"))

    def files(self, subject: Subject, name: str) -> list[InputFile]:
        cache = self._private_file(subject.partition(name), ".json")
        try:
            return input_files(subject.folder(self.home, name), cache)
        except OSError as error:
            raise UserError(f"{error.filename or name}: {error.strerror}.") from error

    def has_settled(self, subject: Subject, name: str) -> bool:
        """Whether the folder and the settings have been left alone for long enough."""
        folder, settings = subject.folder(self.home, name), self.home.settings_file
        try:
            changes = [changed / 1e9 for _, _, changed in stamps(folder).values()]
            changes += [path.stat().st_ctime for path in (folder, settings) if path.exists()]
        except FileNotFoundError:  # renamed or removed this very moment
            return False
        return time.time() - max(changes, default=0) >= self.configuration.automation.settle_seconds

    def plan(self, subject: Subject, name: str, overrides: Mapping[str, Any] | None = None) -> Plan:
        """With a mistake in the partition's settings all is stale, and the run reports it."""
        configuration, code = self.configuration, self.code_versions[subject.name]
        wanted: dict[str, str] = {}
        try:
            files = self.files(subject, name)
            for step in subject.steps:
                settings = configuration.settings(subject, name, step.settings, overrides)
                wanted[step.name] = fingerprints.fingerprint(
                    subject, step, code, settings, files, wanted
                )
        except UserError as error:
            return Plan(list(subject.steps), fingerprints.digest(code, str(error)))
        stored = self.stored.get(subject.partition(name), {})
        stale = [step for step in subject.steps if stored.get(step.name) != wanted[step.name]]
        return Plan(stale, fingerprints.digest(wanted))

    def overlooked(self, subject: Subject) -> list[str]:
        """What users put in the home that no run will use, each with the reason."""
        folders = subject.folders(self.home)
        found = [
            f"{subject.name}/{path.name} is not loaded: {fault}."
            for path in visible_entries(self.home.root / subject.name)
            if (fault := subject.fault(path))
        ]
        found += [
            f"pricing.toml has [{subject.section}.{name}], but {subject.name}/{name} has no files."
            for name in self.configuration.names(subject)
            if name not in folders
        ]
        return found


def unused_entries(subject: Subject, folder: Path, files: Sequence[InputFile]) -> list[str]:
    """The files and subfolders of a partition's folder that no step loads."""
    used = {file.name for step in subject.steps for file in files_of(step, files)}
    return [path.name for path in visible_entries(folder) if path.name not in used]
