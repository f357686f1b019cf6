"""`pricing run`: decide what is stale, have workers build it, and print the headlines."""

from collections.abc import Mapping, Sequence
from typing import Any

from pricing_assets.cli.terminal import show, tell
from pricing_assets.cli.workers import Task, run_all
from pricing_assets.errors import UserError
from pricing_assets.home import Home
from pricing_assets.pipeline.project import Project
from pricing_assets.pipeline.subject import Subject
from pricing_assets.subjects import SUBJECTS, open_project
from pricing_assets.warehouse import published


def refresh(
    home: Home, only: Mapping[str, Sequence[str]], force: bool, overrides: Mapping[str, Any]
) -> bool:
    """Whether every partition succeeded. `only` has the chosen names by partition column."""
    project = open_project(home)
    chosen = _chosen(project, only)
    project.warehouse.catch_up()
    tasks = []
    for subject, name in chosen:
        steps = subject.steps if force else project.plan(subject, name, overrides).stale
        if steps:
            tasks.append(
                Task(
                    home, subject.partition_column, name, [s.name for s in steps], overrides, force
                )
            )
        else:
            tell(f"{name}: up to date")
    failures = run_all(tasks)
    for subject, name in chosen:
        if subject.partition(name) not in failures:
            _show_headlines(home, subject, name)
    for partition, reason in failures.items():
        tell(f"Error: {partition} failed. {reason}")
    return not failures


def _chosen(project: Project, only: Mapping[str, Sequence[str]]) -> list[tuple[Subject, str]]:
    chosen, everything = [], not any(only.values())
    for subject in SUBJECTS:
        for message in project.overlooked(subject):
            tell(f"Warning: {message}")
        folders = subject.folders(project.home)
        for name in folders if everything else dict.fromkeys(only[subject.partition_column]):
            if name not in folders:
                raise UserError(
                    f"There are no files in {subject.folder(project.home, name)}. "
                    f"Folders with files: {', '.join(folders) or 'none'}."
                )
            chosen.append((subject, name))
    if not chosen:
        tell(f"{project.home.root} has no files in listings/<city>/ or conversion/<market>/ yet.")
    return chosen


def _show_headlines(home: Home, subject: Subject, name: str) -> None:
    try:
        with published.reading(home, subject.partition(name), subject.tables) as tables:
            lines = [f"  {line}" for (line,) in tables.rows(subject.headline_sql) if line]
    except UserError as error:  # a reader that holds the file for writing must not fail the run
        tell(str(error))
    else:
        show("\n".join([str(subject.partition(name)), *lines]))
