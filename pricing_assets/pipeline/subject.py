"""A subject: a chain of steps, run once for each folder of input files."""

import os
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from graphlib import TopologicalSorter
from pathlib import Path
from typing import Any

from pricing_assets.home import Home
from pricing_assets.inputs.files import visible_entries
from pricing_assets.pipeline.step import Step
from pricing_assets.warehouse.schema import Partition, Table


@dataclass(frozen=True)
class Subject:
    name: str
    """Also the name of its folder in the home."""
    partition_column: str
    section: str
    """Its heading in `pricing.toml`."""
    steps: tuple[Step, ...]
    """Each after those that it reads from."""
    headline_sql: str
    """Selects the lines of text that `pricing run` prints for a partition."""
    date_sql: str
    """Selects the day that a partition's results are as of."""
    arrivals: Table
    """The table of the files that should keep arriving."""
    currency_sql: str = "SELECT NULL"
    """Selects the currency, where the tables know it and not only the settings."""
    alerts: Table | None = None
    """The table whose rows with `is_open` go to the webhook, by `alert_id` and `message`."""

    @property
    def tables(self) -> list[Table]:
        return [table for step in self.steps for table in step.writes]

    @property
    def lineage_order(self) -> list[Table]:
        """Each table after its sources, and step by step."""
        ordered: list[Table] = []
        for step in self.steps:
            sources = {table: step.sources_of(table) for table in step.writes}
            ordered += [t for t in TopologicalSorter(sources).static_order() if t in sources]
        return ordered

    def steps_for(self, overrides: Mapping[str, Any] | None) -> list[Step]:
        """The steps of a run. One that looks back leaves alone what is about today."""
        looks_back = bool(overrides and overrides.get("as_of"))
        return [step for step in self.steps if not (looks_back and step.about_today)]

    def sources_of(self, table: Table) -> Sequence[Table]:
        return self.writer(table).sources_of(table)

    def partition(self, name: str) -> Partition:
        return Partition(self.partition_column, name)

    def folder(self, home: Home, name: str) -> Path:
        return home.root / self.name / name

    def folders(self, home: Home) -> list[str]:
        """The partitions that have a folder with something in it."""
        entries = visible_entries(home.root / self.name)
        return [path.name for path in entries if not self.fault(path) and visible_entries(path)]

    def fault(self, path: Path) -> str | None:
        """Why an entry of the subject's folder cannot be a partition."""
        if not path.is_dir():
            return f"move it into a folder named for its {self.partition_column}"
        if any(unicodedata.category(letter) in ("Cc", "Cs") for letter in path.name):
            return "its name is not UTF-8, or has a control character"
        return None if os.access(path, os.R_OK | os.X_OK) else "its permissions forbid reading"

    @property
    def setting_names(self) -> set[str]:
        return {name for step in self.steps for name in step.settings.model_fields}

    def own(self, settings: Mapping[str, Any]) -> dict[str, Any]:
        """Those of these settings that its steps have."""
        names = self.setting_names
        return {name: value for name, value in settings.items() if name in names}

    def writer(self, table: Table) -> Step:
        return next(step for step in self.steps if table in step.writes)

    def upstream(self, step: Step) -> list[Step]:
        return _upstream(step, self.steps)


def in_order(steps: Sequence[Step]) -> tuple[Step, ...]:
    """Each step after those that it reads from, and otherwise as given."""
    ordered: dict[str, Step] = {}

    def add(step: Step) -> None:
        if step.name not in ordered:
            for upstream in _upstream(step, steps):
                add(upstream)
            ordered[step.name] = step

    for step in steps:
        add(step)
    return tuple(ordered.values())


def _upstream(step: Step, steps: Sequence[Step]) -> list[Step]:
    read = {table.name for table in step.reads}
    return [other for other in steps if any(table.name in read for table in other.writes)]
