"""Running steps without Dagster, and finding the real files."""

import os
from dataclasses import dataclass, field
from pathlib import Path

import pytest

from pricing_assets.home import Home
from pricing_assets.inputs.files import input_files
from pricing_assets.pipeline import execution
from pricing_assets.warehouse import published
from pricing_assets.warehouse.schema import Partition
from pricing_assets.warehouse.store import Warehouse

REPOSITORY = Path(__file__).parent.parent
PARTITION = Partition("city", "test")


def shared_data(relative):
    """A real file or folder. The test is skipped where it is absent."""
    root = Path(os.environ.get("PRICING_TEST_DATA", REPOSITORY.parent / "shared" / "data"))
    if not (root / relative).exists():
        pytest.skip(f"{relative} is not in the test data folder; set PRICING_TEST_DATA")
    return root / relative


@dataclass
class Result:
    home: Home
    tables: list
    reports: dict = field(default_factory=dict)  # by table name
    checks: dict = field(default_factory=dict)  # by check name

    def reader(self):
        """A context manager for the Reader that `pricing quote` would get."""
        return published.reading(self.home, PARTITION, self.tables)

    def __getitem__(self, name):
        with self.reader() as reader:
            return reader.read(next(table for table in self.tables if table.name == name))


def build(steps, root, *, folder=None, given=None, forced=False, **settings):
    """Run steps in order and commit, in a warehouse under `root` that later calls build on.

    `folder` holds the input files. `given` maps tables to DataFrames that stand in for upstream
    steps; columns that a frame lacks are NULL. A blocking check that fails is an AssertionError.
    """
    given = given or {}
    tables = list({t: None for s in steps for t in (*s.reads, *s.writes)} | dict.fromkeys(given))
    unknown = set(settings).difference(*(step.settings.model_fields for step in steps))
    assert not unknown, f"no step has the settings {unknown}"
    Path(root).mkdir(parents=True, exist_ok=True)
    result = Result(Home(Path(root).resolve()), tables)
    files = input_files(Path(folder), result.home.private / "files.json") if folder else []
    warehouse = Warehouse(result.home, {PARTITION.column: tables})
    with warehouse.draft(PARTITION, result.home.private / "scratch") as draft:
        with draft.limited_to([], list(given)):
            for table, frame in given.items():
                draft.write(table, frame.assign(**{n: None for n in table.names if n not in frame}))
        for step in steps:
            own = {name: settings[name] for name in step.settings.model_fields if name in settings}
            built = execution.build(step, draft, step.settings(**own), files, forced)
            result.reports |= {table.name: report for table, report in built.reports.items()}
            for outcome in built.outcomes:
                assert outcome.passed or not outcome.check.blocking, (
                    outcome.check.table.name,
                    str(outcome),
                )
                result.checks[outcome.check.name] = outcome
        warehouse.commit(draft, {step.name: "test" for step in steps} or {"given": "test"}, "test")
    return result
