"""Building steps with no Dagster and no home folder, for tests and benchmarks."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pricing_assets.home import Home
from pricing_assets.inputs.files import input_files
from pricing_assets.pipeline.charts import figure_of
from pricing_assets.pipeline.checks import Outcome
from pricing_assets.pipeline.step import Report, Run, Step
from pricing_assets.pipeline.update import run_step
from pricing_assets.warehouse import published
from pricing_assets.warehouse.builds import Build
from pricing_assets.warehouse.reader import Reader
from pricing_assets.warehouse.schema import Partition, Table
from pricing_assets.warehouse.store import Warehouse

if TYPE_CHECKING:
    import pandas as pd

PARTITION = Partition("city", "test")


@dataclass
class Result:
    home: Home
    partition: Partition
    tables: list[Table]
    reports: dict[str, Report] = field(default_factory=dict)
    """By table name."""
    checks: dict[str, Outcome] = field(default_factory=dict)
    """By check name."""

    def reader(self) -> AbstractContextManager[Reader]:
        """The published tables, as `pricing quote` would see them."""
        return published.reading(self.home, self.partition, self.tables)

    def __getitem__(self, name: str) -> pd.DataFrame:
        with self.reader() as reader:
            return reader.read(next(table for table in self.tables if table.name == name))


def build(
    steps: Sequence[Step],
    root: Path | str,
    *,
    folder: Path | str | None = None,
    given: Mapping[Table, pd.DataFrame] | None = None,
    forced: bool = False,
    forgotten: Sequence[str] = (),
    is_trial: bool = False,
    partition: Partition | None = None,
    **settings: Any,
) -> Result:
    """Run steps in order and commit, in a warehouse under `root` that later calls build on.

    `folder` holds the input files. `given` maps tables to DataFrames that stand in for upstream
    steps; columns that a frame lacks are NULL. A blocking check that fails is an AssertionError.
    """
    is_market = any(".conversion." in step.function.__module__ for step in steps)
    partition = partition or (Partition("market", PARTITION.name) if is_market else PARTITION)
    stand_ins = {table.name for table in given or {}}

    def stored(table: Table) -> Table:
        """A view that is given becomes a plain table."""
        if table.name in stand_ins:
            return replace(table, view="", sources=())
        return replace(table, sources=tuple(map(stored, table.sources)))

    given = {stored(table): frame for table, frame in (given or {}).items()}
    steps = [
        replace(step, reads=tuple(map(stored, step.reads)), writes=tuple(map(stored, step.writes)))
        for step in steps
    ]
    declared = [*(t for s in steps for t in (*s.reads, *map(stored, s.recalls), *s.writes)), *given]
    tables = list(dict.fromkeys(t for table in declared for t in (*table.sources, table)))
    unknown = set(settings).difference(*(step.settings.model_fields for step in steps))
    assert not unknown, f"no step has the settings {unknown}"
    home = Home(Path(root).resolve())
    home.root.mkdir(parents=True, exist_ok=True)
    files = input_files(Path(folder), home.private / "files.json") if folder else []
    result, warehouse = Result(home, partition, tables), Warehouse(home, {partition.column: tables})
    with warehouse.draft(partition, home.private / "scratch") as draft:
        with draft.limited_to([], list(given)):
            for table, frame in given.items():
                draft.write(table, frame.assign(**{n: None for n in table.names if n not in frame}))
        for step in steps:
            own = {name: settings[name] for name in step.settings.model_fields if name in settings}
            run = Run(draft, step.select(files), forced, forgotten, is_trial)
            outcomes = run_step(step, run, step.settings(**own))
            result.reports |= {t.name: run.reports.get(t, Report()) for t in step.writes}
            for report in run.reports.values():
                report.plots = list(map(figure_of, report.plots))
            for outcome in outcomes:
                assert outcome.passed or not outcome.check.blocking, (
                    outcome.check.table.name,
                    str(outcome),
                )
                result.checks[outcome.check.name] = outcome
        warehouse.commit(draft, {s.name: Build() for s in steps} or {"given": Build()}, "")
    return result
