"""A step: the unit that reads tables, writes tables, and becomes Dagster assets."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from typing import Any, get_type_hints

from pricing_assets.inputs.files import InputFile
from pricing_assets.pipeline.charts import Plot
from pricing_assets.pipeline.settings import Settings
from pricing_assets.warehouse.draft import Draft
from pricing_assets.warehouse.schema import Table


@dataclass(frozen=True)
class Check:
    """A number that should stay at or under a threshold, taken after its step has run."""

    name: str
    table: Table
    """The asset that shows the check; one that the step writes."""
    description: str
    """What the number is, such as "Rows with more bookings than clickouts"."""
    sql: str
    """Selects the number, and optionally a text that explains it. No row, or NULL, passes.

    It sees the step's tables, and its settings as `$name`.
    """
    at_most: float = 0
    blocking: bool = False
    """Whether failing it fails the run. Otherwise it is a warning."""

    @property
    def key(self) -> str:
        return f"{self.table.name}.{self.name}"


@dataclass
class Report:
    """What the UI shows for a table, beside its schema, row count and preview."""

    figures: dict[str, float] = field(default_factory=dict)
    plots: list[Plot] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


@dataclass
class Run:
    """What a step works with."""

    tables: Draft
    files: Sequence[InputFile] = ()
    """The partition's input files in name order. Only a step that declares `files` gets any."""
    forced: bool = False
    """Whether files that are already loaded must be read again."""
    forgotten: Sequence[str] = ()
    """The files that `pricing forget --file` takes back in this run."""
    is_trial: bool = False
    """Whether the step reflects one run's own settings. It must then add nothing to a record."""
    used: Sequence[str] | None = None
    """Set it to the names of the files that are of this step's kind, if not all of them are."""
    is_empty: bool = False
    """Set it when taking files back has left nothing to model: the other tables are cleared."""
    reports: dict[Table, Report] = field(default_factory=dict)

    @property
    def partition(self) -> str:
        return self.tables.partition.name

    def report(
        self,
        table: Table,
        figures: Mapping[str, float] | None = None,
        plots: Sequence[Plot] = (),
        note: str = "",
    ) -> None:
        """Add headline figures, plots or a plain-text note to a table that this step writes."""
        report = self.reports.setdefault(table, Report())
        report.figures.update(figures or {})
        report.plots.extend(plots)
        if note:
            report.notes.append(note)


@dataclass(frozen=True)
class Step:
    name: str
    description: str
    function: Callable[[Run, Any], None]
    settings: type[Settings]
    reads: tuple[Table, ...]
    writes: tuple[Table, ...]
    checks: tuple[Check, ...]
    files: str | None
    recalls: tuple[Table, ...]
    about_today: bool
    runs_when_empty: bool
    lineage: Mapping[Table, Sequence[Table]] = field(compare=False)

    def __hash__(self) -> int:
        return hash(self.name)  # hashing every table's declaration would be slow

    def select(self, files: Sequence[InputFile]) -> list[InputFile]:
        """The files that this step is given."""
        return [file for file in files if self.files and fnmatchcase(file.name.lower(), self.files)]

    def sources_of(self, table: Table) -> Sequence[Table]:
        """The tables that a written table follows from."""
        return self.lineage.get(table, table.sources or self.reads)


def step(
    *,
    writes: Sequence[Table],
    reads: Sequence[Table] = (),
    checks: Sequence[Check] = (),
    files: str | None = None,
    recalls: Sequence[Table] = (),
    about_today: bool = False,
    runs_when_empty: bool = False,
    lineage: Mapping[Table, Sequence[Table]] | None = None,
) -> Callable[[Callable[[Run, Any], None]], Step]:
    """Declare `function(run, settings)` as a step. Annotate `settings` with its class.

    A step also sees the stored rows of the tables that it writes; one that it leaves unwritten
    keeps them. `files` is a glob, such as "metrics*", for the input files that it loads; letter
    case does not matter. `lineage` gives the sources of each written table that does not follow
    from exactly `reads`; they may be among `writes`.

    `recalls` are records that a later step keeps, such as what was advised on earlier days. The
    step sees their stored rows, but they make no edge, which would close a circle.
    A run that looks back with `--as-of` leaves a step that is `about_today` alone.
    One that `runs_when_empty` is not cleared with the rest when there is nothing to model.
    """

    def declare(function: Callable[[Run, Any], None]) -> Step:
        return Step(
            name=function.__name__,
            description=inspect.getdoc(function) or "",
            function=function,
            settings=get_type_hints(function)["settings"],
            reads=tuple(reads),
            writes=tuple(writes),
            checks=tuple(checks),
            files=files,
            recalls=tuple(recalls),
            about_today=about_today,
            runs_when_empty=runs_when_empty,
            lineage=lineage or {},
        )

    return declare
