"""Running one step on a draft."""

from collections.abc import Sequence
from fnmatch import fnmatchcase

from pricing_assets.inputs.files import InputFile
from pricing_assets.pipeline import checks
from pricing_assets.pipeline.settings import Settings
from pricing_assets.pipeline.step import Report, Run, Step
from pricing_assets.warehouse.draft import Draft
from pricing_assets.warehouse.schema import Table


def files_of(step: Step, files: Sequence[InputFile]) -> list[InputFile]:
    return [file for file in files if step.files and fnmatchcase(file.name.lower(), step.files)]


def run_step(
    step: Step,
    draft: Draft,
    settings: Settings,
    files: Sequence[InputFile],
    forced: bool,
    forgotten: Sequence[str],
) -> tuple[dict[Table, Report], list[checks.Outcome]]:
    """Returns what the step reported on each of its tables, and how its checks came out."""
    run = Run(draft, files_of(step, files), forced, forgotten)
    with draft.limited_to(step.reads, step.writes):
        step.function(run, settings)
        outcomes = [checks.evaluate(check, draft, settings) for check in checks.checks_of(step)]
    return {table: run.reports.get(table, Report()) for table in step.writes}, outcomes


class Built:
    def __init__(self, reports: dict[Table, Report], outcomes: list[checks.Outcome]):
        self.reports, self.outcomes = reports, outcomes


def build(
    step: Step, draft: Draft, settings: Settings, files: Sequence[InputFile], forced: bool
) -> Built:
    return Built(*run_step(step, draft, settings, files, forced, ()))
