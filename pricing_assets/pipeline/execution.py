"""Running one step on a draft."""

from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

from pricing_assets.inputs.files import InputFile
from pricing_assets.pipeline import checks
from pricing_assets.pipeline.settings import Settings
from pricing_assets.pipeline.step import Report, Run, Step
from pricing_assets.warehouse.draft import Draft
from pricing_assets.warehouse.schema import Table


@dataclass(frozen=True)
class Built:
    reports: dict[Table, Report]
    outcomes: list[checks.Outcome]


def files_of(step: Step, files: Sequence[InputFile]) -> list[InputFile]:
    return [file for file in files if step.files and fnmatchcase(file.name.lower(), step.files)]


def build(
    step: Step, draft: Draft, settings: Settings, files: Sequence[InputFile], forced: bool
) -> Built:
    """Run a step and evaluate its checks."""
    run = Run(draft, files_of(step, files), forced)
    with draft.limited_to(step.reads, step.writes):
        step.function(run, settings)
        outcomes = [checks.evaluate(check, draft, settings) for check in checks.checks_of(step)]
    return Built({table: run.reports.get(table, Report()) for table in step.writes}, outcomes)
