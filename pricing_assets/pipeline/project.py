"""A home with its subjects: which partitions it has, and what is out of date in each."""

import json
import shlex
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any
from uuid import uuid4

from filelock import FileLock

from pricing_assets.errors import UserError
from pricing_assets.home import Home
from pricing_assets.inputs.files import (
    InputFile,
    input_files,
    replace_text,
    stamps,
    visible_entries,
)
from pricing_assets.pipeline import fingerprints
from pricing_assets.pipeline.configuration import Configuration
from pricing_assets.pipeline.step import Step
from pricing_assets.pipeline.subject import Subject
from pricing_assets.warehouse import published
from pricing_assets.warehouse.builds import Build
from pricing_assets.warehouse.builds import read as read_builds
from pricing_assets.warehouse.schema import Partition
from pricing_assets.warehouse.store import Warehouse


@dataclass(frozen=True)
class Forgetting:
    """A request to take files back."""

    id: str
    """Committed with the change, so that no later run applies the request again."""
    versions: Sequence[str]
    """Each as NAME@VERSION."""


def _read_request(file: Path) -> Forgetting | None:
    try:
        return Forgetting(**json.loads(file.read_bytes()))
    except FileNotFoundError:
        return None


class Project:
    """Reads the settings and the build records once, so make a new one for each decision."""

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
    def stored(self) -> dict[Partition, dict[str, Build]]:
        with self.warehouse.reading() as connection:
            return read_builds(connection)

    def builds(self, subject: Subject, name: str) -> dict[str, Build]:
        """How each step of a partition was last built."""
        stored = self.stored.get(subject.partition(name), {})  # may have an older release's steps
        return {step.name: stored[step.name] for step in subject.steps if step.name in stored}

    def names(self, subject: Subject) -> list[str]:
        """Partitions with a folder, and those whose rows outlive theirs."""
        stored = {p.name for p in self.stored if p.column == subject.partition_column}
        return sorted(stored.union(subject.folders(self.home)))

    def _private_file(self, partition: Partition, suffix: str) -> Path:
        # A digest, because a folder's name may be too long to take a suffix.
        name = f"{partition.column}-{fingerprints.digest(partition.name)}{suffix}"
        return self.home.private / "partitions" / name

    def lock(self, partition: Partition) -> FileLock:
        """Held by whatever changes the partition's rows. Its holder can take it again."""
        return FileLock(self._private_file(partition, ".lock"), is_singleton=True)

    def start_forgetting(self, partition: Partition, versions: Sequence[str]) -> None:
        """Note the request on disk. Whichever run comes next carries it out, even after a crash."""
        file = self._private_file(partition, ".forget")
        replace_text(file, json.dumps({"id": uuid4().hex, "versions": versions}))
        published.flush(file)

    def forgetting(self, partition: Partition) -> Forgetting | None:
        """The request that no run has finished yet."""
        return _read_request(self._private_file(partition, ".forget"))

    def finish_forgetting(self, partition: Partition) -> None:
        done = self._private_file(partition, ".forgot")
        self._private_file(partition, ".forget").replace(done)

    def forgot(self, partition: Partition) -> Forgetting | None:
        """The finished request that no command has confirmed, and that its user may repeat."""
        return _read_request(self._private_file(partition, ".forgot"))

    def close_forgetting(self, partition: Partition) -> None:
        """Remove the request, finished or not."""
        for suffix in (".forget", ".forgot"):
            self._private_file(partition, suffix).unlink(missing_ok=True)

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

    def stale_steps(
        self, subject: Subject, name: str, overrides: Mapping[str, Any] | None = None
    ) -> list[Step]:
        """The steps that are out of date, and those that follow them and so may turn out to be.

        With a mistake in the partition's settings all are, and the run reports the mistake.
        """
        configuration, builds = self.configuration, self.builds(subject, name)
        steps = subject.steps_for(overrides)
        try:
            settings = configuration.of_steps(subject, name, overrides)
            files = self.files(subject, name)
        except UserError:
            return steps
        if self.forgetting(subject.partition(name)):
            return list(subject.steps)
        stale: list[Step] = []
        for step in steps:
            wanted = fingerprints.fingerprint(step, settings[step], files, builds)
            is_changed = builds.get(step.name, Build()).fingerprint != wanted
            if is_changed or any(upstream in stale for upstream in subject.upstream(step)):
                stale.append(step)
        return stale

    def inputs_digest(self, subject: Subject, name: str) -> str:
        """Stands for the partition's code, files and settings: equal inputs give equal results."""
        code = [fingerprints.code_version(step) for step in subject.steps]
        try:
            settings = self.configuration.of_steps(subject, name).values()
            files = [(file.name, file.digest) for file in self.files(subject, name)]
        except UserError as error:
            return fingerprints.digest(code, str(error))
        values = [each.model_dump(mode="json") for each in settings]
        forgetting = self.forgetting(subject.partition(name))
        return fingerprints.digest(code, files, values, forgetting and forgetting.id)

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
        found += [
            f"{subject.partition(name)} has stored history, but {subject.name}/{name} has no files."
            " If you renamed the folder, rename it back: history stays with the old name. To remove"
            f" it, run `pricing forget --{subject.partition_column} {shlex.quote(name)}`."
            for name in self.names(subject)
            if name not in folders
        ]
        return found
